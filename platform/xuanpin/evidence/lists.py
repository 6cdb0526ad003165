"""What a sheet or an Amazon export does to the list of products, and what is left when it is taken back."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import Connection

from xuanpin.evidence.delivery import Delivery, Owner
from xuanpin.evidence.store import files, listed, notes
from xuanpin.evidence.store.files import State
from xuanpin.evidence.store.listed import Listed
from xuanpin.products import history, tags
from xuanpin.products import store as products
from xuanpin.products.history import Change, Entry
from xuanpin.products.stamps import as_downloaded
from xuanpin.products.store import Product
from xuanpin.products.wording import shown
from xuanpin.results.service import following_owners
from xuanpin_contracts.base import remark
from xuanpin_contracts.evidence import Listing, Problem
from xuanpin_contracts.product import Candidate, SheetRow

Fields = dict[str, Any]
_IDENTITY = {"product_id", "asin", "sku", "site"}


class Merged(NamedTuple):
    """The fields that products are to have, and the cells that someone else has changed too."""

    wanted: Mapping[str, Fields] = {}
    clashes: Sequence[Problem] = ()


def revise(connection: Connection, wanted: Mapping[str, Fields]) -> list[Change]:
    """Changes products, and finds the notes that mention their new keywords."""
    with following_owners(connection):  # A new name may take another product's sales.
        made = products.revise(connection, wanted)
    notes.learn_keywords(connection, keywords_in(made))
    return made


def keywords_in(made: Iterable[Change]) -> Iterator[str]:
    for change in made:
        yield from Candidate(product_id=change.name, keyword=change.after.get("keyword")).keywords


def describes_another(connection: Connection, listing: Listing, owner: Owner) -> bool:
    """A page saved for one of the seller's products describes that product, and is not a new one."""
    named = {owner.product} if owner.product else products.named_by_folder(connection, owner.folders)
    return any(name.upper() != listing.asin for name in named)


def take_in(connection: Connection, rows: Sequence[Listing | Candidate], delivery: Delivery) -> Merged:
    """For a file that is not yet live."""
    owner = delivery.owner
    names = [_as_row(row).product_id for row in rows]
    # A row joins the product that carries its ASIN or, when it is given an ASIN, the one that has its SKU for an id.
    skus = {
        name: sku for name, row in zip(names, rows, strict=True) if (sku := getattr(row, "sku", None)) and sku != name
    }
    bare = {
        id_
        for id_, one in products.find_all(connection, set(skus.values())).items()
        if not (one.sheet.asin or one.absent)
    }
    ids = {name: sku for name, sku in skus.items() if sku in bare} | products.carrying(connection, names)
    stored = products.find_all(connection, {ids.get(name, name) for name in names})
    earlier = listed.live(connection, names, {}) if any(isinstance(row, Candidate) for row in rows) else {}
    groups = [name for name in owner.sub_folders if name not in products.named_by_folder(connection, [name])]
    wanted: dict[str, Fields] = defaultdict(dict)
    problems: list[Problem] = []
    for row, name in zip(rows, names, strict=True):
        product = stored.get(product_id := ids.get(name, name))
        if product and not product.absent and isinstance(row, Candidate):
            fields, clashes = _changed_in_sheet(connection, row, product, earlier[name], delivery)
            problems += clashes
        else:
            fields = products.given(_as_row(row)) | {"product_id": product_id}
            fields |= {} if product and not product.absent else {"standing": "active"}
        folders = [folder for folder in groups if folder.upper() != product_id.upper()]
        if group := owner.group or (folders[-1] if folders else None):
            fields["folder_group"] = group
        wanted[product_id] |= fields
    return Merged(wanted, problems)


def _as_row(record: Listing | Candidate) -> Candidate:
    if isinstance(record, Candidate):
        return record
    return Candidate(product_id=record.asin, asin=record.asin, **({"site": record.site} if record.site else {}))


def _changed_in_sheet(
    connection: Connection, row: Candidate, product: Product, earlier: Sequence[Listed], delivery: Delivery
) -> tuple[Fields, list[Problem]]:
    """A three-way merge of the row, the product, and what the row said when it was downloaded or last imported."""
    if earlier and delivery.key_of(row) in {one.key for one in earlier}:
        return {}, []
    stamp, name = getattr(row, "stamp", None), PurePosixPath(delivery.name).name
    sheets = [(one, SheetRow.model_validate_json(one.body)) for one in earlier if one.kind == "candidates"]
    its_own = [said for one, said in sheets if said.stamp == stamp and PurePosixPath(one.file).name == name]
    downloaded = as_downloaded(connection, product.sheet, stamp) if stamp else None
    # A sheet that was never seen is held against what the other sheets last said.
    seen_before = bool(its_own or downloaded)
    base = dict(downloaded or products.blank(row.product_id).sheet)
    for said in its_own if seen_before else (said for _, said in sheets):
        base |= products.given(said)
    now, taken, clashes = product.fields, {}, []
    for column, value in sorted(products.given(row).items()):
        was, stored = base[column], now[column]
        if column == "product_id" or value == stored or (value == was and (seen_before or not value)):
            continue
        if stored == was or (not seen_before and value != was):
            taken[column] = value
        if stored != was and (stored or column not in taken) and column not in _IDENTITY:
            code = "history.sheet_replaced" if column in taken else "history.sheet_clash"
            said_both = {"stored": shown(column, stored), "sheet": shown(column, value)}
            clashes.append(Problem(message=remark(code, product_id=row.product_id, column=column, **said_both)))
    if "cost" not in taken and products.given(row).get("cost", now["cost"]) != now["cost"]:
        taken.pop("tiers", None)  # They are written in the cost's cell, and belong to it.
    return taken, clashes


def take_out(connection: Connection, states: Mapping[int, State]) -> Merged:
    """Each field that an import gave, if it is to be removed, becomes what the rest would give."""
    import_ids = {one for one in states if states[one] == "removed"}
    gone: dict[str, list[Listed]] = defaultdict(list)
    for one in listed.in_imports(connection, import_ids):
        gone[tags.name_in(one.tag)].append(one)
    ids = products.carrying(connection, gone)
    stored, left = products.find_all(connection, set(ids.values())), listed.live(connection, gone, states)
    past: dict[str, list[tuple[Entry, Change]]] = defaultdict(list)
    for entry, change in history.of_products(connection, stored):
        past[change.name].append((entry, change))
    removed, first_recorded = files.removed_imports(connection) | import_ids, history.first_import(connection)
    wanted = {}
    for name, product_id in ids.items():
        unrecorded = [one for one in gone[name] if not first_recorded or one.import_id < first_recorded]
        wanted[product_id] = _without(stored[product_id], past[product_id], import_ids, removed, left[name], unrecorded)
    return Merged(wanted)


def _without(
    product: Product,
    past: Sequence[tuple[Entry, Change]],
    leaving: Collection[int],
    removed: Collection[int],
    left: Sequence[Listed],
    unrecorded: Iterable[Listed],
) -> Fields:
    """Plays the product's history again, without the imports that were removed."""
    product_id = product.sheet.product_id
    said = [(one.import_id, _said_by(one)) for one in left]
    fields, touched = product.fields, set()
    for _, change in reversed(past):
        fields |= products.from_history(product_id, change.before)
    # A file from before there was a history gave whatever still equals its cells.
    for one in unrecorded:
        for column, value in _said_by(one).items():
            if column != "product_id" and fields[column] == value:
                others = [cells[column] for _, cells in said if column in cells]
                fields[column] = others[-1] if others else products.blank(product_id).fields[column]
                touched.add(column)
    for entry, change in past:
        if entry.import_id in leaving:
            touched |= change.after.keys()
        if entry.action in ("undo", "remove") or (entry.undone and not entry.import_id):
            continue
        after = products.from_history(product_id, change.after)
        if entry.import_id and entry.import_id in removed:
            # A later file that said the same changed nothing then, and would have now.
            later = [cells for import_id, cells in said if import_id > entry.import_id]
            after = {
                column: value for column, value in after.items() if any(c.get(column, ...) == value for c in later)
            }
        elif fields["standing"] == "absent":
            fields["standing"] = "active"
        fields |= after
    if left or fields["standing"] == "absent":
        touched.add("standing")
    if left and fields["standing"] == "absent":
        fields["standing"] = "active"
    # An id is never taken from a product that has it.
    kept = {column for column in _IDENTITY if product.fields[column] == product_id and fields["standing"] != "absent"}
    return {column: fields[column] for column in touched - kept}


def _said_by(one: Listed) -> Fields:
    record = (
        SheetRow.model_validate_json(one.body) if one.kind == "candidates" else Listing.model_validate_json(one.body)
    )
    folder = PurePosixPath(one.file).parent.name
    return products.given(_as_row(record)) | {"standing": "active"} | ({"folder_group": folder} if folder else {})
