"""The report writer's prose, kept only if its figures and its verdict are the report's."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.model import QUOTED, ChatModel, ReplyRefused, ask_json
from xuanpin_pipelines.llm.figures import Figure, figures_in

MOST_QUESTIONS = 5
_INSTRUCTIONS = """You write for a seller who ships from China to Southeast Asia. {quoted}
In plain {language}, write `summary`: a few sentences on what `facts` mean for the seller. Begin it with the exact words
of `verdict`, and name no other verdict. Then write up to five `questions` to put to the supplier.
Use no figure that is not in `facts`. Copy each exactly, in digits, with its unit; never round, add up or estimate.
No numbered lists, and no links.
If there is a `correction`, your last reply was refused for that reason.
Reply with JSON alone, in this form: {{"summary": "...", "questions": ["..."]}}"""

_CORRECTIONS = {
    "model.nonsense": "its reply was not in the form asked for",
    "model.wrong_verdict": "it did not open with the report's verdict, or named another",
    "model.invented_figure": "it used a figure that is not in the report",
    "model.gave_link": "it gave a link",
}
_LINK = re.compile(r"://|www\.", re.IGNORECASE)
_SPECIFICATION = re.compile(r"[a-z]+-?\d[a-z\d.]*|\d[\d.]*[a-z]+", re.IGNORECASE)
_FALL = re.compile(r"亏|降|跌|减少|下滑|\b(?:los[set]|f[ae]ll|drop|down|declin)", re.IGNORECASE)
_CLAUSE = re.compile(r"[。;!?\n]|[,.](?!\d)")


class Brief(Contract):
    """All that the writer is told. `facts` are in our own words, so a stranger's figure is never among them."""

    language: str
    name: str
    verdict: str
    other_verdicts: tuple[str, ...]
    facts: tuple[str, ...]


class Prose(BaseModel):
    summary: Annotated[str, StringConstraints(strip_whitespace=True, min_length=10, max_length=1500)]
    questions: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]] = Field([])


def write(model: ChatModel, brief: Brief, deadline: Deadline) -> Prose:
    """A refused reply gets one retry, with the reason. After that, ReplyRefused."""
    try:
        return _draft(model, brief, None, deadline)
    except ReplyRefused as refusal:
        return _draft(model, brief, _CORRECTIONS[refusal.remark.code], deadline)


def _draft(model: ChatModel, brief: Brief, correction: str | None, deadline: Deadline) -> Prose:
    instructions = _INSTRUCTIONS.format(quoted=QUOTED, language=brief.language)
    data = {"product": brief.name, "verdict": brief.verdict, "facts": brief.facts}
    prose = ask_json(model, instructions, data | ({"correction": correction} if correction else {}), Prose, deadline)
    prose = Prose(summary=prose.summary, questions=prose.questions[:MOST_QUESTIONS])
    if fault := next(faults(prose, brief), None):
        raise ReplyRefused(fault)
    return prose


def faults(prose: Prose, brief: Brief) -> Iterator[Remark]:
    """A fault never quotes the prose: it is shown on the report, where a false figure has no place."""
    facts, text = "\n".join(brief.facts), _visible("\n".join([prose.summary, *prose.questions]))
    summary = _visible(prose.summary)
    opening = re.sub(r"^\W*(?:(?:结论|建议|verdict)\W*)?", "", summary.casefold())
    named = [verdict for verdict in brief.other_verdicts if verdict in summary and verdict not in facts]
    if named or not opening.startswith(brief.verdict.casefold()):
        yield remark("model.wrong_verdict")
    known = set(figures_in(facts))
    for clause in _CLAUSE.split(_without_specifications(text, brief.name)):
        if not all(_is_known(figure, clause, known) for figure in figures_in(clause)):
            yield remark("model.invented_figure")
    if _LINK.search(text):
        yield remark("model.gave_link")


def _visible(text: str) -> str:
    """As it is read: an invisible character could split one false figure into two true ones."""
    return "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")


def _without_specifications(text: str, name: str) -> str:
    """The name, and the likes of 5000mAh in it, may be repeated. Their digits prove nothing else."""
    name = _visible(name)
    squeezed = name.casefold().replace(" ", "")
    unnamed = text.replace(name, " ") if any(map(str.isalpha, name)) else text
    return _SPECIFICATION.sub(lambda found: " " if found[0].casefold().rstrip(".") in squeezed else found[0], unnamed)


def _is_known(figure: Figure, clause: str, known: set[Figure]) -> bool:
    """The report's -30% may be told as "fell 30%", but never as plain 30%."""
    if figure.value is None:
        return False
    as_a_fall = bool(_FALL.search(clause)) and Figure(-figure.value, figure.unit) in known
    return as_a_fall or figure in known
