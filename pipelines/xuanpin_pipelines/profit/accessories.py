"""Telling a product from the cases, films and cables that a search for it also finds."""

import re
from collections.abc import Iterable
from functools import lru_cache

from xuanpin_pipelines.profit.titles import Vocabulary, any_word, plain

# English, Malay, Thai, Vietnamese and Chinese. Words are grouped so that a seller of 手机壳 keeps the offers of เคส.
_WORDS = {
    "case": "case|casing|softcase|cover|sleeve|pouch|bag|sarung|beg|เคส|ซอง|กระเป๋า|ốp|bao da|túi|壳|保护套|收纳包",
    "film": "protector|film|tempered|sticker|skin|pelindung|ฟิล์ม|สติกเกอร์|cường lực|miếng dán|膜|贴纸",
    "holder": "holder|stand|mount|bracket|arm|tripod|riser|pemegang|ขาตั้ง|ที่วาง|ที่ยึด|giá đỡ|kẹp|支架|底座",
    "strap": "strap|lanyard|tali|สายคล้อง|สายนาฬิกา|dây đeo|挂绳|表带",
    "cable": "cable|charger|adapter|kabel|pengecas|สายชาร์จ|หัวชาร์จ|cáp|củ sạc|dây sạc|数据线|充电线|充电器",
    "part": "replacement|spare|refill|accessory|accessories|aksesori|อะไหล่|phụ kiện|thay thế|配件|替换",
}
_PATTERNS = {kind: any_word(words.split("|")) for kind, words in _WORDS.items()}
_ANY = Vocabulary("|".join(_WORDS.values()).split("|"))
_EXTRAS = re.compile(r"\bwith\b|[,|(带含送]")


@lru_cache(maxsize=20_000)
def accessory_kinds(title: str) -> frozenset[str]:
    """Cached, since the offers of a group are read again for each of its products."""
    text = plain(title)
    return (
        frozenset(kind for kind, pattern in _PATTERNS.items() if pattern.search(text))
        if _ANY.search(text)
        else frozenset()
    )


def own_kinds(names: Iterable[str]) -> frozenset[str]:
    """The kinds of accessory that the product itself is. A "camera with case" is not a case."""
    return frozenset(kind for name in names for kind in accessory_kinds(_EXTRAS.split(name)[0]))
