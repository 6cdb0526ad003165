"""Reporting a crisis once for a key, however often the request is repeated."""

from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, Field, Strict
from pydantic_core import to_json

from xuanpin.crises import store as crises
from xuanpin.crises.events import identity, understand
from xuanpin.crises.service import Reported, get_crisis, record_event
from xuanpin.infra import idempotency as requests
from xuanpin.infra.context import AppContext
from xuanpin.infra.idempotency import claim_key
from xuanpin_contracts.base import Contract, Count, Ratio, Remark
from xuanpin_contracts.crisis import CrisisEvent, CrisisStatus, Kind
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import ProductId
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_risk.intake.describing import describe


class Telling(Contract):
    """A sentence, the event's own fields, or both. A field overrides what the sentence says."""

    text: str | None = None
    kinds: list[Kind] = Field([], max_length=100, description="Given, they are the only kinds taken from the sentence")
    # Strict, or `true` would be read as one note, or as a share of 100%.
    negative_notes: Annotated[Count, Strict()] | None = None
    window_hours: Annotated[float, Strict()] | None = Field(None, gt=0)
    influencers: Annotated[Count, Strict()] | None = None
    hazards: list[HazardKind] = Field([], max_length=100)
    negative_ratio: Annotated[Ratio, Strict()] | None = None
    further: Annotated[bool, Strict()] | None = Field(None, description="On top of the count so far")
    returns: Annotated[Count, Strict()] | None = None
    orders: Annotated[Count, Strict()] | None = None
    points: Annotated[Count, Strict()] | None = None
    started_at: AwareDatetime | None = None
    at: AwareDatetime | None = Field(None, description="When it was first told. A redelivery gives the same time")

    def event(self, ctx: AppContext) -> CrisisEvent:
        return understand(ctx.settings, **{name: getattr(self, name) for name in Telling.model_fields})


class NewCrisis(Telling):
    product_id: ProductId


class Correction(Telling):
    number: int | None = Field(None, description="Which of the reported events, counted from 1; by default the last")
    revision: int | None = Field(None, description="The crisis's, as you saw it. If it has risen, the answer is 409")


class HeardCrisis(Contract):
    id: str
    status: CrisisStatus
    understood: Remark = Field(description="What was made of the request")
    repeated: bool = Field(False, description="It had been heard before, and changed nothing")

    @classmethod
    def of(cls, reported: Reported) -> "HeardCrisis":
        crisis, understood, repeated = reported
        return cls(id=crisis.id, status=crisis.status, understood=understood, repeated=repeated)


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
    return HeardCrisis.of(record_event(ctx, new.product_id, new.event(ctx)))


def _already_heard(ctx: AppContext, new: NewCrisis, since: datetime) -> HeardCrisis | None:
    """An attempt that died before recording its answer has left its event, perhaps in a crisis that is now closed."""
    with ctx.database.read() as connection:
        events = crises.events_since(connection, new.product_id, since)
    for crisis_id, event in events:
        if identity(event) == identity(new.event(ctx)):
            status = get_crisis(ctx, crisis_id).status
            return HeardCrisis(id=crisis_id, status=status, understood=describe(event))
    return None
