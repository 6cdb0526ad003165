"""A layout names the columns of one kind of table. This module finds them in a row of headers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from xuanpin_contracts.evidence import EvidenceKind
from xuanpin_pipelines.files.values.spelling import tidy
from xuanpin_pipelines.files.values.units import CENTIMETRES, CURRENCIES, GRAMS, PIECE, SHARED_SIGNS

_LONGEST_HEADER = 100
_BRACKETED = re.compile(r"[(\[【]([^)\]】]*)[)\]】]")
_DECORATION = re.compile(r"""[\s_\-:.,*/#'"()\[\]【】🚚]""")
_PER_PIECE = re.compile(rf"/ ?({PIECE})\b")
_PER_LOT = re.compile(r"箱|carton|ctn|dozen|/打|(\d\d|[2-9十百千]) ?(个|件|只|pcs)")
"""A carton's price or weight is not one unit's, so such a column is not the one that its name suggests."""
_UNIT_NAMES = "|".join(map(re.escape, [*CURRENCIES, *SHARED_SIGNS, *GRAMS, *CENTIMETRES, "%", "万", "万件"]))
_UNIT = re.compile(rf"(?:单位|in)?([万千k]?(?:{_UNIT_NAMES}))")


def header_key(header: str) -> str:
    """The form in which headers are compared: `Note ID`, `note_id` and `noteId` are one."""
    return _DECORATION.sub("", tidy(header).lower())


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(header_key(_PER_PIECE.sub("", text[:_LONGEST_HEADER]))) is not None


@dataclass(frozen=True)
class Heading:
    """A column that a layout knows. `unit` is one that its header states; `aside` is other text in brackets."""

    index: int
    text: str
    unit: str = ""
    aside: str = ""


Headings = dict[str, list[Heading]]
"""The columns found for each field, the preferred one first."""


@dataclass(frozen=True)
class Layout:
    """`columns` gives each field's header names, divided by `|`, the preferred one first.

    A table has this layout when it has, for each entry of `needs`, one of the fields that the entry lists, and none of
    the headers in `never`.
    """

    format: str
    kind: EvidenceKind
    needs: tuple[str, ...]
    columns: Mapping[str, str]
    never: str = ""

    @cached_property
    def fields_by_key(self) -> dict[str, tuple[str, int]]:
        """Each header's field, and its place in the order of preference."""
        columns = {"never": self.never, **self.columns}
        return {
            header_key(name): (field, rank)
            for field, names in columns.items()
            for rank, name in enumerate(names.split("|"))
            if name
        }

    def headings(self, headers: Sequence[str]) -> Headings:
        found = [known for index, text in enumerate(headers) if (known := self._heading(index, text.strip()))]
        headings: Headings = {}
        for field, _, heading in sorted(found, key=lambda each: (bool(each[2].aside), each[1])):
            headings.setdefault(field, []).append(heading)
        return headings

    def fits(self, headings: Headings) -> bool:
        return "never" not in headings and all(headings.keys() & need.split("|") for need in self.needs)

    def _heading(self, index: int, text: str) -> tuple[str, int, Heading] | None:
        if len(text) > _LONGEST_HEADER:
            return None
        plain = _PER_PIECE.sub("", tidy(text).lower())
        asides = _BRACKETED.findall(plain)
        if any(map(_PER_LOT.search, asides)):
            return None
        # Brackets may be part of the name, as in 售价(泰国), so they are dropped one at a time from the end.
        for kept in range(len(asides), -1, -1):
            name = plain if kept == len(asides) else plain[: list(_BRACKETED.finditer(plain))[kept].start()]
            if named := self._name_and_unit(header_key(name)):
                key, unit = named
                aside = " ".join(asides[kept:])
                stated = next(filter(None, map(_UNIT.fullmatch, re.split("[ ,;:/、]", aside))), None)
                heading = Heading(index, text, stated[1]) if stated else Heading(index, text, unit, aside)
                return (*self.fields_by_key[key], heading)
        return None

    def _name_and_unit(self, key: str) -> tuple[str, str] | None:
        if key in self.fields_by_key:
            return key, ""
        for cut in range(1, len(key)):
            if key[:cut] in self.fields_by_key and (unit := _UNIT.fullmatch(key[cut:])):
                return key[:cut], unit[1]
        return None


def best_layout(headers: Sequence[str], layouts: Iterable[Layout]) -> tuple[Layout, Headings] | None:
    """Of the layouts that fit, one for notes before any other, and then the first that knows the most columns."""
    fitting = [(layout, headings) for layout in layouts if layout.fits(headings := layout.headings(headers))]
    return max(fitting, key=lambda each: (each[0].kind == "notes", len(each[1])), default=None)
