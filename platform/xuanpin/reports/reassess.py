"""From a crisis to its adjustment, worked out from a snapshot of today's figures."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from xuanpin.infra.call_cache import CachedCall, CallCache
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.settings import Settings
from xuanpin.reports.saving import Snapshot
from xuanpin_contracts.crisis import Adjustment, Crisis, Usage
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.handoff import Calculator, Case, Message, PriceAnswer, PriceQuestion, crew_to_autogen, receive
from xuanpin_contracts.model import ChatModel, ModelFailed
from xuanpin_contracts.report import Report
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.report.build import monthly_sales
from xuanpin_pipelines.results.assess import stock_of
from xuanpin_pipelines.sentiment.summary import summarise
from xuanpin_pipelines.stages import Stages
from xuanpin_risk.assessment.judgement import judge


def judged(ctx: AppContext, snapshot: Snapshot) -> Stages:
    """The stages, with what the rules alone make of the crisis, if there is one."""
    _, crisis, stages = snapshot
    if crisis is None:
        return stages
    answer = judge(crew_to_autogen(_case(stages, crisis, ctx.settings)), ctx.settings)
    return replace(stages, adjustment=receive(answer, Adjustment))


def negotiated(ctx: AppContext, snapshot: Snapshot, *, with_model: bool = False) -> Stages:
    """The stages, with what the risk team makes of the crisis, if there is one."""
    _, crisis, stages = snapshot
    if crisis is None:
        return stages
    from xuanpin_risk.negotiation.team import negotiate  # AutoGen is slow to import, and only a crisis needs it.

    case = _case(stages, crisis, ctx.settings)
    calculator = _calculator(stages, case.crisis.baseline_ratio)
    advisor = _StoredAnswers(ctx, model, crisis.id) if with_model and (model := ctx.model()) else None
    answer = negotiate(crew_to_autogen(case), calculator, ctx.settings, advisor)
    return replace(stages, adjustment=receive(answer, Adjustment))


@dataclass(frozen=True)
class _StoredAnswers:
    """A model's judgement is a fact: it is asked again only when the question changes, and not for each report."""

    ctx: AppContext
    model: ChatModel
    crisis_id: str

    @property
    def usage(self) -> Usage:
        return self.model.usage

    def ask(self, instructions: str, data: str, deadline: Deadline) -> str:
        call = CachedCall(digest("crisis", self.crisis_id, instructions), subject=digest(data))
        attempt = CallCache(self.ctx, deadline).run(call, lambda left, _: self.model.ask(instructions, data, left))
        deadline.check()
        assert attempt
        if attempt.cause:
            raise ModelFailed(attempt.cause)
        return attempt.kept


def _case(stages: Stages, crisis: Crisis, settings: Settings) -> Case:
    product, notes, listing = stages.product, stages.evidence.notes, stages.scrape().listing
    began = crisis.started_at
    complaints = [
        n for n in notes if n.published_at and n.published_at >= began and (n.label == "negative" or n.hazards)
    ]
    first = min((n.published_at for n in complaints if n.published_at and n.label == "negative"), default=None)
    earlier = [n for n in notes if not (first and n.published_at and n.published_at >= first)]
    sample, usual = summarise(notes, settings), summarise(earlier, settings)
    # Unknown from a handful of texts: two happy notes must not lower the reserve's floor to nothing.
    baseline = usual.negative_ratio if usual and usual.counted >= settings.reserve_min_texts else None
    # Only the detector can tell a burst from a product's usual complaints.
    burst = any(event.source == "detected" for event in crisis.events)
    without = replace(stages, evidence=replace(stages.evidence, notes=earlier if burst else notes)).without_a_crew()
    own = usual if burst else sample
    return Case(
        crisis=crisis.model_copy(update={"baseline_ratio": baseline, "adjustment": None}),
        names=tuple(name for name in (product.name, listing and listing.title, *product.keywords) if name),
        stock=stock_of(product, without.results),
        monthly_units=monthly_sales(product, without.results)
        or (without.expected_units and without.expected_units.likely),
        cards=_cards(without),
        notes=tuple(_with_distinct_ids(complaints)),
        counted=sample.counted if sample else 0,
        negative=(sample.negative_ratio or 0) * sample.counted if sample else 0,
        usual_ratio=own.negative_ratio if own else None,
        previous_margin=without.profit.net_profit_margin if without.profit else None,
        previous_verdict=without.verdict,
    )


def _with_distinct_ids(notes: Iterable[LabelledNote]) -> Iterator[LabelledNote]:
    """Notes are struck by id, and a seller's own ids (1, 2, 3) repeat from file to file."""
    seen: Counter[str] = Counter()
    for note in notes:
        seen[note.id] += 1
        yield note if seen[note.id] == 1 else note.model_copy(update={"id": f"{note.id[:180]} ({seen[note.id]})"})


def _cards(report: Report) -> tuple[str, ...]:
    """The best card, then the best of each other market that is open and whose figures are real."""
    if report.profit is None:
        return ()
    cards = {report.profit.market: report.profit.card}
    for other in report.markets:
        if other.real and other.market not in report.blocked_markets:
            cards.setdefault(other.market, other.card)
    return tuple(cards.values())


def _calculator(stages: Stages, baseline_ratio: float | None) -> Calculator:
    def calculate(message: Message) -> Message:
        profit = stages.price(**dict(receive(message, PriceQuestion)), baseline_ratio=baseline_ratio)
        return crew_to_autogen(PriceAnswer(profit=profit))

    return calculate
