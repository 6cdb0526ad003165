"""The seller's products."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from xuanpin.infra.database import announce
from xuanpin.products import tags
from xuanpin.products.tables import product_tags, products
from xuanpin_contracts.base import Contract
from xuanpin_contracts.errors import NotFound
from xuanpin_contracts.model import SearchWords
from xuanpin_contracts.product import Candidate


@dataclass(frozen=True)
class Product:
    sheet: Candidate
    folder_group: str | None
    watched: bool
    archived: bool
    revision: int
    outdated: bool
    suggested: SearchWords | None
    due_at: datetime | None

    @property
    def candidate(self) -> Candidate:
        """The seller's figures, in its folder's group unless the sheet names another."""
        return self.sheet.model_copy(update={"group": self.sheet.group or self.folder_group})

    @property
    def model_words(self) -> SearchWords:
        """A model's search words, where the seller gave none."""
        return self.suggested.where_not_given(self.sheet) if self.suggested else SearchWords()

    @property
    def keywords(self) -> tuple[str, ...]:
        """The words that make a note its own."""
        return self.sheet.keywords or tuple(filter(None, [self.model_words.keyword]))


_BY_ID = select(products).where(products.c.id == bindparam("id"))
_BY_ID_LOCKED = _BY_ID.with_for_update(key_share=True)
_MARK_CURRENT = (
    update(products)
    .where(products.c.id == bindparam("product"), products.c.revision == bindparam("seen"))
    .values(outdated=False)
)


def find(connection: Connection, product_id: str, *, lock: bool = False) -> Product | None:
    """With `lock`, others wait to change the product or its reports until this transaction ends."""
    row = connection.execute(_BY_ID_LOCKED if lock else _BY_ID, {"id": product_id}).first()
    if row is None:
        return None
    sheet = Candidate.model_validate_json(row.body)
    suggested = SearchWords.model_validate_json(row.suggested_words) if row.suggested_words else None
    return Product(
        sheet, row.folder_group, row.watched, row.archived, row.revision, row.outdated, suggested, row.due_at
    )


def get(connection: Connection, product_id: str, *, lock: bool = False) -> Product:
    if product := find(connection, product_id, lock=lock):
        return product
    raise NotFound("error.no_product", product_id=product_id)


def put(connection: Connection, row: Candidate, folder_group: str | None = None) -> Candidate:
    """Adds a product, or lays the fields that `row` has set over the stored ones."""
    known = find(connection, row.product_id, lock=True)
    sheet = known.sheet.model_copy(update={name: getattr(row, name) for name in row.model_fields_set}) if known else row
    folder_group = folder_group or (known.folder_group if known else None)
    candidate = sheet.model_copy(update={"group": sheet.group or folder_group})
    if known and (known.sheet, known.folder_group) == (sheet, folder_group):
        return candidate
    values = {"body": sheet.model_dump_json(), "folder_group": folder_group}
    if known:
        this = products.c.id == row.product_id
        connection.execute(update(products).where(this).values(values))
        mark_outdated(connection, [row.product_id])
        connection.execute(delete(product_tags).where(product_tags.c.product_id == row.product_id))
    else:
        connection.execute(insert(products), {"id": row.product_id, **values})
    _tag(connection, candidate, known.suggested.where_not_given(sheet) if known and known.suggested else None)
    return candidate


def suggest_words(connection: Connection, product_id: str, words: SearchWords) -> None:
    """Kept beside the sheet, never in it: an exported sheet stays the seller's own."""
    product = get(connection, product_id, lock=True)
    connection.execute(
        update(products).where(products.c.id == product_id).values(suggested_words=words.model_dump_json())
    )
    mark_outdated(connection, [product_id])
    connection.execute(delete(product_tags).where(product_tags.c.product_id == product_id))
    _tag(connection, product.candidate, words.where_not_given(product.sheet))


def _tag(connection: Connection, candidate: Candidate, model_words: SearchWords | None) -> None:
    scopes = (tags.of_model_words(model_words) if model_words else {}) | tags.of_product(candidate)
    rows = [{"product_id": candidate.product_id, "tag": tag, "scope": scope} for tag, scope in scopes.items()]
    connection.execute(insert(product_tags), rows)


def set_due(connection: Connection, product_id: str, due_at: datetime | None) -> None:
    connection.execute(update(products).where(products.c.id == product_id).values(due_at=due_at))


def set_flags(connection: Connection, product_id: str, **flags: bool) -> None:
    get(connection, product_id)
    connection.execute(update(products).where(products.c.id == product_id).values(flags))


def mark_outdated(connection: Connection, product_ids: Collection[str] | Select[str]) -> None:
    """Call it in the transaction that stores a fact about them."""
    marked = update(products).values(revision=products.c.revision + 1, outdated=True)
    connection.execute(marked.where(products.c.id.in_(product_ids)))
    announce(connection)


def mark_current(connection: Connection, revisions: Mapping[str, int]) -> None:
    """Each product's facts were taken in as of that revision. One that has moved on since stays outdated."""
    if revisions:
        connection.execute(_MARK_CURRENT, [{"product": key, "seen": seen} for key, seen in revisions.items()])


def in_crisis(connection: Connection) -> set[str]:
    return set(connection.scalars(select(products.c.id).where(products.c.in_crisis)))


def named_by_folder(connection: Connection, folders: Iterable[str]) -> set[str]:
    """Those of the folder names that are a product's id."""
    by_tag = {tags.folder(name): name for name in folders}
    return {by_tag[tag] for tag in connection.scalars(select(product_tags.c.tag).where(product_tags.c.tag.in_(by_tag)))}


def active_ids(connection: Connection, *, only_watched: bool = False) -> list[str]:
    query = select(products.c.id).where(~products.c.archived).order_by(products.c.id)
    return list(connection.scalars(query.where(products.c.watched) if only_watched else query))


def active_sheets(connection: Connection) -> list[Candidate]:
    bodies = connection.scalars(select(products.c.body).where(~products.c.archived).order_by(products.c.id))
    return [Candidate.model_validate_json(body) for body in bodies]


class ProductEntry(Contract):
    id: str
    sheet: Candidate
    watched: bool
    archived: bool


def page(connection: Connection, after: str, limit: int) -> list[ProductEntry]:
    """By id, with the archived."""
    rows = connection.execute(select(products).where(products.c.id > after).order_by(products.c.id).limit(limit))
    return [
        ProductEntry(id=r.id, sheet=Candidate.model_validate_json(r.body), watched=r.watched, archived=r.archived)
        for r in rows
    ]
