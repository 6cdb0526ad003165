"""A large sheet as a series of small workbooks. The loader holds some 70 bytes a cell while it reads a sheet."""

import io
from collections.abc import Iterator
from zipfile import ZipFile

PIECE_BYTES = 4 * 2**20
_OPENING, _CLOSING, _ROW_END = b"<sheetData>", b"</sheetData></worksheet>", b"</row>"


def pieces(data: bytes, part: str) -> Iterator[bytes]:
    """Each has some of the rows of the sheet in that part. A small sheet, or one written otherwise, gives none."""
    with ZipFile(io.BytesIO(data)) as archive, archive.open(part) as stream:
        head, opening, rows = stream.read(PIECE_BYTES).partition(_OPENING)
        if archive.getinfo(part).file_size <= PIECE_BYTES or not rows.lstrip().startswith(b'<row r="'):
            return
        others = {name: archive.read(name) for name in archive.namelist() if "worksheets/" not in name.lower()}
        # Each piece loads all the workbook's strings again, so smaller pieces would take quadratic time.
        while more := stream.read(max(PIECE_BYTES, *map(len, others.values()))):
            whole_rows, end, rest = rows.rpartition(_ROW_END)
            yield _zipped(others | {part: head + opening + whole_rows + end + _CLOSING})
            rows = rest + more
        yield _zipped(others | {part: head + opening + rows})


def _zipped(parts: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()
