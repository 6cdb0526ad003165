"""A page that knows no format. Markdown, HTML and the terminal each draw these few blocks, and escape their text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from xuanpin.locales.words import UNKNOWN
from xuanpin_contracts.demand import Trend
from xuanpin_contracts.report import Verdict

Tone = Literal["good", "info", "warn", "bad", "quiet"]
VERDICT_TONES: dict[Verdict, Tone] = {
    "test": "good",
    "check": "info",
    "quote": "info",
    "watch": "warn",
    "unknown": "quiet",
    "reject": "bad",
    "stop": "bad",
}


@dataclass(frozen=True)
class Tag:
    """A word that is coloured where colour exists."""

    text: str
    tone: Tone

    def __str__(self) -> str:
        return self.text


Cell = str | Tag


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    tag: Tag | None = None


@dataclass(frozen=True)
class Facts:
    facts: Sequence[Fact]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    title: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    aside: bool = False


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool = False


@dataclass(frozen=True)
class Step:
    """The stretch of a waterfall that one row covers, as shares of the price."""

    start: float
    end: float
    tone: Tone


@dataclass(frozen=True)
class Table:
    """With `steps`, one for each row, it is also a waterfall."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    steps: Sequence[Step] = ()


@dataclass(frozen=True)
class Voice:
    """A complaint with its quotes, or a speaker's turn."""

    title: str
    detail: str
    lines: Sequence[str]
    footer: str = ""
    tone: Tone = "quiet"


@dataclass(frozen=True)
class Quotes:
    voices: Sequence[Voice]


@dataclass(frozen=True)
class Conversation:
    voices: Sequence[Voice]


@dataclass(frozen=True)
class Chart:
    title: str
    trend: Trend


@dataclass(frozen=True)
class Mark:
    label: str
    price: float
    tone: Tone


@dataclass(frozen=True)
class PriceChart:
    """Rivals as points of price and units, the `band` in which most units sell, and prices marked across them."""

    title: str
    points: Sequence[tuple[float, int]]
    band: tuple[float, float]
    marks: Sequence[Mark]


Block = Facts | Bullets | Paragraph | Table | Quotes | Conversation | Chart | PriceChart


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """`kicker` heads a crisis or recovery version, and is otherwise empty. `heading` is it and the title in a line."""

    kicker: str
    title: str
    heading: str
    byline: str
    tone: Tone
    answers: Sequence[Fact]
    score: Fact
    ratings: Sequence[Fact]
    sections: Sequence[Section]


def table(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Table:
    """A table without the columns that hold nothing."""
    kept = [i for i in range(len(columns)) if any(row[i] not in (UNKNOWN, "") for row in rows)]
    return Table([columns[i] for i in kept], [[row[i] for i in kept] for row in rows])


def known(*facts: Fact) -> Facts:
    return Facts([fact for fact in facts if fact.value != UNKNOWN])


def stars(count: int | None) -> str:
    return UNKNOWN if count is None else "★" * count + "☆" * (5 - count)


def score(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.2f}"
