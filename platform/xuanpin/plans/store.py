"""The plans that were ordered."""

from sqlalchemy import Connection, insert, select, update

from xuanpin.plans.tables import plans
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.plan import Plan

_STANDING = select(plans.c.id, plans.c.body).where(~plans.c.cancelled).order_by(plans.c.id.desc())


def add(connection: Connection, plan: Plan) -> Plan:
    plan_id = connection.scalar(insert(plans).values(body=plan.model_dump_json()).returning(plans.c.id))
    return plan.model_copy(update={"id": plan_id})


def standing(connection: Connection) -> list[Plan]:
    """Newest first, without the cancelled."""
    return [_plan(*row) for row in connection.execute(_STANDING)]


def get(connection: Connection, plan_id: int) -> Plan:
    if 0 < plan_id < 2**63 and (row := connection.execute(_STANDING.where(plans.c.id == plan_id)).first()):
        return _plan(*row)
    raise NotFound("plan.no_plan", id=plan_id)


def cancel(connection: Connection, plan_id: int) -> None:
    connection.execute(update(plans).where(plans.c.id == plan_id).values(cancelled=True))


def restore(connection: Connection, plan_id: int) -> None:
    revived = update(plans).where(plans.c.id == plan_id, plans.c.cancelled).values(cancelled=False)
    if not (0 < plan_id < 2**63 and connection.execute(revived).rowcount):
        raise NotFound("plan.not_cancelled", id=plan_id)


def _plan(plan_id: int, body: str) -> Plan:
    return Plan.model_validate_json(body).model_copy(update={"id": plan_id})
