"""Starting a run or reporting a crisis once for a key, however often the request is repeated."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import AwareDatetime, Field, Strict
from pydantic_core import to_json
from sqlalchemy import Connection

from xuanpin.digest import digest
from xuanpin.jobs.queues import queueing
from xuanpin.services.crises import get_crisis, report_crisis
from xuanpin.services.runs import Run, add_run, start_run
from xuanpin.shop import Shop
from xuanpin.store import products, requests
from xuanpin.store.database import take_turns
from xuanpin_contracts.base import Contract, Count, Ratio, Remark
from xuanpin_contracts.crisis import CrisisEvent, CrisisStatus
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import ProductId
from xuanpin_contracts.sentiment import HazardKind
from xuanpin_risk.proposing import describe_events

KEY_HOURS = 24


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


def start_run_once(shop: Shop, key: str | None, product_ids: Sequence[str] | None) -> Run:
    """The run, its jobs and the key's answer are stored in one transaction."""
    if key is None:
        return start_run(shop, product_ids)
    shop.terms()
    name = f"run:{key}"
    with queueing(shop) as (connection, jobs):
        if answer := _claim(connection, name, to_json(product_ids)).answer:
            return Run.model_validate_json(answer)
        run = add_run(connection, jobs, products.active_ids(connection) if product_ids is None else product_ids)
        requests.record(connection, name, run.model_dump_json())
    return run


def report_crisis_once(shop: Shop, key: str | None, new: NewCrisis) -> HeardCrisis:
    """Repeats that arrive together report the same event, which counts once, and all get the first answer."""
    if key is None:
        return _report(shop, new)
    name, payload = f"crisis:{key}", to_json(new)
    with shop.database.write() as connection:
        claim = _claim(connection, name, payload)
    if claim.answer:
        return HeardCrisis.model_validate_json(claim.answer)
    try:
        heard = _already_heard(shop, new, claim.claimed_at) or _report(shop, new)
    except BadInput:
        with shop.database.write() as connection:
            requests.release(connection, name)
        raise
    with shop.database.write() as connection:
        if answer := _claim(connection, name, payload).answer:
            return HeardCrisis.model_validate_json(answer)
        requests.record(connection, name, heard.model_dump_json())
    return heard


def _claim(connection: Connection, name: str, payload: bytes) -> requests.Claim:
    take_turns(connection, "requests")
    now = datetime.now(UTC)
    requests.prune(connection, now - timedelta(hours=KEY_HOURS))
    claim = requests.find(connection, name)
    if claim is None:
        requests.add(connection, name, claim := requests.Claim(digest(payload), now))
    if claim.payload_digest != digest(payload):
        raise BadInput("error.idempotency_key_reused")
    return claim


def _report(shop: Shop, new: NewCrisis) -> HeardCrisis:
    crisis, understood = report_crisis(shop, **dict(new))
    return HeardCrisis(id=crisis.id, status=crisis.status, understood=understood)


def _already_heard(shop: Shop, new: NewCrisis, since: datetime) -> HeardCrisis | None:
    """An attempt that died before recording its answer has left its event, perhaps in a crisis that is now closed."""
    with shop.database.read() as connection:
        events = requests.events_since(connection, new.product_id, since)
    for crisis_id, event in events:
        if _came_from(event, new):
            status = get_crisis(shop, crisis_id).status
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
