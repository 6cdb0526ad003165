"""What to do about a crisis, in words."""

from xuanpin.locales.words import Words
from xuanpin.render.page import Fact
from xuanpin_contracts.crisis import Reassessment

KINDS_WITH_STEPS = 2


def crisis_plan(crisis: Reassessment, words: Words) -> list[Fact]:
    """The steps of its gravest kinds, and the chosen course against the runner-up."""
    kinds = crisis.kinds if crisis.severity != "minor" else ()
    steps = [words(f"steps.{kind}") for kind in kinds[:KINDS_WITH_STEPS]]
    courses = {"answer.course_keeps": crisis.course, "answer.runner_up": crisis.runner_up}
    money = [words(code, course=one.label, money=one.money) for code, one in courses.items() if one and one.money]
    # A stop is no choice, and what is at stake in it is the money at risk.
    parts = {"answer.steps": steps, "answer.course": [] if crisis.stops_sales else money}
    return [Fact(words(code), words("punctuation.clauses").join(texts)) for code, texts in parts.items() if texts]
