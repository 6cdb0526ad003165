"""A layout names the columns of one kind of table. This module finds them in a row of headers."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from xuanpin_contracts.columns import IGNORE
from xuanpin_contracts.evidence import EvidenceKind
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.tables.synonyms import USUAL
from xuanpin_pipelines.files.values.spelling import tidy
from xuanpin_pipelines.files.values.units import CENTIMETRES, CURRENCIES, GRAMS, PIECE, SHARED_SIGNS

_LONGEST_HEADER = 100
_LONGEST_UNIT = 14
_BRACKETED = re.compile(r"[(\[【]([^)\]】]*)[)\]】]")
_DECORATION = re.compile(r"""[\s_\-:.,*/#'"()\[\]【】🚚\u0300-\u036f]""")
# Vietnamese as it is typed without its marks, and the traditional characters that headers hold.
_PLAIN_LETTERS = str.maketrans(
    "đ價銷稱評論時間號貨購採戶標題點讚贊數單產編庫認證關鍵詞類鋪舖賣連結鏈發佈內長寬裝幣應訂報進體暱筆記絲國馬來亞賓運費稅總計",
    "d价销称评论时间号货购采户标题点赞赞数单产编库认证关键词类铺铺卖链接链发布内长宽装币应订报进体昵笔记丝国马来亚宾运费税总计",
)
_PER_PIECE = re.compile(rf"/ ?({PIECE})\b")
_PER_LOT = re.compile(r"箱|carton|ctn|dozen|/打|(\d\d|[2-9十百千]) ?(个|件|只|pcs)")
"""A carton's price or weight is not one unit's, so such a column is not the one that its name suggests."""
_UNIT_NAMES = "|".join(map(re.escape, [*CURRENCIES, *SHARED_SIGNS, *GRAMS, *CENTIMETRES, "%", "万", "万件"]))
_UNIT = re.compile(rf"(?:单位|in)?([万千k]?(?:{_UNIT_NAMES}))")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """The form in which headers are compared: `Note ID`, `note_id` and `noteId` are one, as are `Giá` and `gia`."""
    return _DECORATION.sub("", unicodedata.normalize("NFD", tidy(header).lower())).translate(_PLAIN_LETTERS)


def unit_named(text: str) -> str:
    """The unit that a cell holds and nothing else, or a blank."""
    text = _PER_PIECE.sub("", text[:_LONGEST_HEADER])
    found = _UNIT.fullmatch(tidy(text).lower()) or _UNIT.fullmatch(header_key(text))
    return found[1] if found else ""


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
    the headers in `never`. Its other columns are then also known by their usual names, or by `patterns` of its own.
    """

    format: str
    kind: EvidenceKind
    needs: tuple[str, ...]
    columns: Mapping[str, str]
    never: str = ""
    patterns: Mapping[str, re.Pattern[str]] = field(default_factory=dict)
    """For a field whose headers cannot be listed. Each is matched against the whole header, in lower case."""
    typed: bool = False
    """Whether people fill the table in, rather than a program."""
    told: Mapping[str, str] = field(default_factory=dict)
    """The field that the seller has given to a header, by the header's key."""

    @cached_property
    def fields_by_key(self) -> dict[str, tuple[str, int]]:
        """Each header's field, and its place in the order of preference."""
        columns = {"never": self.never, **self.columns}
        return {
            header_key(name): (known, rank)
            for known, names in columns.items()
            for rank, name in enumerate(names.split("|"))
            if name
        }

    def headings(self, headers: Sequence[str], *, usual: bool = False) -> Headings:
        """With `usual`, also the columns that go by a name which does not tell one layout from another."""
        found = [known for index, text in enumerate(headers) if (known := self._heading(index, text.strip(), usual))]
        told = {name for name, rank, _ in found if rank < 0}
        headings: Headings = {}
        for name, rank, heading in sorted(found, key=lambda each: (bool(each[2].aside), each[1])):
            if rank < 0 or name not in told or name in self.patterns:
                headings.setdefault(name, []).append(heading)
        return headings

    def fits(self, headings: Headings) -> bool:
        return "never" not in headings and not self.lacks(headings)

    def lacks(self, headings: Headings) -> list[str]:
        """The first field of each need that is not met."""
        return [fields[0] for need in self.needs if headings.keys().isdisjoint(fields := need.split("|"))]

    def is_ignored(self, header: str) -> bool:
        return self.told.get(header_key(header[:_LONGEST_HEADER])) == IGNORE

    def _heading(self, index: int, text: str, usual: bool) -> tuple[str, int, Heading] | None:
        if not text or len(text) > _LONGEST_HEADER:
            return None
        plain = _PER_PIECE.sub("", tidy(text).lower())
        asides = _BRACKETED.findall(plain)
        if told := self.told.get(header_key(text)):
            last_word = _UNIT.fullmatch(re.split("[ _]", plain)[-1])
            heading = _with_unit(index, text, " ".join(asides), last_word[1] if last_word else "")
            return (told, -1, heading) if told in self.columns else None
        if matched := next((name for name, pattern in self.patterns.items() if pattern.fullmatch(plain)), None):
            return matched, 0, _with_unit(index, text, " ".join(asides), "")
        # Brackets may be part of the name, as in 售价(泰国), so they are dropped one at a time from the end.
        for kept in range(len(asides), -1, -1):
            name = plain if kept == len(asides) else plain[: list(_BRACKETED.finditer(plain))[kept].start()]
            if named := self._name_and_unit(header_key(name), usual):
                (known, rank), unit = named
                if known != "carton" and any(map(_PER_LOT.search, asides)):
                    return None
                return known, rank, _with_unit(index, text, " ".join(asides[kept:]), unit)
        return None

    def _name_and_unit(self, key: str, usual: bool) -> tuple[tuple[str, int], str] | None:
        for look_up in (self.fields_by_key.get, self._usual_field)[: 1 + usual]:
            if known := look_up(key):
                return known, ""
            for cut in range(max(1, len(key) - _LONGEST_UNIT), len(key)):
                if (known := look_up(key[:cut])) and (unit := _UNIT.fullmatch(key[cut:])):
                    return known, unit[1]
        return None

    def _usual_field(self, key: str) -> tuple[str, int] | None:
        for name in () if self.typed else self.columns:
            for rank, pattern in enumerate(USUAL.get(name, ())):
                if pattern.fullmatch(key):
                    return name, len(self.fields_by_key) + rank
        return None


def _with_unit(index: int, text: str, aside: str, unit: str) -> Heading:
    stated = next(filter(None, map(_UNIT.fullmatch, re.split("[ ,;:/、]", aside))), None)
    return Heading(index, text, stated[1]) if stated else Heading(index, text, unit, aside)


def header_set(headers: Iterable[str]) -> str:
    """What two files have in common when they are of one layout, whatever the order of their columns."""
    keys = sorted({header_key(header[:_LONGEST_HEADER]) for header in headers} - {""})
    return hashlib.sha256("\n".join(keys).encode(errors="replace")).hexdigest()


def told_fields(headers: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """What the seller says of these headers, by their keys: now, or for an earlier file that had the same."""
    if not (options.columns or options.remembered):
        return {}
    said = {**options.remembered.get(header_set(headers), {}), **options.columns}
    told = {header_key(header): name for header, name in said.items()}
    return {key: told[key] for header in headers if told.get(key := header_key(header[:_LONGEST_HEADER]))}


def as_told(layouts: Sequence[Layout], headers: Sequence[str], options: ReadOptions) -> Sequence[Layout]:
    told = told_fields(headers, options)
    return [replace(layout, told=told) for layout in layouts] if told else layouts


def best_layout(headers: Sequence[str], layouts: Iterable[Layout]) -> tuple[Layout, Headings] | None:
    """Of those that fit: one that has the seller's fields, then one for notes, then the first to know the most."""

    def merit(each: tuple[Layout, Headings]) -> tuple[int, bool, bool, int]:
        layout, headings = each
        told = headings.keys() & layout.told.values()
        # That a column is a `title` does not make the file one vendor's, whose titles go by another name.
        plain = {
            name: found
            for name, found in headings.items()
            if name not in told or header_key(name) in layout.fields_by_key
        }
        return len(told), layout.fits(plain), layout.kind == "notes", len(headings)

    fitting = [(layout, headings) for layout in layouts if layout.fits(headings := layout.headings(headers))]
    return max(fitting, key=merit, default=None)
