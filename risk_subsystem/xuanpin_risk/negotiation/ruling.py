"""The proxy's rules: price a proposal with the backbone's calculator, and find the limits that it breaks."""

import math
from collections.abc import Iterator

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.handoff import Calculator, Case, PriceAnswer, PriceQuestion, autogen_to_crew, receive
from xuanpin_contracts.profit import Profit
from xuanpin_risk.assessment.actions import required_actions
from xuanpin_risk.assessment.weighing import weigh
from xuanpin_risk.negotiation.messages import Audit, Limits, Proposal, Ruling


def rule(case: Case, proposal: Proposal, audit: Audit, calculator: Calculator, policy: CrisisPolicy) -> Ruling:
    def price(discount: float) -> Profit | None:
        question = PriceQuestion(negative_ratio=proposal.weighing.negative_ratio, discount=discount)
        return receive(calculator(autogen_to_crew(question)), PriceAnswer).profit

    supported = weigh(case, (*proposal.strikes, *audit.strikes), policy, policy.max_assumed_rise)
    bound = weigh(case, proposal.strikes, policy, policy.max_assumed_rise).negative_ratio
    profit = price(0)
    discounted = price(proposal.discount) if proposal.discount else None
    limits = Limits(
        recount=bool(audit.strikes),
        max_ratio=supported.negative_ratio if (proposal.weighing.negative_ratio or 0) > (bound or 0) else None,
        # Struck notes change the reserve and with it the break-even price, so a discount waits for the final share.
        max_discount=_max_discount(proposal.discount, profit, discounted)
        if proposal.discount and proposal.weighing.negative_ratio == supported.negative_ratio
        else None,
        required_actions=tuple(action for action in required_actions(supported) if action not in proposal.actions),
    )
    says = (*_prices(case, proposal, profit, discounted), *_refusals(limits, profit, policy))
    return Ruling(round=proposal.round, limits=limits, profit=profit, says=says)


def _max_discount(discount: float, profit: Profit | None, discounted: Profit | None) -> float | None:
    """None when the discount is affordable; otherwise the deepest one that may be, in whole points."""
    if profit is None or discounted is None or "cost" in profit.assumed:
        return 0
    if discounted.net_profit.amount >= 0:
        return None
    room = 1 - profit.break_even_price.amount / profit.price.amount if profit.break_even_price else 0
    return max(0, min(math.floor(room * 100), round(discount * 100) - 1)) / 100


def _prices(case: Case, proposal: Proposal, profit: Profit | None, discounted: Profit | None) -> Iterator[Remark]:
    if profit is None:
        yield remark("crisis.unpriced")
        return
    code = "crisis.priced" if profit.real else "crisis.priced_assumed"
    yield remark(
        code, card=profit.card, before=case.previous_margin, margin=profit.net_profit_margin, profit=profit.net_profit
    )
    if discounted:
        yield remark(
            "crisis.priced_discount", discount=proposal.discount, price=discounted.price, profit=discounted.net_profit
        )


def _refusals(limits: Limits, profit: Profit | None, policy: CrisisPolicy) -> Iterator[Remark]:
    if limits == Limits():
        yield remark("crisis.accept")
    if limits.recount:
        yield remark("crisis.refuse_recount")
    if limits.max_ratio is not None:
        yield remark("crisis.refuse_ratio", ratio=limits.max_ratio, points=policy.max_assumed_rise * 100)
    if limits.max_discount is not None:
        if profit is None or "cost" in profit.assumed:
            yield remark("crisis.refuse_blind_discount")
        elif limits.max_discount:
            yield remark("crisis.refuse_discount", discount=limits.max_discount, price=profit.break_even_price)
        else:
            yield remark("crisis.refuse_any_discount")
    if "stop_sale" in limits.required_actions:
        yield remark("crisis.refuse_hazard")
    elif limits.required_actions:
        yield remark("crisis.refuse_actions", actions=limits.required_actions)
