"""Runs, and the schedules that start them."""

from typing import Annotated

from fastapi import Body, Request, Response
from pydantic import Field

from xuanpin.api.negotiation import context_of, language_of
from xuanpin.api.routing import PAGE, Cursor, IdempotencyKey, Limit, Page, new_router, page_of, page_within, reply
from xuanpin.locales.words import Words
from xuanpin.runs import schedules
from xuanpin.runs import service as runs
from xuanpin.runs.schedules import Schedule
from xuanpin.runs.service import Run
from xuanpin_contracts.base import Contract

LISTED_RUNS = 1000
LISTED_FAILURES = 100

router = new_router("Runs")


class NewRun(Contract):
    products: Annotated[list[str], Field(fail_fast=True)] | None = Field(
        None, description=f"At most {runs.MAX_PRODUCTS:,} ids. Left out: every product that is not archived"
    )


class RunFailure(Contract):
    name: str = Field(description="A product, or a file that a schedule could not import")
    message: str


class RunDetails(Run):
    failures: tuple[RunFailure, ...] = Field(description=f"The first {LISTED_FAILURES}")


class NewSchedule(Contract):
    name: str = Field(min_length=1, max_length=schedules.MAX_NAME)
    cron: str = Field(max_length=schedules.MAX_CRON, description="Minute, hour, day, month and weekday")
    timezone: str | None = Field(None, max_length=100, description="By default, the shop's")


@router.post("/runs", status_code=202, response_model=Run)
def start_run(
    request: Request,
    new: Annotated[NewRun | None, Body(examples=[{"products": ["CUP-1"]}, {}])] = None,
    key: IdempotencyKey = None,
) -> Response:
    """Queues a report on each product. Once answered, the run outlives a restart."""
    run = runs.start_run(context_of(request), new.products if new else None, key)
    return reply(request, run, 202, f"/v1/runs/{run.id}")


@router.get("/runs", response_model=Page[Run], description=f"The last {LISTED_RUNS:,} runs, newest first.")
def list_runs(request: Request, limit: Limit = PAGE, cursor: Cursor = "") -> Response:
    every = runs.list_runs(context_of(request), LISTED_RUNS)
    return reply(request, page_within(every, cursor, limit, lambda run: run.id))


@router.get("/runs/{run_id}")
def get_run(request: Request, run_id: str) -> RunDetails:
    """A run's progress, and what has failed in it."""
    ctx, language = context_of(request), language_of(request)
    run, failed = runs.get_run(ctx, run_id), runs.run_failures(ctx, run_id)[:LISTED_FAILURES]
    failures = tuple(RunFailure(name=name, message=Words(language)(cause)) for name, cause in failed)
    return RunDetails(**dict(run), failures=failures)


@router.post("/runs/{run_id}/cancel")
def cancel_run(request: Request, run_id: str) -> Run:
    """Products under way are completed, and no other starts. A run that has ended stays as it is."""
    return runs.cancel_run(context_of(request), run_id)


@router.post("/schedules", status_code=201)
def add_schedule(
    request: Request,
    new: Annotated[NewSchedule, Body(examples=[{"name": "daily", "cron": "7 9 * * *", "timezone": "Asia/Bangkok"}])],
) -> Schedule:
    """Runs every product at each tick. Only the command line can give a schedule a folder to import."""
    return schedules.add_schedule(context_of(request), new.name, new.cron, new.timezone)


@router.get("/schedules", response_model=Page[Schedule])
def list_schedules(request: Request, limit: Limit = PAGE, cursor: Cursor = "") -> Response:
    """Every schedule, by name."""
    later = [schedule for schedule in schedules.list_schedules(context_of(request)) if schedule.name > cursor]
    return reply(request, page_of(later, limit, lambda schedule: schedule.name))


@router.delete("/schedules/{name:encoded}", status_code=204)
def remove_schedule(request: Request, name: str) -> None:
    """A run that it has already started goes on."""
    schedules.remove_schedule(context_of(request), name)
