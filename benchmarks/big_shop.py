"""Shops with a past, and shops too large to analyse in the time of a benchmark."""

import zlib
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from random import Random

from sqlalchemy import insert, select

from in_process import cost_of
from stock import product_id, stock_shop
from xuanpin.infra.batches import batches
from xuanpin.infra.context import AppContext
from xuanpin.products.tables import products
from xuanpin.reports.saving import save
from xuanpin.reports.service import ranking_file
from xuanpin.reports.tables import latest, ranking, reports
from xuanpin.reports.update import take_snapshot
from xuanpin_contracts.evidence import TrendPoint
from xuanpin_contracts.report import RankingRow
from xuanpin_pipelines.report.ranking import rank_key

WEEK = timedelta(weeks=1)


def _next_day(stages, chance):
    """Every exchange rate moves. Once a week each series gains a point, and half of its values move by one."""

    def resampled(series):
        points = series.record.points
        values = (min(100, max(1, point.value + chance.choice([-1, 0, 0, 1]))) for point in (*points[1:], points[-1]))
        moved = tuple(TrendPoint(at=point.at + WEEK, value=value) for point, value in zip(points, values, strict=True))
        return series.model_copy(update={"record": series.record.model_copy(update={"points": moved})})

    now, rates, evidence = stages.now + timedelta(days=1), stages.terms.rates, stages.evidence
    per_cny = {name: Decimal(f"{float(rate) * chance.gauss(1, 0.003):.5g}") for name, rate in rates.per_cny.items()}
    terms = stages.terms.with_rates(rates.model_copy(update={"per_cny": per_cny, "as_of": now.date()}))
    if now.weekday() == 0:
        offers = [offer.model_copy(update={"observed_at": now}) for offer in evidence.offers]
        evidence = replace(evidence, trends=list(map(resampled, evidence.trends)), offers=offers)
    return replace(stages, now=now, terms=terms, evidence=evidence)


def live_through(home, count, days):
    """Stores a version a day. Gives the bytes by which the database grew, and those of the versions zipped singly."""
    stock_shop(home, count)
    shop, chance, zipped = AppContext.open(home), Random(0), 0

    def size():
        with shop.database.read() as connection:
            return connection.exec_driver_sql(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            ).scalar()

    snapshots, before = [take_snapshot(shop, product_id(number)) for number in range(count)], size()
    for _ in range(days):
        snapshots = [each._replace(stages=_next_day(each.stages, chance)) for each in snapshots]
        for each in snapshots:
            report = each.stages.without_a_crew()
            assert save(shop, each, report, None, "inputs").is_new
            zipped += len(zlib.compress(report.model_dump_json().encode(), 1))
    return size() - before, zipped


def multiply(home, samples, numbers, *tables):
    """Copies the rows of the first products under these numbers. A copied report keeps its sample's id inside."""
    shop = AppContext.open(home)
    with shop.database.write() as connection:
        for table in (products, ranking, *tables):
            key = table.c.id if table is products else table.c.product_id
            rows = [connection.execute(select(table).where(key == product_id(n))).all() for n in range(samples)]
            copies = (_copy(row, key.name, product_id(number)) for number in numbers for row in rows[number % samples])
            for some in batches(copies):
                connection.execute(insert(table), some)
    shop.close()


def _copy(row, key, new_id):
    copy = row._asdict() | {key: new_id}
    if "body" in copy:
        copy["body"] = row.body.replace(getattr(row, key), new_id)
    if "rank_key" in copy:
        copy["rank_key"] = rank_key(RankingRow.model_validate_json(copy["body"]))
    return copy


def stock_reported(home, samples, count, versions):
    live_through(home, samples, versions)
    multiply(home, samples, range(samples, count), reports, latest)


def write_workbook(home):
    shop = AppContext.open(home)
    return cost_of(lambda: ranking_file(shop, "xlsx", "zh"))
