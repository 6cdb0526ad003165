"""Saying what a file's columns are, with a preview. The file rides along in the form, so nothing is kept meanwhile."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import islice

from starlette.datastructures import UploadFile
from starlette.responses import Response

from xuanpin.evidence.inspect import preview_file
from xuanpin.evidence.loading import read_options
from xuanpin.evidence.preview import preview
from xuanpin.evidence.service import Imported
from xuanpin.web.visit import Visit
from xuanpin_contracts.errors import BadInput
from xuanpin_pipelines.files.kinds import KINDS

_MOST_CARRIED = 5
_LARGEST_CARRIED = 20 * 2**20
_LONGEST_FIELD = 1_000_000
"""The server takes no longer one."""


def sent_files(visit: Visit) -> list[tuple[str, bytes]]:
    """Those just chosen, or else the one that the form carried."""
    chosen = [file for file in visit.form.getlist("files") if isinstance(file, UploadFile) and file.filename]
    if chosen:
        return [(str(file.filename), file.file.read()) for file in chosen]
    if not visit.typed("content"):
        raise BadInput("web.error.choose_file")
    try:
        unpacking = zlib.decompressobj()
        data = unpacking.decompress(b64decode(visit.typed("content"), validate=True), _LARGEST_CARRIED + 1)
    except (ValueError, zlib.error):
        raise BadInput("web.error.choose_file") from None
    if not unpacking.eof:
        raise BadInput("web.error.choose_file")
    return [(visit.typed("name") or "upload", data)]


def sent_columns(visit: Visit) -> list[str]:
    said = zip(visit.all_typed("header"), visit.all_typed("field"), strict=False)
    return [f"{header}={field}" for header, field in said]


def doubtful_files(visit: Visit, files: Sequence[tuple[str, bytes]], imported: Imported) -> dict[str, dict[str, str]]:
    """For the first few tables that were refused or had problems, the fields that open their columns."""
    names = {failure.file for failure in imported.failures if failure.has_columns}
    names |= {file.file for file in imported.files if file.problems and KINDS[file.kind].layouts}
    options = {field: visit.typed(field) for field in ("currency", "encoding")}
    forms = (carried(visit, name, data) | options for name, data in files if name in names)
    return {form["name"]: form for form in islice(forms, _MOST_CARRIED) if "content" in form}


def carried(visit: Visit, name: str, data: bytes) -> dict[str, str]:
    """The hidden fields that send this file again. One that is too large for them must be chosen again."""
    packed = b64encode(zlib.compress(data, 1)).decode() if len(data) <= _LARGEST_CARRIED else ""
    content = {"content": packed} if 0 < len(packed) <= _LONGEST_FIELD else {}
    owner = {field: visit.typed(field) for field in ("product", "group") if visit.typed(field)}
    return {"name": name, **content, **owner}


def columns_page(visit: Visit) -> Response:
    (name, data), *_ = sent_files(visit)
    options = read_options(visit.ctx.settings, visit.typed("encoding"), visit.typed("currency"), sent_columns(visit))
    found = preview_file(visit.ctx, name, data, options)
    read = found.inspection
    kinds = sorted(KINDS, key=lambda kind: read is None or kind != read.kind)
    return visit.show(
        "columns",
        name=name,
        found=found,
        carried=carried(visit, name, data),
        choices={kind: KINDS[kind].fields for kind in kinds if KINDS[kind].fields},
        preview=read and preview(read.kind, read.records, visit.words),
    )
