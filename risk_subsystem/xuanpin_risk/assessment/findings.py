"""What is found of a crisis's evidence."""

from typing import Literal

from xuanpin_contracts.base import Contract, Ratio
from xuanpin_contracts.crisis import Kind, RatioBasis, Severity
from xuanpin_contracts.sentiment import HazardKind

StrikeReason = Literal["old", "advert", "off_topic", "other_model", "copy", "repeat", "not_a_complaint"]


class Strike(Contract):
    """A note that should not count."""

    note_id: str
    reason: StrikeReason
    by_model: bool = False


class Weighing(Contract):
    """What the evidence comes to. `hazards` are those that stop sales."""

    severity: Severity
    kinds: tuple[Kind, ...]
    negative_notes: int | None
    influencers: int | None
    hazards: tuple[HazardKind, ...]
    negative_ratio: Ratio | None
    ratio_basis: RatioBasis
    return_rate: Ratio | None
