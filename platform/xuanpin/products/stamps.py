"""The stamp in each row of a downloaded sheet, by which an import finds what the row said at first."""

from sqlalchemy import Connection

from xuanpin.infra.digest import digest
from xuanpin.products import history
from xuanpin.products.store import from_history
from xuanpin_contracts.product import Candidate


def stamp(sheet: Candidate, download: str) -> str:
    """It names the figures themselves, so it misleads no other shop. The letter keeps Excel from reading a number."""
    return f"v{digest(sheet.model_dump_json(exclude_defaults=True))[:10]}-{download}"


def as_downloaded(connection: Connection, sheet: Candidate, stamped: str) -> Candidate | None:
    """Walks back from today's figures to those that the stamp names. None if the product never had them."""
    download = stamped.partition("-")[2]
    if stamp(sheet, download) == stamped:
        return sheet
    for _, change in reversed(list(history.of_products(connection, [sheet.product_id]))):
        before = from_history(sheet.product_id, change.before)
        sheet = sheet.model_copy(update={name: before[name] for name in before if name in Candidate.model_fields})
        if stamp(sheet, download) == stamped:
            return sheet
    return None
