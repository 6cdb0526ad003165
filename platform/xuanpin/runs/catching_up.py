"""Bringing outdated reports up to date, unasked."""

import logging
import random
import time

from xuanpin.crises.detection import detect
from xuanpin.infra import telemetry
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.failures import explain
from xuanpin.products import store as products
from xuanpin.products.rules import notice_new_rules, rules_digest
from xuanpin.reports import store as reports
from xuanpin.reports.update import update_report
from xuanpin.runs.execution import Checkpoint
from xuanpin.runs.store import runs
from xuanpin_contracts.errors import StoreFailed

log = logging.getLogger(__name__)

TURN_SECONDS = 2
"""After this it looks again, so that new notes reach the detector however long the backlog is."""
RETRY_SECONDS = 300


class CatchUp:
    """The marks in the store are its whole queue, so it needs no job, and a kill loses nothing."""

    def __init__(self, ctx: AppContext, checkpoint: Checkpoint) -> None:
        self._ctx, self._checkpoint = ctx, checkpoint
        self._detected: set[reports.Outdated] = set()
        self._failed_at: dict[str, float] = {}
        self._rules = ""

    def __call__(self) -> None:
        if (rules := rules_digest(self._ctx)) != self._rules:  # Once, or workers that differ would never rest.
            notice_new_rules(self._ctx, as_worker=True)
            self._rules = rules
        while waiting := self._waiting():
            self._ctx.terms()  # A mistake in a rate card is told once, not once a product.
            random.shuffle(waiting)  # So that two workers seldom take the same product.
            until = time.monotonic() + TURN_SECONDS
            while waiting and time.monotonic() < until:
                self._checkpoint()
                self._update(waiting.pop())

    def _waiting(self) -> list[str]:
        """A crisis has its own queue, a run has its own products, and a first report is made only when asked for."""
        with self._ctx.database.read() as connection:
            outdated = {product for product in reports.outdated(connection) if not product.archived}
        if not outdated:
            return []
        detect(self._ctx, (product.product_id for product in outdated - self._detected))
        self._detected = outdated
        if unreported := {p.product_id: p.revision for p in outdated if not (p.reported or p.in_crisis)}:
            with self._ctx.database.write() as connection:
                take_turns(connection, "evidence")
                products.mark_current(connection, unreported)
        with self._ctx.database.read() as connection:
            elsewhere = runs.waiting_products(connection) | reports.awaiting_reassessment(connection).keys()
        elsewhere |= {name for name, at in self._failed_at.items() if time.monotonic() - at < RETRY_SECONDS}
        return [p.product_id for p in outdated if p.reported and p.product_id not in elsewhere]

    def _update(self, product_id: str) -> None:
        try:
            update_report(self._ctx, product_id)
        except StoreFailed:
            raise
        except Exception as error:
            self._failed_at[product_id] = time.monotonic()
            telemetry.FAILURES.labels("report").inc()
            log.warning("product failed", extra={"product_id": product_id, "cause": explain(error)})
