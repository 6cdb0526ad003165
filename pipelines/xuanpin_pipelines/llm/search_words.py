"""From a title to the words that shoppers type, in every language at once."""

import re

from pydantic import BaseModel

from xuanpin_contracts.base import Market
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Listing, fold
from xuanpin_contracts.model import QUOTED, ChatModel, ReplyRefused, SearchWords, ask_json

TITLE_LENGTH = 300
NO_BRAND = {"generic", "generisch", "générique", "genérico", "generico", "unbranded", "nobrand", "unknown", "none"}
NO_BRAND |= {"n/a", "oem", "usb", "led", "mini", "ノーブランド品", "无品牌", "其他"}

_INSTRUCTIONS = f"""You choose search words for market research. {QUOTED}
Give the short everyday name that a shopper would type for this kind of product, with no brand, model or praise, in
Simplified Chinese (zh), Thai (th), Vietnamese (vi), Malay (ms) and English (en).
Reply with JSON alone, in this form: {{"zh": "...", "th": "...", "vi": "...", "ms": "...", "en": "..."}}"""

_LATIN = r"[A-Za-zÀ-ɏḀ-ỿ]"
_SCRIPTS = {"zh": r"[一-鿿]", "th": r"[ก-๛]", "vi": _LATIN, "ms": _LATIN, "en": _LATIN}
_LANGUAGES: dict[Market, str] = {"TH": "th", "VN": "vi", "MY": "ms", "SG": "en", "PH": "en"}
# Thai vowels and tones are marks, which \w leaves out.
_ONE_TERM = re.compile(r"[\wก-๛\u0300-\u036f' -]{2,50}")


class _Words(BaseModel):
    zh: str | None = None
    th: str | None = None
    vi: str | None = None
    ms: str | None = None
    en: str | None = None


def choose_words(model: ChatModel, title: str, listing: Listing | None, deadline: Deadline) -> SearchWords:
    """A word in the wrong script is dropped. The brand comes from the listing, never from the model."""
    data = {"title": title[:TITLE_LENGTH], "category": listing and listing.category}
    reply = ask_json(model, _INSTRUCTIONS, data, _Words, deadline)
    said = {language: " ".join(word.split()) for language, word in reply if word}
    terms = {
        language: word
        for language, word in said.items()
        if _ONE_TERM.fullmatch(word) and re.search(_SCRIPTS[language], word)
    }
    if not terms:
        raise ReplyRefused("model.nonsense")
    kind = terms.get("zh")
    return SearchWords(
        keyword=_with_brand(kind, listing.brand) if kind and listing and listing.brand else None,
        kind=kind,
        trend_terms={market: terms[language] for market, language in _LANGUAGES.items() if language in terms},
    )


def _with_brand(kind: str, brand: str) -> str | None:
    """None if the result would still name other makers' products, as it would with Generic or USB for a brand."""
    name = fold(brand)
    return None if name in NO_BRAND or not 2 <= len(name) <= 40 or name in fold(kind) else f"{brand} {kind}"
