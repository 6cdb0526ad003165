"""Wording a remark from its language's catalogue.

A catalogue holds entries such as `verdict.test = "Test"`. A field may name its
format: `{margin:pct}`, `{growth:change}` (with its sign), `{cost:money}`, `{n:number}`, `{fx:rate}`, `{at:day}`,
`{at:time}`, `{names:list}`, `{cause:remark}`, `{causes:clauses}`, or a group of the catalogue to look the value up in,
as in `{verdict:verdict}`. A list is formatted item by item.

A door words its own remedy: for the command line, an entry under `in_cli` takes the place of the common one.
"""

import string
import tomllib
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from xuanpin_contracts.base import Language, Remark
from xuanpin_contracts.money import Money

UNKNOWN = "—"
CHINA = "Asia/Shanghai"
LANGUAGES = sorted(
    file.name.removesuffix(".toml") for file in files(__package__).iterdir() if file.name.endswith(".toml")
)
NUMBER_FORMATS: dict[str, Callable[[Any], str]] = {
    "pct": lambda value: f"{value:z.1%}",
    "change": lambda value: f"{value:+z.0%}",
    "number": lambda value: f"{Decimal(str(round(value, 1))).normalize():,f}",
    "rate": lambda value: f"{Decimal(f'{value:.5g}'):,f}",
}


def _entries(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        yield from [(prefix + key, value)] if isinstance(value, str) else _entries(value, f"{prefix}{key}.")


@cache
def catalogue(language: Language, with_help: bool = True) -> dict[str, str]:
    """The command line's help comes last in the file, so that no command starts the slower for it."""
    text = (files(__package__) / f"{language}.toml").read_text(encoding="utf-8")
    return dict(_entries(tomllib.loads(text if with_help else text.partition("\n[help]\n")[0])))


@cache
def _at_door(language: Language, door: str) -> dict[str, str]:
    common, prefix = catalogue(language, door == "help"), f"in_{door}."
    return common | {code.removeprefix(prefix): entry for code, entry in common.items() if code.startswith(prefix)}


@cache
def _pieces(entry: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(string.Formatter().parse(entry))


class Words:
    """One reader's language and time zone. Call it with a remark, or with a code and its parameters."""

    def __init__(self, language: Language, timezone: str = CHINA, *, door: str = "") -> None:
        self.language = language
        self.zone = ZoneInfo(timezone)
        self._entries = _at_door(language, door)

    @property
    def today(self) -> date:
        return datetime.now(self.zone).date()

    def __contains__(self, code: str) -> bool:
        return code in self._entries

    def __call__(self, what: Remark | str, /, **params: object) -> str:
        code, values = (what, params) if isinstance(what, str) else (what.code, what.params)
        if "{" not in (entry := self._entries[code]):
            return entry
        return "".join(
            [text + self.show(values[name], spec or "") if name else text for text, name, spec, _ in _pieces(entry)]
        )

    def name(self, group: str, value: str) -> str:
        """A value's entry in a group. Users name their own cards and fee lines, and those are shown as typed."""
        return self._entries.get(f"{group}.{value}", value)

    def show(self, value: Any, format_spec: str = "") -> str:
        """One value, as a catalogue field of that format would show it."""
        if value is None:
            return UNKNOWN
        if isinstance(value, (list, tuple)):
            joint = self("punctuation.clauses" if format_spec == "clauses" else "punctuation.list")
            return joint.join(self.show(v, format_spec) for v in value)
        if format_spec in NUMBER_FORMATS:
            return NUMBER_FORMATS[format_spec](value)
        match format_spec:
            case "" | "list":
                return str(value)
            case "money":
                money = Money.model_validate(value)
                return f"{money.amount:,f} {self.name('currency', money.currency)}"
            case "day":
                return f"{self._local(value):%Y-%m-%d}"
            case "time":
                return f"{self._local(value):%Y-%m-%d %H:%M}"
            case "remark" | "clauses":
                return self(Remark.model_validate(value))
        return self.name(format_spec, str(value))

    def _local(self, value: object) -> datetime:
        """A plain date stays the day that it names."""
        moment = datetime.fromisoformat(str(value))
        return moment.astimezone(self.zone) if moment.tzinfo else moment
