"""The seller's products."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, delete, func, insert, select, update

from xuanpin.infra.batches import batches
from xuanpin.infra.bulk import Bulk
from xuanpin.infra.database import announce
from xuanpin.products import tags
from xuanpin.products.history import Change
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
    absent: bool = False
    in_crisis: bool = False

    @property
    def fields(self) -> dict[str, Any]:
        """All that a person can change: the sheet's cells, and where the product stands."""
        standing = "absent" if self.absent else "archived" if self.archived else "active"
        return dict(self.sheet) | {"folder_group": self.folder_group, "watched": self.watched, "standing": standing}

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


EVERY = select(products.c.id)
_BY_ID = select(products).where(products.c.id == bindparam("id"))
_BY_ID_LOCKED = _BY_ID.with_for_update(key_share=True)
_THIS = update(products).where(products.c.id == bindparam("product"))
_MARK_OUTDATED = update(products).values(revision=products.c.revision + 1, outdated=True)
_MARK_THESE_OUTDATED = _MARK_OUTDATED.where(products.c.id.in_(bindparam("ids", expanding=True)))
_TAGGED = select(product_tags.c.product_id).where(product_tags.c.tag.in_(bindparam("tags", expanding=True)))
_IN_ORDER = EVERY.where(products.c.id.in_(_TAGGED)).order_by(products.c.id).with_for_update(key_share=True)
_MARK_TAGGED_OUTDATED = _MARK_OUTDATED.where(products.c.id.in_(_IN_ORDER.correlate(None)))
_UNTAG = delete(product_tags).where(product_tags.c.product_id == bindparam("product"))
_WITH_WORDS = select(products).where(products.c.suggested_words.is_not(None))
_IN_CRISIS = select(products.c.id).where(products.c.in_crisis)
_MARK_CURRENT = _THIS.where(products.c.revision == bindparam("seen")).values(outdated=False)


def find(connection: Connection, product_id: str, *, lock: bool = False) -> Product | None:
    """With `lock`, others wait to change the product or its reports until this transaction ends."""
    row = connection.execute(_BY_ID_LOCKED if lock else _BY_ID, {"id": product_id}).first()
    return _product(row) if row else None


def find_all(connection: Connection, product_ids: Collection[str]) -> dict[str, Product]:
    query = select(products).order_by(products.c.id)
    rows = (
        row for some in batches(sorted(product_ids)) for row in connection.execute(query.where(products.c.id.in_(some)))
    )
    return {row.id: _product(row) for row in rows}


def _product(row: Row[Any]) -> Product:
    sheet = Candidate.model_validate_json(row.body)
    suggested = SearchWords.model_validate_json(row.suggested_words) if row.suggested_words else None
    return Product(
        sheet,
        row.folder_group,
        row.watched,
        row.archived,
        row.revision,
        row.outdated,
        suggested,
        row.due_at,
        row.absent,
        row.in_crisis,
    )


def blank(product_id: str) -> Product:
    """A product before anything has brought it."""
    return Product(Candidate(product_id=product_id), None, False, True, 0, True, None, None, absent=True)


def get(connection: Connection, product_id: str, *, lock: bool = False) -> Product:
    if product := find(connection, product_id, lock=lock):
        return product
    raise NotFound("error.no_product", product_id=product_id)


def given(row: Candidate) -> dict[str, Any]:
    """The cells that a row has."""
    return {name: getattr(row, name) for name in row.model_fields_set if name in Candidate.model_fields}


def from_history(product_id: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Fields as the history keeps them, in the form that `Product.fields` has."""
    cells = {name: value for name, value in stored.items() if name in Candidate.model_fields}
    sheet = Candidate.model_validate({**cells, "product_id": product_id})
    return {**stored, **{name: getattr(sheet, name) for name in cells}}


@dataclass(frozen=True)
class Draft:
    """Changes to products, ready to be written."""

    made: list[Change]
    _writes: Sequence[Bulk]
    _outdated: Sequence[str]
    _without_words: Sequence[str]

    def write(self, connection: Connection) -> list[Change]:
        for bulk in self._writes:
            bulk.write(connection)
        mark_outdated(connection, self._outdated)
        for some in batches(self._without_words):  # A model may have suggested theirs since.
            for row in connection.execute(_WITH_WORDS.where(products.c.id.in_(some))).all():
                _tag_again(connection, _product(row))
        return self.made


def revise(connection: Connection, wanted: Mapping[str, Mapping[str, Any]]) -> list[Change]:
    """Lays fields over each product's own, adding those that are new, and gives what changed for the history."""
    return draft(connection, wanted).write(connection)


def draft(connection: Connection, wanted: Mapping[str, Mapping[str, Any]]) -> Draft:
    """Only whoever has the turn "evidence" changes what it reads."""
    stored = find_all(connection, wanted)
    made: list[Change] = []
    new, known, retagged, tagged = [], [], [], []
    for product_id, fields in wanted.items():
        product = stored.get(product_id) or blank(product_id)
        was = product.fields
        if not (after := {name: value for name, value in fields.items() if value != was[name]}):
            continue
        made.append(Change("product", product_id, {name: was[name] for name in after}, after))
        now = was | after
        sheet = product.sheet.model_copy(update={name: now[name] for name in after if name in Candidate.model_fields})
        row = {"body": sheet.model_dump_json(), "folder_group": now["folder_group"], "watched": now["watched"]}
        row |= {"archived": now["standing"] != "active", "absent": now["standing"] == "absent"}
        its_tags = _tags(replace(product, sheet=sheet, folder_group=now["folder_group"], absent=row["absent"]))
        if product_id not in stored:
            new.append({"id": product_id, "revision": 0, "outdated": True, "in_crisis": False, **row})
            tagged += its_tags
            continue
        known.append({"product": product_id, **row})
        if its_tags != _tags(product):
            retagged.append(product_id)
            tagged += its_tags
    untagged = [{"product": product_id} for product_id in retagged]
    writes = ((insert(products), new), (_THIS, known), (_UNTAG, untagged), (insert(product_tags), tagged))
    return Draft(
        made,
        [Bulk(connection.dialect, statement, rows) for statement, rows in writes],
        [change.name for change in made if change.name in stored and _bears_on_report(change)],
        [product_id for product_id in retagged if not stored[product_id].suggested],
    )


def _bears_on_report(change: Change) -> bool:
    return change.before.get("standing") == "absent" or bool(change.after.keys() - {"watched", "standing"})


def suggest_words(connection: Connection, product_id: str, words: SearchWords) -> None:
    """Kept beside the sheet, never in it: an exported sheet stays the seller's own."""
    product = get(connection, product_id, lock=True)
    connection.execute(
        update(products).where(products.c.id == product_id).values(suggested_words=words.model_dump_json())
    )
    mark_outdated(connection, [product_id])
    _tag_again(connection, replace(product, suggested=words))


def _tag_again(connection: Connection, product: Product) -> None:
    connection.execute(_UNTAG, {"product": product.sheet.product_id})
    if its_tags := _tags(product):
        connection.execute(insert(product_tags), its_tags)


def _tags(product: Product) -> list[dict[str, Any]]:
    if product.absent:
        return []
    scopes = (tags.of_model_words(product.model_words) if product.suggested else {}) | tags.of_product(
        product.candidate
    )
    return [{"product_id": product.sheet.product_id, "tag": tag, "scope": scope} for tag, scope in scopes.items()]


def set_due(connection: Connection, product_id: str, due_at: datetime | None) -> None:
    connection.execute(_THIS, {"product": product_id, "due_at": due_at})


def set_flags(connection: Connection, product_id: str, **flags: bool) -> None:
    get(connection, product_id)
    connection.execute(update(products).where(products.c.id == product_id).values(flags))


def mark_outdated(connection: Connection, product_ids: Collection[str] | Select[str]) -> None:
    """Call it in the transaction that stores a fact about them.

    Whoever changes more than one product takes the turn "evidence" first, or two could wait for each other's rows.
    The fact may bear on a crisis, so the worker looks at once.
    """
    if isinstance(product_ids, Select):
        connection.execute(_MARK_OUTDATED.where(products.c.id.in_(product_ids)))
    else:
        for some in batches(sorted(product_ids)):
            connection.execute(_MARK_THESE_OUTDATED, {"ids": some})
    announce(connection)


def mark_tagged_outdated(connection: Connection, its_tags: Collection[str]) -> None:
    """For a fact that cannot bear on a crisis. Rows are locked in order, so the turn "evidence" may be shared."""
    connection.execute(_MARK_TAGGED_OUTDATED, {"tags": list(its_tags)})


def mark_current(connection: Connection, revisions: Mapping[str, int]) -> None:
    """Each product's facts were taken in as of that revision. One that has moved on since stays outdated."""
    if revisions:
        connection.execute(_MARK_CURRENT, [{"product": key, "seen": seen} for key, seen in revisions.items()])


def in_crisis(connection: Connection) -> set[str]:
    return set(connection.scalars(_IN_CRISIS))


def named_by_folder(connection: Connection, folders: Iterable[str]) -> set[str]:
    """Those of the folder names that are a product's id."""
    by_tag = {tags.folder(name): name for name in folders}
    return {by_tag[tag] for tag in connection.scalars(select(product_tags.c.tag).where(product_tags.c.tag.in_(by_tag)))}


def carrying(connection: Connection, asins: Collection[str]) -> dict[str, str]:
    """The product that carries each ASIN, unless that is a product's own id."""
    by_tag = {tags.product(asin): asin for asin in asins}
    query = select(product_tags.c.tag, product_tags.c.product_id).order_by(product_tags.c.product_id.desc())
    found: dict[str, str] = {}
    for some in batches(by_tag):
        for tag, product_id in connection.execute(query.where(product_tags.c.tag.in_(some))):
            if found.get(asin := by_tag[tag]) != asin:
                found[asin] = product_id
    return found


def called(connection: Connection, name: str) -> Product | None:
    """By its id, ASIN, SKU or name."""
    found = connection.scalar(select(func.min(product_tags.c.product_id)).where(product_tags.c.tag == tags.name(name)))
    return find(connection, found) if found else None


def named_like(connection: Connection, words: Iterable[str], limit: int) -> list[str]:
    """The active products with every word in their id, ASIN, SKU or name."""
    named = select(product_tags.c.product_id).where(product_tags.c.tag.between(tags.name(""), tags.name("\U0010ffff")))
    name = func.substr(product_tags.c.tag, len(tags.name("")) + 1)
    holding = (products.c.id.in_(named.where(name.contains(word, autoescape=True))) for word in words)
    query = select(products.c.id).where(~products.c.archived, *holding).order_by(products.c.id).limit(limit)
    return list(connection.scalars(query))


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
    rows = connection.execute(
        select(products).where(products.c.id > after, ~products.c.absent).order_by(products.c.id).limit(limit)
    )
    return [
        ProductEntry(id=r.id, sheet=Candidate.model_validate_json(r.body), watched=r.watched, archived=r.archived)
        for r in rows
    ]
