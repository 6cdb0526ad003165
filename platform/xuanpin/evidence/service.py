"""From paths and uploads to `ingest`. One bad file never keeps the others out."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from xuanpin.evidence.columns import absent_headers, to_remember, with_remembered
from xuanpin.evidence.filing import unknown_owner
from xuanpin.evidence.ingest import Delivery, Ingested, Owner, describe, ingest
from xuanpin.evidence.loading import load_file, printable, read_options
from xuanpin.evidence.store import files, reach
from xuanpin.evidence.store.files import Import
from xuanpin.evidence.store.listed import LISTS
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.products import tags
from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.columns import Column
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.read import DATA_SUFFIXES, Unrecognised, read_file
from xuanpin_pipelines.files.recognise import UnknownColumns

OUTPUT_MARKER = ".xuanpin-reports"
"""Marks a folder of written reports, so that it is never read back as evidence."""


class Failure(Contract):
    file: str
    message: Remark
    has_columns: bool = False
    """It is a table, so saying what its columns are may get it in."""


class Imported(Contract):
    files: tuple[Ingested, ...] = ()
    failures: tuple[Failure, ...] = ()
    skipped: tuple[str, ...] = ()
    left_removed: tuple[str, ...] = ()

    @property
    def products(self) -> list[str]:
        return sorted({product for file in self.files for product in file.products})


@dataclass(frozen=True)
class Incoming:
    name: str
    place: str
    owner: Owner
    load: Callable[[], tuple[bytes, datetime]]
    """The content, and when it was saved."""
    optional: bool = False
    """Found in a folder, and not named like a data file: it is no failure if it is something else."""
    in_folder: bool = False
    """Nobody asked for it by name, so once it has been removed it stays out until it changes."""


def import_paths(
    ctx: AppContext,
    paths: Sequence[Path],
    options: ReadOptions,
    owner: Owner | None = None,
) -> Imported:
    """Folders are read with their sub-folders."""
    for path in paths:
        if not path.exists():
            raise BadInput("error.no_path", path=printable(path))
    found = [item for path in paths for item in _find(path.resolve(), owner or Owner(), ctx.settings.home)]
    return _import(ctx, found, options, owner or Owner())


def import_uploads(
    ctx: AppContext,
    uploads: Iterable[tuple[str, bytes]],
    owner: Owner,
    encoding: str | None = None,
    currency: str | None = None,
    columns: Sequence[str] = (),
) -> Imported:
    """If anything but a file is at fault, nothing is stored, and the error gives the files' faults as well."""
    try:
        options, faults = read_options(ctx.settings, encoding, currency, columns), []
    except BadInput as error:
        options, faults = read_options(ctx.settings), [error.remark]

    def incoming(name: str, data: bytes) -> Incoming:
        # Two uploads may share a name and nothing else, so neither replaces the other.
        return Incoming(name, f"upload:{name}:{digest(data)}", owner, lambda: (data, datetime.now(UTC)))

    return _import(ctx, [incoming(name, data) for name, data in uploads], options, owner, faults)


def _find(path: Path, owner: Owner, home: Path) -> Iterator[Incoming]:
    def incoming(file: Path, root: Path) -> Incoming:
        inside = file.relative_to(root)
        sub_folders = tuple(map(printable, inside.parent.parts))
        return Incoming(
            name=printable(inside.as_posix()),
            place=printable(file),
            owner=replace(owner, folder=printable(root.name), sub_folders=sub_folders),
            load=lambda: load_file(file),
            optional=file != path and file.suffix.lower() not in DATA_SUFFIXES,
            in_folder=file != path,
        )

    if not path.is_dir():
        yield incoming(path, path.parent)
        return
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if _holds_evidence(Path(parent, name), home))
        # Excel and WPS keep a `~$` lock file beside each open workbook.
        files = (Path(parent, name) for name in sorted(names) if not name.startswith(("~$", ".", "Thumbs.db")))
        yield from (incoming(file, path) for file in files if file.is_file())


def _holds_evidence(folder: Path, home: Path) -> bool:
    # A browser saves a page's scripts and images in a folder beside it.
    of_a_page = any(
        folder.name.endswith(ending) and folder.with_name(folder.name.removesuffix(ending) + suffix).exists()
        for ending in ("_files", ".files")
        for suffix in (".html", ".htm")
    )
    hidden = folder.name.startswith((".", "__MACOSX"))
    return not (of_a_page or hidden or folder == home.resolve() or (folder / OUTPUT_MARKER).exists())


def _import(
    ctx: AppContext, found: Sequence[Incoming], options: ReadOptions, owner: Owner, faults: Sequence[Remark] = ()
) -> Imported:
    done: list[Ingested] = []
    failures: list[Failure] = []
    skipped: list[str] = []
    left_removed: list[str] = []
    # Listings wait for the sheets, which tell whether a folder's name is a product or a group. While the owner is
    # unknown, the rest waits for both: they may bring it.
    waiting: list[tuple[Reading, Delivery]] = []
    options = with_remembered(ctx, options)
    tables: list[Sequence[Column]] = []
    may_store = not (faults or _owner_faults(ctx, owner))
    for item in found:
        try:
            if item.optional and not item.name.lower().endswith(".txt"):
                skipped.append(item.name)
                continue
            data, dated = item.load()
            delivery = Delivery(item.name, item.place, digest(data), item.owner, options.model_dump_json(), dated)
            if not (last := _unchanged(ctx, delivery)) or (last.state == "removed" and not item.in_folder):
                reading = read_file(item.name.rpartition("/")[2], data, options)
                del data  # Storing a large file needs the room.
                tables += reading.tables
                delivery = replace(delivery, layouts=to_remember(reading.tables, options))
                if reading.kind != "listings" and may_store:
                    done.append(ingest(ctx, reading, delivery))
                else:
                    waiting.append((reading, delivery))
            elif last.state == "removed":
                left_removed.append(item.name)
            else:
                again = describe(ctx, last.file_id)
                done.append(again if item.in_folder else again.model_copy(update={"duplicate_of": again.file}))
        except BadInput as error:
            if item.optional and isinstance(error, Unrecognised):
                skipped.append(item.name)
            else:
                failures.append(
                    Failure(file=item.name, message=error.remark, has_columns=isinstance(error, UnknownColumns))
                )
    if causes := [*faults, *_still_unknown(ctx, owner, [reading for reading, _ in waiting])]:
        raise refusal(causes, failures)
    done += [ingest(ctx, *one) for one in sorted(waiting, key=lambda one: one[0].kind != "candidates")]
    failures += [Failure(file=header, message=fault) for header, fault in absent_headers(tables, options).items()]
    # A later file may have brought the products that an earlier one serves.
    described = [describe(ctx, file.id).model_copy(update={"duplicate_of": file.duplicate_of}) for file in done[:-1]]
    return Imported(
        files=(*described, *done[-1:]),
        failures=tuple(failures),
        skipped=tuple(skipped),
        left_removed=tuple(left_removed),
    )


def _unchanged(ctx: AppContext, delivery: Delivery) -> Import | None:
    with ctx.database.read() as connection:
        last = files.last_import(connection, delivery.key)
    if last and last.content_digest == delivery.content_digest:
        return last if last.state == "removed" or last.options_digest == delivery.read_as else None
    return None


def _owner_faults(ctx: AppContext, owner: Owner) -> list[BadInput]:
    with ctx.database.read() as connection:
        return unknown_owner(connection, owner)


def _still_unknown(ctx: AppContext, owner: Owner, readings: Sequence[Reading]) -> list[Remark]:
    """A list may bring the product, and its products join the group."""
    rows = [row for reading in readings if reading.kind in LISTS for row in reading.records]
    brought = any(tags.product(owner.product or "") in tags.of_record(row) for row in rows) if owner.product else False
    left = Owner(None if brought else owner.product, None if rows else owner.group)
    return [fault.remark for fault in _owner_faults(ctx, left)]


def refusal(causes: Sequence[Remark], failures: Sequence[Failure] = ()) -> BadInput:
    """Every cause at once, so that one more try is enough."""
    every = [*causes, *(remark("error.about", subject=one.file, causes=[one.message]) for one in failures)]
    return BadInput("error.several", causes=every)


def unmatched_files(ctx: AppContext) -> list[Ingested]:
    """Files with records that serve no product, newest first."""
    with ctx.database.read() as connection:
        ids = reach.files_with_unmatched(connection)
    return [describe(ctx, file_id) for file_id in ids]
