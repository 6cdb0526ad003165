"""Many products at once, here and now or as durable jobs. One that fails or hangs does not stop the rest."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar
from uuid import uuid4

from sqlalchemy import Connection

from xuanpin.failures import explain
from xuanpin.shop import Shop
from xuanpin.store import crises, products, runs
from xuanpin.store.runs import Failures
from xuanpin.store.runs import Run as Run
from xuanpin_contracts.base import Remark
from xuanpin_contracts.errors import NotFound, StoreFailed, TooLarge
from xuanpin_pipelines.runner import run_each
from xuanpin_pipelines.sources.options import MAX_PRODUCTS as MAX_PRODUCTS

if TYPE_CHECKING:
    from xuanpin.jobs.queues import Job

Result = TypeVar("Result")

LAST_SINGLE_BATCHES = 32


class Outcome(NamedTuple, Generic[Result]):
    product_id: str
    result: Result | None
    failure: Remark | None


def check_run_size(count: int) -> None:
    if count > MAX_PRODUCTS:
        raise TooLarge("error.run_too_large", limit=MAX_PRODUCTS, count=count)


def unsettled_products(shop: Shop) -> list[str]:
    """Those whose report has not caught up with their crisis."""
    with shop.database.read() as connection:
        return crises.unsettled(connection)


def for_each_product(
    shop: Shop, product_ids: Collection[str], work: Callable[[str], Result]
) -> Iterator[Outcome[Result]]:
    """Each product's outcome, as they end. A failing database ends the run, since it would fail them all."""
    check_run_size(len(product_ids))
    shop.terms()  # A mistake in a rate card is told once, not once a product.
    for product_id, future in run_each(product_ids, work, shop.settings.products_at_once):
        try:
            outcome = Outcome(product_id, future.result(), None)
        except StoreFailed:
            raise
        except Exception as error:
            outcome = Outcome(product_id, None, explain(error))
        yield outcome


def start_run(shop: Shop, product_ids: Sequence[str] | None = None) -> Run:
    """Stores a run for the workers. With no ids it takes every product that is not archived."""
    from xuanpin.jobs.queues import queueing  # DBOS is slow to import, and most commands queue nothing.

    shop.terms()
    with queueing(shop) as (connection, jobs):
        return add_run(connection, jobs, products.active_ids(connection) if product_ids is None else product_ids)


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
    versions = runs.latest_versions(connection)
    for product_id in ids:
        if product_id not in versions:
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
    batches = [{name: versions[name] for name in batch} for batch in in_batches(ids)]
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
    from xuanpin.jobs.queues import Job

    return Job("report", run_id, str(number), priority=number)


def get_run(shop: Shop, run_id: str) -> Run:
    with shop.database.read() as connection:
        if run := runs.find(connection, run_id):
            return run
    raise NotFound("error.no_run", run_id=run_id)


def list_runs(shop: Shop, limit: int = 20, *, schedule: str | None = None) -> list[Run]:
    """Newest first."""
    with shop.database.read() as connection:
        return runs.newest(connection, limit, schedule)


def run_failures(shop: Shop, run_id: str) -> Failures:
    """The files that a scheduled run could not import, then the products that failed, each with the cause."""
    get_run(shop, run_id)
    with shop.database.read() as connection:
        return runs.failures(connection, run_id)


def cancel_run(shop: Shop, run_id: str) -> Run:
    """Products under way are completed, and no other starts. A run that has ended stays as it is."""
    from xuanpin.jobs.queues import withdraw

    with shop.database.write() as connection:
        cancelled = runs.end(connection, run_id, "cancelled")
    if cancelled:
        withdraw(shop, "report", run_id)
    return get_run(shop, run_id)
