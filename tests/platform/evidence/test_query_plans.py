"""Reading one product's evidence does not grow with the shop."""

from datetime import UTC, datetime

from shops import CUP, give, note_rows
from xuanpin.evidence.snapshot import read_evidence
from xuanpin.evidence.store import notes

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def steps(shop):
    """The instructions that SQLite runs, in hundreds."""
    counted = []
    with shop.database.read() as connection:
        connection.connection.set_progress_handler(lambda: counted.append(1), 100)
        read_evidence(connection, "CUP-1")
        assert notes.covered(connection, "CUP-1", LONG_AGO)
        notes.complained_of(connection, ["CUP-1"], LONG_AGO, notes=3, with_hazards=3)
        notes.read_by_another(connection, "CUP-1", "another")
        connection.connection.set_progress_handler(None, 100)
    return len(counted)


def test_other_products_notes_cost_a_reading_nothing(shop):
    give(shop, "sheet.csv", [CUP])
    give(shop, "own.csv", note_rows("随行杯", 10, "positive"))
    alone = steps(shop)
    give(shop, "others.csv", note_rows("桌垫", 300, "positive"))
    assert steps(shop) < 1.2 * alone
