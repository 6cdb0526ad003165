"""Made-up shops and files to measure on."""

import csv
import math
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from xuanpin.evidence.ingest import Delivery, Owner, ingest
from xuanpin.evidence.store import files, notes, records
from xuanpin.infra.context import AppContext
from xuanpin.products import tags
from xuanpin_contracts.evidence import Listing, Note, Offer, Reading, TrendPoint, TrendSeries
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_pipelines.sentiment.labelling import label_notes

NOTES_EACH, WEEKS, AT_ONCE = 50, 261, 200
MARKETS = ("TH", "VN", "MY")


def written_texts():
    """The project's own training texts: comments and some notes, in the lengths that people write."""
    files = sorted((Path(__file__).parents[1] / "training/written").glob("*.tsv"))
    return [line.split("\t")[3] for file in files for line in file.read_text(encoding="utf-8").splitlines()[1:]]


def product_id(number):
    return f"B0{number:08}"


def candidate(number):
    return Candidate(
        product_id=product_id(number),
        asin=product_id(number),
        cost=Money(amount=8 + number * 7 % 30, currency="CNY"),
        weight_g=100 + number % 400,
        price_th=Money(amount=299 + number * 37 % 400, currency="THB"),
        keyword=f"样品{number:06}号",
        stock=500,
        **{f"keyword_{market.lower()}": f"term {number}" for market in MARKETS},
    )


def give(shop, kind, items, name, *owner):
    ingest(shop, Reading(kind=kind, format="made-up", records=tuple(items)), Delivery(name, name, name, *owner))


def give_rivals(shop, product, shelf, chance):
    """Twelve shops that sell within a tenth of one shelf price, in baht."""
    sold = chance.randint(500, 20_000)
    prices = (Money(amount=round(shelf * chance.uniform(0.9, 1.1)), currency="THB") for _ in range(12))
    offers = (Offer(title=f"{product} {n}", price=price, sold=sold + n, shop=str(n)) for n, price in enumerate(prices))
    give(shop, "offers", offers, f"rivals of {product}", Owner(product))


def stock_shop(home, count):
    """Products with a listing, twelve rivals, three five-year weekly series and 50 labelled notes each."""
    shop, chance, now = AppContext.open(home), Random(0), datetime.now(UTC)
    labelled = label_notes([Note(id="0", text=text) for text in written_texts()], shop.settings)
    weeks = [now.date() - timedelta(weeks=back) for back in range(WEEKS, 0, -1)]
    points = [[TrendPoint(at=week, value=value) for value in range(101)] for week in weeks]
    give(shop, "candidates", map(candidate, range(count)), "sheet")
    for first in range(0, count, AT_ONCE):
        numbers = range(first, min(first + AT_ONCE, count))
        give(shop, "listings", (_listing(number, chance) for number in numbers), f"listings {first}")
        series = (_series(number, market, points, chance) for number in numbers for market in MARKETS)
        give(shop, "trends", series, f"trends {first}")
        for number in numbers:
            give_rivals(shop, product_id(number), float(candidate(number).price_th.amount) * 1.2, chance)
        with shop.database.write() as connection:
            empty, name = Reading(kind="notes", format="made-up", records=()), f"notes {first}"
            new = files.begin(connection, empty, key=name, name=name, automatic=False, content=name, read_as="")
            files.set_states(connection, {new.id: "live"})
            for number in numbers:
                own = [
                    note.model_copy(
                        update={
                            "id": f"{number:012x}{index:012x}",
                            "author": f"author {index}",
                            "origin": name,
                            "published_at": now - timedelta(days=3 + index / 2),
                        }
                    )
                    for index, note in enumerate(chance.sample(labelled, NOTES_EACH))
                ]
                ids = records.add(connection, [_row(note) for note in own]).values()
                records.hold(connection, new.id, ids)
                records.tag(connection, "notes", ((tags.product(product_id(number)), id_) for id_ in ids))
    shop.close()


def _row(note):
    body = note.model_dump_json(exclude_defaults=True)
    return {"key": note.id, "kind": "notes", "observed_at": note.published_at, "body": body} | notes.columns_of(note)


def _listing(number, chance):
    return Listing(
        asin=product_id(number),
        title=f"Stainless Steel Travel Cup with Lid and Straw, Model {number}",
        price=Money(amount=chance.randint(12, 40), currency="USD"),
        review_count=chance.randint(0, 9000),
        monthly_sales=chance.randint(0, 5000),
    )


def _series(number, market, points, chance):
    growth = chance.uniform(-0.1, 0.1)
    values = (50 + growth * week + 10 * math.sin(week / 8.3) + chance.uniform(-5, 5) for week in range(WEEKS))
    chosen = tuple(points[week][round(value)] for week, value in enumerate(values))
    return TrendSeries(term=f"term {number}", country=market, points=chosen)


def write_notes_file(path, count):
    """Unlabelled notes, 50 to a product, each naming its product's keyword."""
    texts, chance, now = written_texts(), Random(0), datetime.now(UTC)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "author", "published_at", "text"])
        for index in range(count):
            published = now - timedelta(days=chance.uniform(3, 300))
            text = f"样品{index // NOTES_EACH:06}号 {chance.choice(texts)}"
            writer.writerow([f"{chance.getrandbits(96):024x}", index, published.isoformat(timespec="seconds"), text])
