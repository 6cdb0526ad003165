from datetime import date

from sheet_files import workbook
from xuanpin_pipelines.files.containers import xlsx_pieces
from xuanpin_pipelines.files.containers.workbooks import read_workbook


def test_a_sheet_read_in_pieces_is_the_same_sheet(monkeypatch):
    rows = [[None, f"名 {n % 7}", n / 4, date(2026, 1, 1 + n % 28)] if n % 50 > 8 else [] for n in range(400)]
    data = workbook(rows, [["other"]], finish=lambda _, sheet: sheet.merge_range(50, 1, 52, 1, "merged"))
    whole = read_workbook(data)
    monkeypatch.setattr(xlsx_pieces, "PIECE_BYTES", 2000)
    assert len(list(xlsx_pieces.pieces(data, "xl/worksheets/sheet1.xml"))) > 5

    def trimmed(book):
        return {name: ["|".join(row).rstrip("|") for row in sheet] for name, sheet in book.items()}

    assert trimmed(read_workbook(data)) == trimmed(whole)
    assert (whole["Sheet1"][52][1], whole["Sheet1"][399]) == ("merged", ["", "名 0", "99.75", "2026-01-08"])
