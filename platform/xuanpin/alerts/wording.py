"""What each alert says, in the shop's language and time zone. The keys of `data` are public: see docs/alerts.md."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import get_args
from urllib.parse import quote
from uuid import uuid4

from pydantic_core import to_jsonable_python

from xuanpin.alerts.message import Event, Message
from xuanpin.infra.digest import digest
from xuanpin.infra.settings import Settings
from xuanpin.locales.words import Words
from xuanpin.render.answers import answers, clauses, shift
from xuanpin.render.text import plain, shorten
from xuanpin_contracts.crisis import Reassessment
from xuanpin_contracts.report import Report, Verdict

NAME_LENGTH = 40
REASON_LENGTH = 200
LISTED = 10


@dataclass(frozen=True)
class Flip:
    product_id: str
    name: str
    previous_verdict: str
    verdict: Verdict
    reason: str


@dataclass
class News:
    """What one scheduled run changed."""

    flips: list[Flip] = field(default_factory=list)
    added: int = 0
    failures: Sequence[str] = ()
    folder_failed: bool = False


def crisis_message(settings: Settings, event: Event, previous: Report | None, report: Report) -> Message:
    words, ongoing, margin = _words(settings), report.reassessment, report.margin
    crisis = ongoing or (previous and previous.reassessment)
    assert crisis
    if previous and event != "crisis.opened":
        old_verdict, old_margin = str(previous.verdict), previous.margin
    else:
        old_verdict, old_margin = crisis.previous_verdict, None if margin is None else crisis.previous_margin
    moved = shift(old_verdict, old_margin, report, words)
    if ongoing:
        answered = {fact.label: fact.value for fact in answers(report, words)}
        facts = {"alert.what": _what(ongoing, words), "answer.shift": moved}
        told = ("answer.at_risk", "answer.today", "answer.steps", "answer.course")
        facts |= {code: answered[words(code)] for code in told if words(code) in answered}
    else:
        facts = {"answer.shift": moved, "alert.now": _reason(report, words)}
    facts["alert.time"] = words.show(report.created_at, "time")
    data = {
        "crisis_id": crisis.crisis_id,
        "product_id": report.product_id,
        "name": _name(report.name),
        "version": report.version,
        "severity": crisis.severity,
        "kinds": crisis.kinds,
        "previous_verdict": old_verdict,
        "verdict": report.verdict,
        "previous_margin": old_margin,
        "margin": margin,
        "money_at_risk": ongoing.money_at_risk if ongoing else None,
        "actions": ongoing.actions if ongoing else (),
    }
    return Message(
        id=_message_id(crisis.crisis_id, str(report.version)),
        event=event,
        at=report.created_at,
        title=words(f"alert.{event}", severity=crisis.severity, product=_product(report.product_id, report.name)),
        lines=tuple(words("cell.labelled", label=words(code), value=value) for code, value in facts.items()),
        link=_link(settings, f"crises/{quote(crisis.crisis_id, safe='')}"),
        data=to_jsonable_python(data),
    )


def stuck_message(settings: Settings, crisis_id: str, product_id: str) -> Message:
    """The cause stays in the log, since it may name the server's files."""
    words = _words(settings)
    return Message(
        id=_message_id(crisis_id, "stuck"),
        event="crisis.stuck",
        at=datetime.now(UTC),
        title=words("alert.crisis.stuck", product=_name(product_id)),
        lines=(words("alert.stuck_body"),),
        link=_link(settings, f"crises/{quote(crisis_id, safe='')}"),
        data={"crisis_id": crisis_id, "product_id": product_id},
    )


def flip(settings: Settings, previous_verdict: str, report: Report) -> Flip:
    reason = _reason(report, _words(settings))
    return Flip(report.product_id, _name(report.name), previous_verdict, report.verdict, reason)


def digest_message(settings: Settings, run_id: str, schedule: str, news: News) -> Message:
    """The counts come first, since a channel with little room cuts the end."""
    words = _words(settings)
    listed = sorted(news.flips, key=_gravest_first)[:LISTED]
    counts = {"alert.flipped": len(news.flips), "alert.added": news.added, "alert.failed": len(news.failures)}
    lines = [clauses(words, *(words(code, count=count) for code, count in counts.items() if count))]
    if news.folder_failed:
        lines.append(words("alert.folder_failed"))
    if news.failures:
        lines.append(words("alert.failures", names=[_name(name) for name in news.failures[:3]]))
    lines += [words("alert.flip", product=_product(one.product_id, one.name), **vars(one)) for one in listed]
    if more := len(news.flips) - len(listed):
        lines.append(words("alert.more", count=more))
    now = datetime.now(UTC)
    return Message(
        id=_message_id("digest", run_id),
        event="schedule.digest",
        at=now,
        title=words("alert.digest", schedule=_name(schedule), at=now),
        lines=tuple(lines),
        link=_link(settings, ""),
        data=to_jsonable_python(
            {
                "schedule": schedule,
                "run_id": run_id,
                "flipped": len(news.flips),
                "added": news.added,
                "failed": len(news.failures),
                "flips": listed,
            }
        ),
    )


def trial_message(settings: Settings) -> Message:
    words, now = _words(settings), datetime.now(UTC)
    return Message(
        id=_message_id("test", uuid4().hex),
        event="test",
        at=now,
        title=words("alert.test", at=now),
        lines=(words("alert.test_body"),),
        link=_link(settings, ""),
    )


def _words(settings: Settings) -> Words:
    return Words(settings.lang, settings.timezone)


def _message_id(*parts: str) -> str:
    return f"msg_{digest(*parts)}"


def _link(settings: Settings, path: str) -> str | None:
    return settings.public_url and f"{settings.public_url.rstrip('/')}/{path}"


def _name(name: str) -> str:
    return shorten(plain(name), NAME_LENGTH)


def _product(product_id: str, name: str) -> str:
    return _name(name) if name == product_id else f"{_name(name)} ({_name(product_id)})"


def _reason(report: Report, words: Words) -> str:
    return shorten(words(report.reasons[0]), REASON_LENGTH) if report.reasons else ""


def _what(crisis: Reassessment, words: Words) -> str:
    parts = [
        words.show([kind for kind in crisis.kinds if kind not in ("hazard", "complaints")], "crisis_kind"),
        crisis.hazards and words("alert.hazards", hazards=crisis.hazards),
        crisis.negative_notes and words("alert.notes", count=crisis.negative_notes),
        crisis.influencers and words("alert.influencers", count=crisis.influencers),
    ]
    if crisis.negative_ratio is not None:
        code = "alert.ratio_assumed" if crisis.ratio_basis == "assumed" else "alert.ratio"
        parts.append(words(code, ratio=crisis.negative_ratio))
    return clauses(words, *(part for part in parts if part)) or words("alert.uncounted")


def _gravest_first(one: Flip) -> tuple[bool, int, str]:
    """Products that were worth testing may already be on sale."""
    return one.previous_verdict != "test", get_args(Verdict).index(one.verdict), one.product_id
