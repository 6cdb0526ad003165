"""What all the value parsers share: one spelling of the text, and one way to quote it back."""

import html
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import TypeVar

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import fold

T = TypeVar("T", bound=str)

_LONGEST_VALUE = 200
_LONGEST_ID = 100
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#[xX][0-9a-fA-F]{1,5});")
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff"
_LOOKALIKES = str.maketrans("−–—’。", "---'.", _INVISIBLE)


def tidy(text: str) -> str:
    """Half-width characters and single spaces, without the invisible marks that pasting brings along."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return " ".join(text.split())


def tidy_value(text: str) -> str:
    """`tidy` for a number or a date. The bound on its length keeps every pattern quick."""
    text = tidy(text)
    if len(text) > _LONGEST_VALUE:
        raise unreadable(text, "read.too_long")
    return text


def unescaped(title: str) -> str:
    """Exporters copy titles from a page's source, `&quot;` and all, and some escape them once more."""
    for _ in range(3):
        title = _ENTITY.sub(lambda entity: html.unescape(entity[0]), title)
    return title


def shorten(text: str) -> str:
    """A stranger's text, made fit to stand in a one-line message."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:40])
    return shown + "…" if len(text) > 40 else shown


def unreadable(text: str, code: str, /, **params: object) -> BadInput:
    return BadInput("read.value", text=shorten(text), fault=remark(code, **params))


def identifier(text: str) -> str:
    """An id or SKU, unless a spreadsheet has taken it for a number and rounded it."""
    if _ROUNDED.fullmatch(text):
        raise unreadable(text, "read.rounded_id")
    tidied = tidy(text)
    if not 0 < len(tidied) <= _LONGEST_ID or not tidied.isprintable():
        raise unreadable(text, "read.bad_id")
    return tidied


def one_of(choices: Mapping[T, str]) -> Callable[[str], T]:
    """A parser that takes each choice by its own name, or by any of the others given, which `|` divides."""
    by_name = {fold(name): choice for choice, others in choices.items() for name in f"{choice}|{others}".split("|")}
    in_chinese = [others.partition("|")[0] for others in choices.values()]

    def parse(text: str) -> T:
        name = fold(text).rstrip(".。")
        if name not in by_name:
            raise unreadable(text, "read.one_of", names=list(choices), chinese_names=in_chinese)
        return by_name[name]

    return parse
