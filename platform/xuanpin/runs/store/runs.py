"""Runs and the progress of each of their products."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from xuanpin.runs.tables import run_products, runs
from xuanpin_contracts.base import Contract, Remark

Failures = list[tuple[str, Remark]]


class Run(Contract):
    """When it has finished, `done` and `failed` add up to `total`."""

    id: str
    status: Literal["queued", "running", "finished", "cancelled"]
    done: int
    failed: int
    total: int
    created_at: datetime
    schedule: str | None


_FAILURES = TypeAdapter(Failures)
_RUNS = select(*(runs.c[name] for name in Run.model_fields))
_BY_ID = _RUNS.where(runs.c.id == bindparam("run"))
_IS_LIVE = runs.c.status.in_(("queued", "running"))
_IS_WAITING = run_products.c.version.is_(None) & run_products.c.failure.is_(None)
_SET_OUTCOME = update(run_products).where(
    run_products.c.run_id == bindparam("run"),
    run_products.c.batch == bindparam("number"),
    run_products.c.product_id == bindparam("product"),
    _IS_WAITING,
)
_COUNT_OUTCOME = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(done=runs.c.done + bindparam("more_done"), failed=runs.c.failed + bindparam("more_failed"))
)


def add(connection: Connection, run: Run, batches: Sequence[Sequence[str]], file_failures: Failures) -> None:
    connection.execute(insert(runs), run.model_dump() | {"file_failures": _FAILURES.dump_json(file_failures).decode()})
    rows = [
        {"run_id": run.id, "batch": number, "product_id": product_id}
        for number, batch in enumerate(batches)
        for product_id in batch
    ]
    if rows:
        connection.execute(insert(run_products), rows)


def find(connection: Connection, run_id: str) -> Run | None:
    row = connection.execute(_BY_ID, {"run": run_id}).mappings().first()
    return Run.model_validate(dict(row)) if row else None


def newest(connection: Connection, limit: int, schedule: str | None = None) -> list[Run]:
    query = _RUNS.order_by(runs.c.created_at.desc()).limit(limit)
    rows = connection.execute(query.where(runs.c.schedule == schedule) if schedule else query).mappings()
    return [Run.model_validate(dict(row)) for row in rows]


def open_batches(connection: Connection) -> list[tuple[str, int]]:
    """Of unfinished runs: each batch with a product waiting or, where there is none, the first, which ends the run."""
    waiting = (run_products.c.run_id == runs.c.id) & _IS_WAITING
    query = select(runs.c.id, run_products.c.batch).outerjoin_from(runs, run_products, waiting).where(_IS_LIVE)
    return [(run_id, batch or 0) for run_id, batch in connection.execute(query.distinct())]


def waiting_products(connection: Connection) -> set[str]:
    return set(connection.scalars(select(run_products.c.product_id).join(runs).where(_IS_LIVE, _IS_WAITING)))


def begin_batch(connection: Connection, run_id: str, batch: int) -> list[str]:
    """Its products that are still waiting."""
    connection.execute(update(runs).where(runs.c.id == run_id, runs.c.status == "queued").values(status="running"))
    these = (run_products.c.run_id == run_id, run_products.c.batch == batch, _IS_WAITING)
    return sorted(connection.scalars(select(run_products.c.product_id).where(*these)))


def record(connection: Connection, run_id: str, batch: int, product_id: str, outcome: int | Remark) -> None:
    """The product's version, or its failure. Only the first outcome counts."""
    failed = isinstance(outcome, Remark)
    values = {"failure": outcome.model_dump_json()} if isinstance(outcome, Remark) else {"version": outcome}
    if connection.execute(_SET_OUTCOME, {"run": run_id, "number": batch, "product": product_id} | values).rowcount:
        connection.execute(_COUNT_OUTCOME, {"run": run_id, "more_done": int(not failed), "more_failed": int(failed)})


def failures(connection: Connection, run_id: str) -> Failures:
    of_files = connection.execute(select(runs.c.file_failures).where(runs.c.id == run_id)).scalar_one()
    query = select(run_products.c.product_id, run_products.c.failure).where(
        run_products.c.run_id == run_id, run_products.c.failure.is_not(None)
    )
    of_products = connection.execute(query.order_by(run_products.c.product_id))
    return _FAILURES.validate_json(of_files) + [(name, Remark.model_validate_json(why)) for name, why in of_products]


def end(connection: Connection, run_id: str, status: Literal["finished", "cancelled"]) -> bool:
    """False if it had already ended."""
    return bool(connection.execute(update(runs).where(runs.c.id == run_id, _IS_LIVE).values(status=status)).rowcount)


def prune(connection: Connection, before: datetime) -> None:
    ended = select(runs.c.id).where(~_IS_LIVE)
    connection.execute(delete(run_products).where(run_products.c.run_id.in_(ended), run_products.c.failure.is_(None)))
    connection.execute(delete(runs).where(~_IS_LIVE, runs.c.created_at < before))
