"""A closed crisis that only the detector found goes with its notes, and comes back with them."""

from collections.abc import Sequence

from sqlalchemy import Connection

from xuanpin.crises import store as crises
from xuanpin.evidence.store import notes
from xuanpin.infra.context import AppContext
from xuanpin.products import store as products
from xuanpin_contracts.crisis import Crisis, CrisisEvent


def reconsider_closed(ctx: AppContext, product_ids: Sequence[str]) -> None:
    with ctx.database.read() as connection:
        ended = crises.ended(connection, product_ids)
        wrong = [crisis for crisis in ended if _lapses(connection, crisis) != (crisis.status == "withdrawn")]
    for crisis in wrong:
        with ctx.database.write() as connection:
            products.get(connection, crisis.product_id, lock=True)
            crises.set_lapsed(connection, crisis.id, _lapses(connection, crisis))


def _lapses(connection: Connection, crisis: Crisis) -> bool:
    """It counts the notes and does not replay them, so that new thresholds never rewrite the record."""

    def has_lost_most_notes(event: CrisisEvent) -> bool:
        then = notes.of_product(connection, crisis.product_id, since=event.began(crisis.opened_at), until=event.at)
        return 2 * sum(note.label == "negative" or bool(note.hazards) for note in then) < (event.negative_notes or 0)

    found = crisis.standing
    return bool(found) and all(one.source == "detected" for one in found) and all(map(has_lost_most_notes, found))
