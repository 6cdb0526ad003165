"""The one door between the CrewAI backbone and the AutoGen risk team.

Whatever crosses is sealed into a versioned JSON message by `crew_to_autogen` or `autogen_to_crew`, and opened by
`receive`. The two sides share no object, and a stored message can be opened by a later release.
"""

from typing import Generic, Literal, NewType, Protocol, TypeVar

from pydantic import Field, ValidationError

from xuanpin_contracts.base import Contract, Count, Ratio
from xuanpin_contracts.crisis import Adjustment, Crisis
from xuanpin_contracts.errors import XuanpinError
from xuanpin_contracts.profit import Profit
from xuanpin_contracts.sentiment import LabelledNote

Message = NewType("Message", str)


class MalformedMessage(XuanpinError):
    """A message is damaged, of another kind than expected, or of a version that this release cannot read."""


class Case(Contract):
    """All that the risk team is told. `counted` and `negative` are the backbone's sample of the product's own texts."""

    crisis: Crisis
    names: tuple[str, ...] = Field(description="The product's name, title and keywords")
    stock: Count | None
    monthly_units: Count | None
    cards: tuple[str, ...] = Field(description="The card that it sells on, then one for each other market")
    notes: tuple[LabelledNote, ...] = Field(description="Own texts since the crisis began: negative, or with a hazard")
    counted: Count
    negative: float
    usual_ratio: Ratio | None = Field(description="The negative share behind `previous_margin`")
    previous_margin: float | None
    previous_verdict: str


class PriceQuestion(Contract):
    card: str
    negative_ratio: Ratio | None
    discount: Ratio


class PriceAnswer(Contract):
    """`profit` is None when the product has no price on that card."""

    profit: Profit | None


class Calculator(Protocol):
    """The backbone's profit calculator: a sealed `PriceQuestion` in, a sealed `PriceAnswer` out."""

    def __call__(self, question: Message, /) -> Message: ...


Body = TypeVar("Body", bound=Case | PriceAnswer | PriceQuestion | Adjustment)


class _Envelope(Contract, Generic[Body]):
    version: Literal[1]
    kind: str
    body: Body


def crew_to_autogen(body: Case | PriceAnswer) -> Message:
    return _seal(body)


def autogen_to_crew(body: PriceQuestion | Adjustment) -> Message:
    return _seal(body)


def receive(message: Message, expected: type[Body]) -> Body:
    """Opens a message from either side. Nothing is coerced: a figure sent as text or left out is an error."""
    kind = expected.__name__
    try:
        envelope = _Envelope[expected].model_validate_json(message, strict=True)  # type: ignore[valid-type]
    except ValidationError as error:
        first = error.errors()[0]
        raise _malformed(kind, f"{'.'.join(map(str, first['loc'])) or 'message'}: {first['msg']}") from error
    if envelope.kind != kind:
        raise _malformed(kind, f"kind: {envelope.kind}")
    return envelope.body


def _seal(body: Contract) -> Message:
    kind = type(body)
    return Message(_Envelope[kind](version=1, kind=kind.__name__, body=body).model_dump_json())  # type: ignore[valid-type]


def _malformed(kind: str, cause: str) -> MalformedMessage:
    return MalformedMessage("error.unreadable_message", kind=kind, cause=cause)
