"""Cases for the risk team, priced by the real calculator."""

from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from xuanpin.locales.words import Words
from xuanpin_contracts.crisis import Adjustment, Crisis, CrisisEvent, CrisisPolicy
from xuanpin_contracts.handoff import Case, PriceAnswer, PriceQuestion, crew_to_autogen, receive
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import ProfitPolicy
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_pipelines.profit.markets import price_proposal
from xuanpin_pipelines.profit.terms import load_terms
from xuanpin_risk.negotiation.team import negotiate

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
DETECTED = CrisisEvent(source="detected", negative_notes=40, at=NOW, started_at=NOW - timedelta(days=7))


def complaints(count, prefix="n", **fields):
    """Negative notes by distinct authors, two minutes apart, ending now."""
    return [
        LabelledNote(
            **{
                "id": f"{prefix}{i}",
                "author": f"{prefix}-{i}",
                "text": f"杯盖关不紧 {prefix}{i}",
                "published_at": NOW - timedelta(minutes=2 * (count - i)),
                "label": "negative",
                "labelled_by": "file",
                "classifier": "test",
            }
            | fields
        )
        for i in range(count)
    ]


def case(*events, notes=(), new=None, **fields):
    """A product at 10 negative of 100, whose sample has since gained `new` of the notes."""
    new = len(notes) if new is None else new
    crisis = Crisis(
        id="c1",
        product_id="CUP",
        status="pending",
        opened_at=NOW,
        started_at=NOW - timedelta(days=20),
        baseline_ratio=0.1,
        events=events,
    )
    usual = {"names": ("随行杯 X200",), "stock": None, "counted": 100 + new, "negative": 10 + new}
    usual |= {"monthly_units": None, "cards": ("shopee-th",), "usual_ratio": 0.1}
    return Case(crisis=crisis, notes=notes, previous_margin=0.3, previous_verdict="test", **usual | fields)


@cache
def _terms():
    return load_terms(Path(__file__).with_name("no-home"))


def calculator(cost=10, price_my=None, price_th=399):
    product = Candidate(
        product_id="CUP",
        cost=cost and Money(amount=cost, currency="CNY"),
        weight_g=100,
        price_th=Money(amount=price_th, currency="THB"),
        price_my=price_my and Money(amount=price_my, currency="MYR"),
    )
    fixed = {"terms": _terms(), "policy": ProfitPolicy(), "today": NOW.date()}

    def calculate(message):
        question = dict(receive(message, PriceQuestion))
        profit = price_proposal(product, None, (), baseline_ratio=0.1, **fixed, **question)
        return crew_to_autogen(PriceAnswer(profit=profit))

    return calculate


def outcome(case, calculate=None, model=None, **settings):
    """The team's adjustment. Everything that it says must read in both languages."""
    message = negotiate(crew_to_autogen(case), calculate or calculator(), CrisisPolicy(**settings), model)
    adjustment = receive(message, Adjustment)
    for said in (*adjustment.evidence, *remarks(adjustment)):
        assert Words("zh")(said) != Words("en")(said)
    return adjustment


def remarks(adjustment):
    return [said for turn in adjustment.transcript for said in turn.says]


def codes(adjustment):
    return [said.code.removeprefix("crisis.") for said in remarks(adjustment)]


def figures(adjustment):
    return adjustment.model_dump(exclude={"transcript", "usage"})
