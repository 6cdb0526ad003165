"""JSON and JSON Lines: parsed within the limits, and turned into the same tables as spreadsheets."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from typing import Any

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_pipelines.files.options import MAX_JSON_DEPTH, MAX_ROWS, ReadOptions, too_many_rows
from xuanpin_pipelines.files.packed import Packed
from xuanpin_pipelines.files.tables.layouts import Layout, as_told, best_layout
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import SAMPLED_ROWS, Table
from xuanpin_pipelines.files.values.amounts import as_typed

# Copied from a chat or edited by hand, JSON comes in a fence or under a comment.
_PREAMBLE = r"(?:\s*(?:```|//)[^\n]*\n){0,20}"
_OPENING = re.compile(_PREAMBLE + r'\s*(\{\s*["}]|\[\s*[\[{\]"])')
_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+(?:"|$))|,(?=\s*[}\]])')
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # Half of an emoji is left where an exporter cuts a text short.
_WRAPPERS = ("notes", "comments", "items", "products", "offers", "records", "results", "list", "data")
_MOST_CONTAINERS = 5 * MAX_ROWS
_MOST_KEYS = 2000


def is_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def parse_json(text: str) -> Any:
    """One document, or a list with an item for each line of JSON Lines: `""` for a blank line, None for a bad one."""
    if text.count("{") + text.count("[") > _MOST_CONTAINERS:
        raise too_many_rows()
    try:
        bare = re.sub(f"^{_PREAMBLE}", lambda found: "\n" * found[0].count("\n"), text, count=1)
        document = _document_or_lines(bare.rstrip().removesuffix("```"))
    except RecursionError:
        raise _too_deep() from None
    level = [document]
    for _ in range(MAX_JSON_DEPTH):
        level = [child for node in level for child in _children(node) if isinstance(child, dict | list)]
    if level:
        raise _too_deep()
    return document


def objects_within(document: object, *, skip: str = "") -> Iterator[dict[str, Any]]:
    """Every object in a document, in its order, but for those under the key `skip`."""
    waiting = [document]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            yield node
            waiting.extend(child for key, child in reversed(node.items()) if key != skip)
        elif isinstance(node, list):
            waiting.extend(reversed(node))


def flatten(item: dict[str, Any], depth: int = 3) -> dict[str, Any]:
    """`{"user": {"id": 1}}` becomes `{"user.id": 1}`, which a layout can name."""
    flat = {}
    for key, value in item.items():
        if isinstance(value, dict) and depth:
            flat.update({f"{key}.{inner}": each for inner, each in flatten(value, depth - 1).items()})
        else:
            flat[key] = value
    return flat


def items_of(document: object) -> list[Any]:
    """A document's list of records, bare or wrapped as in `{"data": {"items": [...]}}`. One object is a list of one."""
    while isinstance(document, dict):
        inner = next((document[key] for key in _WRAPPERS if isinstance(document.get(key), dict | list)), None)
        if inner is None or "text" in document or "title" in document:
            return [document]
        document = inner
    return document if isinstance(document, list) else []


def table_of(
    items: Sequence[Any], layouts: Sequence[Layout], problems: Problems, options: ReadOptions | None = None
) -> Table | None:
    """The items as rows and their keys as headers, if those fit a layout. Unknown columns are only sampled."""
    if len(items) > MAX_ROWS:
        raise too_many_rows()
    keys = keys_of(items)
    found = best_layout(keys, as_told(layouts, keys, options or ReadOptions()))
    if found is None:
        return None
    layout = found[0]
    known = [keys[heading.index] for each in layout.headings(keys, usual=True).values() for heading in each]
    headers = list(dict.fromkeys([*known, *keys]))

    def row(number: int, item: object) -> list[str]:
        cells = cells_of(item, headers if number <= SAMPLED_ROWS else known)
        if item != "" and not any(cells[: len(known)]):
            problems.add(number, remark("read.broken_record"))
            return []
        return cells

    return Table(layout, headers, layout.headings(headers, usual=True), Packed(starmap(row, enumerate(items, 1))))


def keys_of(items: Sequence[Any]) -> list[str]:
    every_key = dict.fromkeys(chain.from_iterable(item for item in items if isinstance(item, dict)))
    return list(islice(every_key, _MOST_KEYS))


def cells_of(item: object, keys: Sequence[str]) -> list[str]:
    return [_cell(item.get(key)) for key in keys] if isinstance(item, dict) else []


def _document_or_lines(text: str) -> Any:
    try:
        return _loaded(text)
    except ValueError as error:
        line = getattr(error, "lineno", 1)
    if text.lstrip().startswith("{") and not re.match(r"\s*\{[ \t]*[\r\n]", text):
        if text.count("\n") > MAX_ROWS:
            raise too_many_rows()
        items = [_line(each) if each.strip() else "" for each in re.split(r"\r\n?|\n", text.rstrip())]
        if any(items):
            return items
    raise BadInput("read.broken_json", line=line)


def _loaded(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if not re.match(r",?\s*[}\]]", text[error.pos : error.pos + 100]):
            raise
    return json.loads(_LAST_COMMA.sub(r"\1", text), strict=False)


def _line(text: str) -> Any:
    try:
        return _loaded(text.strip("\ufeff, "))
    except ValueError:
        return None


def _children(node: Any) -> Iterable[Any]:
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    if len(children) > MAX_ROWS:
        raise too_many_rows()
    return children


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _UNSTORABLE.sub("", value)
    if isinstance(value, dict) and value.keys() == {"amount", "currency"}:
        return f"{_cell(value['amount'])} {_cell(value['currency'])}"
    return "" if isinstance(value, dict | list) else as_typed(value)


def _too_deep() -> TooLarge:
    return TooLarge("read.deep_json", limit=MAX_JSON_DEPTH)
