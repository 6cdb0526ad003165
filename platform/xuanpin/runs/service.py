"""Many products at once, here and now or as durable jobs. One that fails or hangs does not stop the rest."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar
from uuid import uuid4

from pydantic_core import to_json
from sqlalchemy import Connection

from xuanpin.evidence.editing import add_products
from xuanpin.infra import idempotency as requests
from xuanpin.infra.context import AppContext
from xuanpin.infra.failures import explain
from xuanpin.infra.idempotency import claim_key
from xuanpin.products import store as products
from xuanpin.products.service import identify
from xuanpin.runs.store import runs
from xuanpin.runs.store.runs import Failures
from xuanpin.runs.store.runs import Run as Run
from xuanpin_contracts.base import Remark
from xuanpin_contracts.errors import NotFound, StoreFailed, TooLarge
from xuanpin_pipelines.files.options import MAX_PRODUCTS as MAX_PRODUCTS
from xuanpin_pipelines.runner import run_each

if TYPE_CHECKING:
    from xuanpin.infra.queue import Job


Result = TypeVar("Result")

LAST_SINGLE_BATCHES = 32


class Outcome(NamedTuple, Generic[Result]):
    product_id: str
    result: Result | None
    failure: Remark | None


def check_run_size(count: int) -> None:
    if count > MAX_PRODUCTS:
        raise TooLarge("error.run_too_large", limit=MAX_PRODUCTS, count=count)


def for_each_product(
    ctx: AppContext, product_ids: Collection[str], work: Callable[[str], Result]
) -> Iterator[Outcome[Result]]:
    """Each product's outcome, as they end. A failing database ends the run, since it would fail them all."""
    check_run_size(len(product_ids))
    ctx.terms()  # A mistake in a rate card is told once, not once a product.
    for product_id, future in run_each(product_ids, work, ctx.settings.products_at_once):
        try:
            outcome = Outcome(product_id, future.result(), None)
        except StoreFailed:
            raise
        except Exception as error:
            outcome = Outcome(product_id, None, explain(error))
        yield outcome


def start_run(ctx: AppContext, product_ids: Sequence[str] | None = None, key: str | None = None) -> Run:
    """Stores a run for the workers, once for a `key`. With no ids it takes every product that is not archived."""
    from xuanpin.infra.queue import queueing  # DBOS is slow to import, and most commands queue nothing.

    ctx.terms()
    with queueing(ctx) as (connection, jobs):
        if key is not None and (answer := claim_key(connection, f"run:{key}", to_json(product_ids)).answer):
            return Run.model_validate_json(answer)
        run = add_run(connection, jobs, products.active_ids(connection) if product_ids is None else product_ids)
        if key is not None:
            requests.record(connection, f"run:{key}", run.model_dump_json())
    return run


def start_run_of(ctx: AppContext, texts: Sequence[str]) -> Run:
    """Of the products that these name. If each names one, the new ones are added."""
    add_products(ctx, named := [identify(ctx, text) for text in texts])
    return start_run(ctx, [product.product_id for product in named])


def add_run(
    connection: Connection,
    jobs: "list[Job]",
    product_ids: Sequence[str],
    schedule: str | None = None,
    file_failures: Failures | None = None,
) -> Run:
    """The same, within `queueing`."""
    ids = list(dict.fromkeys(product_ids))
    check_run_size(len(ids))
    known = set(connection.scalars(products.EVERY))
    for product_id in ids:
        if product_id not in known:
            raise NotFound("error.no_product", product_id=product_id)
    run = Run(
        id=uuid4().hex[:16],
        status="queued" if ids else "finished",
        done=0,
        failed=0,
        total=len(ids),
        created_at=datetime.now(UTC),
        schedule=schedule,
    )
    batches = list(in_batches(ids))
    runs.add(connection, run, batches, file_failures or [])
    jobs += [batch_job(run.id, number) for number in range(len(batches))]
    return run


def in_batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    """Large batches cost less: 4 products of 200, 56 of 50,000. The last ones shrink, so that workers end together."""
    largest, start = math.sqrt(len(ids)) / 4, 0
    while left := len(ids) - start:
        size = math.ceil(min(largest, left / LAST_SINGLE_BATCHES))
        yield ids[start : start + size]
        start += size


def batch_job(run_id: str, number: int) -> "Job":
    """Runs take turns, batch by batch, so that a short one does not wait for a long one to end."""
    from xuanpin.infra.queue import Job

    return Job("report", run_id, str(number), priority=number)


def get_run(ctx: AppContext, run_id: str) -> Run:
    with ctx.database.read() as connection:
        if run := runs.find(connection, run_id):
            return run
    raise NotFound("error.no_run", run_id=run_id)


def list_runs(ctx: AppContext, limit: int = 20, *, schedule: str | None = None) -> list[Run]:
    """Newest first."""
    with ctx.database.read() as connection:
        return runs.newest(connection, limit, schedule)


def run_failures(ctx: AppContext, run_id: str) -> Failures:
    """The files that a scheduled run could not import, then the products that failed, each with the cause."""
    get_run(ctx, run_id)
    with ctx.database.read() as connection:
        return runs.failures(connection, run_id)


def cancel_run(ctx: AppContext, run_id: str) -> Run:
    """Products under way are completed, and no other starts. A run that has ended stays as it is."""
    from xuanpin.infra.queue import withdraw

    with ctx.database.write() as connection:
        cancelled = runs.end(connection, run_id, "cancelled")
    if cancelled:
        withdraw(ctx, "report", run_id)
    return get_run(ctx, run_id)


def prune_runs(ctx: AppContext, before: datetime) -> None:
    with ctx.database.write() as connection:
        runs.prune(connection, before)


def open_batches(ctx: AppContext) -> list[tuple[str, int]]:
    with ctx.database.read() as connection:
        return runs.open_batches(connection)
