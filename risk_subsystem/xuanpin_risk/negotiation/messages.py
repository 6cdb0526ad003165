"""What the three agents say to one another."""

from xuanpin_contracts.base import Contract, Ratio, Remark
from xuanpin_contracts.crisis import Action
from xuanpin_contracts.profit import Profit
from xuanpin_risk.assessment.findings import Strike, Weighing


class Speech(Contract):
    """`says` is the message in words, for the transcript; `model_says` is what a language model decided."""

    round: int
    says: tuple[Remark, ...] = ()
    model_says: tuple[Remark, ...] = ()


class Proposal(Speech):
    weighing: Weighing
    strikes: tuple[Strike, ...]
    actions: tuple[Action, ...]
    discount: Ratio | None


class Audit(Speech):
    """The notes that the proposal counts and should not."""

    strikes: tuple[Strike, ...]


class Limits(Contract):
    """The limits that a proposal broke. With none set, it broke none."""

    recount: bool = False
    max_ratio: Ratio | None = None
    max_discount: Ratio | None = None
    required_actions: tuple[Action, ...] = ()


class Ruling(Speech):
    limits: Limits
    profit: Profit | None

    @property
    def accepted(self) -> bool:
        return self.limits == Limits()
