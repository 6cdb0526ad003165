"""How evidence finds its products: each carries tags, and they meet where the tags are equal.

Neither side needs the other to be stored first, so the order of imports does not matter.
"""

from xuanpin_contracts.evidence import Record, Scope, fold
from xuanpin_contracts.model import SearchWords
from xuanpin_contracts.product import Candidate

FILE = "file:"
IMPORT = "import:"
MENTION = "mention:"


def file(file_id: int) -> str:
    return f"{FILE}{file_id}"


def import_(import_id: int) -> str:
    return f"{IMPORT}{import_id}"


def product(product_id: str) -> str:
    return f"product:{product_id}"


def folder(name: str) -> str:
    return _tag("folder", name)


def group(name: str) -> str:
    return _tag("group", name)


def name(words: str) -> str:
    """An id, ASIN, SKU or name, as a supplier or the seller may write it."""
    return _tag("name", words)


def mention(keyword: str) -> str:
    return _tag("mention", keyword)


def name_in(tag: str) -> str:
    return tag.partition(":")[2]


def _tag(kind: str, words: str) -> str:
    # PostgreSQL cannot index a long value.
    return f"{kind}:{fold(words)[:200]}"


def of_record(record: Record) -> set[str]:
    """The tags that a record has by its own content."""
    from xuanpin_pipelines.files.kinds import KINDS  # With every reader, which only an import needs.

    kind = next(
        kind for kind in KINDS.values() if issubclass(kind.record, type(record)) or isinstance(record, kind.record)
    )
    return {
        product(words) if sort == "product" else _tag(sort, words)
        for sort, words in kind.finds(record).items()
        if words
    }


def of_product(candidate: Candidate) -> dict[str, Scope]:
    """Each tag that brings a product evidence, and whether that evidence is its own or speaks for its kind."""
    own = {product(candidate.product_id), folder(candidate.product_id), *map(mention, candidate.keywords)}
    own |= {_tag(f"term-{market}", term) for market, term in candidate.trend_terms.items()}
    own |= set(map(name, candidate.names))
    if candidate.asin:
        own.add(product(candidate.asin))
    of_its_kind = {_tag("search", keyword) for keyword in candidate.keywords}
    if candidate.asin:
        of_its_kind.add(_tag("reviewed", candidate.asin))
    if candidate.group:
        of_its_kind |= {group(candidate.group), _tag("search", candidate.group)}
    scopes: dict[str, Scope] = dict.fromkeys(of_its_kind, "group")
    return scopes | dict.fromkeys(own, "product")


def of_model_words(words: SearchWords) -> dict[str, Scope]:
    """A model names the kind of product, so what its words find is the product's own only if the brand is in it."""
    of_its_kind = {_tag("search", word) for word in (words.keyword, words.kind) if word}
    of_its_kind |= {_tag(f"term-{market}", term) for market, term in words.trend_terms.items()}
    scopes: dict[str, Scope] = dict.fromkeys(of_its_kind, "group")
    if words.keyword:
        scopes[mention(words.keyword)] = "product"
    return scopes
