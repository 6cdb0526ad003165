"""A pass over an XLSX file before it is loaded.

The loader allocates the whole rectangle between a sheet's farthest cells, so a tiny file can exhaust memory. It also
gives a formula's error as an empty cell, and `$3.50` as a bare 3.5. This pass finds all three.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from xuanpin_contracts.errors import TooLarge
from xuanpin_pipelines.files.options import MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES, too_many_rows
from xuanpin_pipelines.files.values.spelling import tidy
from xuanpin_pipelines.files.values.units import CURRENCIES, GRAMS, SHARED_SIGNS

_LARGEST_INDEX_BYTES = 20 * 2**20
_MOST_EMPTY_CELLS = 3_000_000
_FORMAT_LITERAL = re.compile(r'\[\$([^\]-]+)[^\]]*\]|\[[^\]]*\]|[_*].|"([^"]*)"|([$¥￥€£฿₫₱])')


@dataclass
class SheetSurvey:
    """Rows and columns are counted from 0."""

    part: str
    uncomputed: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    units: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def mend(self, rows: Iterable[list[str]]) -> Iterator[list[str]]:
        """Puts back what the loader has lost."""
        for number, row in enumerate(rows):
            for column in self.uncomputed.get(number, ()):
                if column < len(row):
                    row[column] = row[column] or "#VALUE!"
            for column, unit in self.units.get(number, {}).items():
                if column < len(row) and row[column][-1:].isdigit():
                    row[column] += f" {unit}"
            yield row


def survey(data: bytes) -> dict[str, SheetSurvey]:
    """Each sheet's survey by its name. Raises `TooLarge` for a workbook that must not be loaded."""
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _unpacks_too_large()
        if archive.testzip():  # Also finds a part that is longer than it claims.
            raise ValueError("a part fails its checksum")
        parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        scanner = _Scanner(archive, _style_units(_index(archive, parts.get("xl/styles.xml"))))
        if "xl/sharedstrings.xml" in parts:
            scanner.measure_strings(parts["xl/sharedstrings.xml"])
        links = _index(archive, parts["xl/_rels/workbook.xml.rels"])
        targets = {link.get("Id"): link.get("Target", "").lower().lstrip("/").removeprefix("xl/") for link in links}
        surveys = {}
        for sheet in _index(archive, parts["xl/workbook.xml"]).iterfind(".//{*}sheet"):
            if sheet.get("state", "visible") == "visible":
                (link,) = (value for name, value in sheet.items() if name.endswith("}id"))
                surveys[sheet.attrib["name"]] = scanner.scan(parts[f"xl/{targets[link]}"])
        return surveys


def _index(archive: ZipFile, part: str | None) -> ElementTree.Element:
    """One of the small parts that describe the workbook."""
    if part and archive.getinfo(part).file_size > _LARGEST_INDEX_BYTES:
        raise _unpacks_too_large()
    return ElementTree.fromstring(archive.read(part) if part else "<none/>")


def _style_units(styles: ElementTree.Element) -> dict[str, str]:
    """The currency or weight unit that a cell style shows beside its number, by the style's index."""
    units = {}
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = number_format.get("formatCode", "")[:255].partition(";")[0].replace("\\", "")
        shown = tidy("".join("".join(literal) for literal in _FORMAT_LITERAL.findall(code))).lower()
        if shown in CURRENCIES or shown in SHARED_SIGNS or shown in GRAMS:
            units[number_format.get("numFmtId")] = shown
    formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): units[number_format] for index, number_format in enumerate(formats) if number_format in units}


class _Scanner:
    """Streams a workbook's parts, keeping totals over all its sheets."""

    def __init__(self, archive: ZipFile, style_units: dict[str, str]) -> None:
        self._archive = archive
        self._style_units = style_units
        self._string_lengths: list[int] = []
        self._bytes_read = self._characters = self._filled = self._area = 0

    def measure_strings(self, part: str) -> None:
        """A shared string is copied into each cell that uses it, so its length counts each time."""
        lengths = self._string_lengths

        def opened(tag: str, _: dict[str, str]) -> None:
            if tag.rpartition(":")[2] == "si":
                lengths.append(0)

        def text(characters: str) -> None:
            if lengths:
                lengths[-1] += len(characters)

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = opened, text
        self._parse(parser, part)

    def scan(self, part: str) -> SheetSurvey:
        self._found = SheetSurvey(part)
        self._row = self._column = -1
        self._height = self._width = 0
        self._cell: dict[str, str] = {}
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._opened, self._text
        self._parse(parser, part)
        self._area += self._height * self._width
        if self._area > min(MAX_CELLS, _MOST_EMPTY_CELLS + 10 * self._filled):
            raise TooLarge("read.sheet_too_large", height=self._height, width=self._width)
        return self._found

    def _parse(self, parser: "expat.XMLParserType", part: str) -> None:
        self._bytes_read += self._archive.getinfo(part).file_size
        if self._bytes_read > MAX_UNPACKED_BYTES:  # Many sheets can name the same part.
            raise _unpacks_too_large()
        parser.buffer_text = True
        with self._archive.open(part) as stream:
            while chunk := stream.read(2**20):
                parser.Parse(chunk)
        parser.Parse(b"", True)

    def _opened(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell = attributes
            self._column += 1
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self._row, self._column = int(place[len(letters) :]) - 1, _column_index(letters)
        elif tag in ("v", "is"):
            self._note_value()
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "f" and self._cell.get("t") != "str":
            self._found.uncomputed[self._row].append(self._column)

    def _note_value(self) -> None:
        if self._row > MAX_ROWS:
            raise too_many_rows()
        self._filled += 1
        self._height, self._width = max(self._height, self._row + 1), max(self._width, self._column + 1)
        kind = self._cell.get("t", "n")
        if kind == "e":
            self._found.uncomputed[self._row].append(self._column)
        elif kind == "n" and (unit := self._style_units.get(self._cell.get("s", "0"))):
            self._found.units[self._row][self._column] = unit

    def _text(self, characters: str) -> None:
        if self._cell.get("t") == "s" and characters.strip().isdigit():
            self._characters += self._string_lengths[int(characters)]
            if self._characters > MAX_UNPACKED_BYTES:
                raise _unpacks_too_large()


@lru_cache(maxsize=1024)
def _column_index(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,7}", letters):
        raise ValueError(letters)
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _unpacks_too_large() -> TooLarge:
    limit = MAX_UNPACKED_BYTES // 2**20
    return TooLarge("read.unpacked_too_large", limit=limit)
