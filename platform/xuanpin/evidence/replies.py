"""Storing a source's listing, series or regions. A run stores several a product, each in one short transaction.

They are stored as `ingest` would, but need none of its staging, labels, sheets or history.
"""

from collections.abc import Sequence

from xuanpin.evidence.delivery import Delivery
from xuanpin.evidence.store import files, records
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import store as products
from xuanpin.products import tags
from xuanpin_contracts.evidence import EvidenceKind, Record


def keep_reply(ctx: AppContext, kind: EvidenceKind, given: Sequence[Record], delivery: Delivery) -> None:
    """One that supersedes another answers the same question, so it serves the same products."""
    rows = [delivery.row_of(kind, delivery.key_of(record), record) for record in given]
    found_by = {tag for record in given for tag in tags.of_record(record)}
    with ctx.database.write() as connection:
        file_id = files.name_file(connection, key=delivery.key, name=delivery.name, automatic=True)
        import_id = files.add_import(
            connection, file_id, kind, delivery.name.lower(), delivery.content_digest, delivery.read_as, len(rows)
        )
        ids = records.add(connection, rows).values()
        records.hold(connection, import_id, ids)
        records.tag(connection, kind, ((tag, id_) for tag in found_by for id_ in ids))
        take_turns(connection, "evidence", shared=True)  # Replies wait for edits and imports, but not for each other.
        earlier = set(files.live_imports(connection, file_id)) - {import_id}
        # It may have been moved since it first came.
        owner = files.owner_tags(connection, file_id) if earlier else delivery.owner.tags()
        if owner and not earlier:
            files.set_owner(connection, file_id, owner)
        for replaced in earlier if delivery.supersedes else ():
            while records.discard_some(connection, replaced):
                pass
        products.mark_tagged_outdated(connection, {*found_by, *owner})
