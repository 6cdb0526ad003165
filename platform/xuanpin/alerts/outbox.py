"""Which new reports are worth a message."""

from typing import get_args

from sqlalchemy import Connection

from xuanpin.alerts import store as alerts
from xuanpin.alerts import wording
from xuanpin.alerts.channels import recipients
from xuanpin.alerts.message import Event
from xuanpin.crises import store as crises
from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import Settings
from xuanpin_contracts.crisis import Reassessment, Severity
from xuanpin_contracts.report import Report


def on_new_version(connection: Connection, settings: Settings, previous: Report | None, report: Report) -> None:
    """Called in the transaction that stores `report`."""
    if (event := crisis_event(previous, report)) and (names := recipients(connection, settings)):
        alerts.add(connection, wording.crisis_message(settings, event, previous, report), names)


def queue_stuck(ctx: AppContext, product_id: str) -> None:
    """One message for each crisis whose reassessment keeps failing, lest silence be taken for calm."""
    with ctx.database.write() as connection:
        if (crisis := crises.find_open(connection, product_id)) and (names := recipients(connection, ctx.settings)):
            alerts.add(connection, wording.stuck_message(ctx.settings, crisis.id, product_id), names)


def crisis_event(previous: Report | None, report: Report) -> Event | None:
    was, now = previous.reassessment if previous else None, report.reassessment
    if now is None:
        return None if was is None else "crisis.calmed" if report.kind == "recovery" else "crisis.withdrawn"
    if was is None or was.crisis_id != now.crisis_id:
        return "crisis.opened"
    # It eases only when something that it rested on is taken back.
    if now.corrections > was.corrections or _gravity(now) < _gravity(was):
        return "crisis.corrected"
    return "crisis.escalated" if _gravity(now) > _gravity(was) else None


def _gravity(crisis: Reassessment) -> tuple[bool, int]:
    return crisis.stops_sales, get_args(Severity).index(crisis.severity)
