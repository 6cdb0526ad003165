"""Which new reports are worth a message."""

from typing import get_args

from sqlalchemy import Connection

from xuanpin.alerts import store as alerts
from xuanpin.alerts import wording
from xuanpin.alerts.channels import channels
from xuanpin.alerts.message import Event
from xuanpin.crises import store as crises
from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import Settings
from xuanpin_contracts.crisis import Severity
from xuanpin_contracts.report import Report


def on_new_version(connection: Connection, settings: Settings, previous: Report | None, report: Report) -> None:
    """Called in the transaction that stores `report`."""
    if (event := crisis_event(previous, report)) and (names := channels(settings)):
        alerts.add(connection, wording.crisis_message(settings, event, previous, report), names)


def queue_stuck(ctx: AppContext, product_id: str) -> None:
    """One message for each crisis whose reassessment keeps failing, lest silence be taken for calm."""
    with ctx.database.write() as connection:
        if (crisis := crises.find_open(connection, product_id)) and (names := channels(ctx.settings)):
            alerts.add(connection, wording.stuck_message(ctx.settings, crisis.id, product_id), names)


def crisis_event(previous: Report | None, report: Report) -> Event | None:
    was, now = previous.reassessment if previous else None, report.reassessment
    if now is None:
        return "crisis.calmed" if was else None
    if was is None or was.crisis_id != now.crisis_id:
        return "crisis.opened"
    grades = get_args(Severity)
    newly_stopped = "stop_sale" in now.actions and "stop_sale" not in was.actions
    return "crisis.escalated" if newly_stopped or grades.index(now.severity) > grades.index(was.severity) else None
