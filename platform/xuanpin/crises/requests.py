"""Reporting a crisis once for a key, however often the request is repeated."""

from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, Field, Strict
from pydantic_core import to_json

from xuanpin.crises import store as crises
from xuanpin.crises.service import get_crisis, report_crisis
from xuanpin.infra import idempotency as requests
from xuanpin.infra.context import AppContext
from xuanpin.infra.idempotency import claim_key
from xuanpin_contracts.base import Contract, Count, Ratio, Remark
from xuanpin_contracts.crisis import CrisisEvent, CrisisStatus
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import ProductId
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_risk.intake.describing import describe_events


class NewCrisis(Contract):
    """A sentence, the event's own fields, or both. A field overrides what the sentence says."""

    product_id: ProductId
    text: str | None = None
    # Strict, or `true` would be read as one note, or as a share of 100%.
    negative_notes: Annotated[Count, Strict()] | None = None
    window_hours: Annotated[float, Strict()] | None = Field(None, gt=0)
    influencers: Annotated[Count, Strict()] | None = None
    hazards: list[HazardKind] = Field([], max_length=100)
    negative_ratio: Annotated[Ratio, Strict()] | None = None
    started_at: AwareDatetime | None = None


class HeardCrisis(Contract):
    id: str
    status: CrisisStatus
    understood: Remark = Field(description="What was made of the request")


def report_crisis_once(ctx: AppContext, key: str | None, new: NewCrisis) -> HeardCrisis:
    """Repeats that arrive together report the same event, which counts once, and all get the first answer."""
    if key is None:
        return _report(ctx, new)
    name, payload = f"crisis:{key}", to_json(new)
    with ctx.database.write() as connection:
        claim = claim_key(connection, name, payload)
    if claim.answer:
        return HeardCrisis.model_validate_json(claim.answer)
    try:
        heard = _already_heard(ctx, new, claim.claimed_at) or _report(ctx, new)
    except BadInput:
        with ctx.database.write() as connection:
            requests.release(connection, name)
        raise
    with ctx.database.write() as connection:
        if answer := claim_key(connection, name, payload).answer:
            return HeardCrisis.model_validate_json(answer)
        requests.record(connection, name, heard.model_dump_json())
    return heard


def _report(ctx: AppContext, new: NewCrisis) -> HeardCrisis:
    crisis, understood = report_crisis(ctx, **dict(new))
    return HeardCrisis(id=crisis.id, status=crisis.status, understood=understood)


def _already_heard(ctx: AppContext, new: NewCrisis, since: datetime) -> HeardCrisis | None:
    """An attempt that died before recording its answer has left its event, perhaps in a crisis that is now closed."""
    with ctx.database.read() as connection:
        events = crises.events_since(connection, new.product_id, since)
    for crisis_id, event in events:
        if _came_from(event, new):
            status = get_crisis(ctx, crisis_id).status
            return HeardCrisis(id=crisis_id, status=status, understood=next(describe_events([event])))
    return None


def _came_from(event: CrisisEvent, new: NewCrisis) -> bool:
    given = new.model_dump(exclude={"product_id", "text", "hazards"}, exclude_none=True)
    return (
        event.source == "reported"
        and (event.text or "").split() == (new.text or "").split()
        and set(new.hazards) <= set(event.hazards)
        and all(getattr(event, name) == value for name, value in given.items())
    )
