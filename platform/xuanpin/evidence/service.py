"""From paths and uploads to `ingest`. One bad file never keeps the others out."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from xuanpin.evidence.ingest import Delivery, Ingested, Owner, already_ingested, batches, describe, ingest
from xuanpin.evidence.loading import load_file, printable
from xuanpin.evidence.store import files, notes, records
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.digest import digest
from xuanpin.products import store as products
from xuanpin_contracts.base import Contract, Remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Reading
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.read import DATA_SUFFIXES, Unrecognised, read_file

OUTPUT_MARKER = ".xuanpin-reports"
"""Marks a folder of written reports, so that it is never read back as evidence."""


class Failure(Contract):
    file: str
    message: Remark


class Imported(Contract):
    files: tuple[Ingested, ...] = ()
    failures: tuple[Failure, ...] = ()
    skipped: tuple[str, ...] = ()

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


def import_paths(
    ctx: AppContext,
    paths: Sequence[Path],
    options: ReadOptions,
    owner: Owner | None = None,
    *,
    only_changed: bool = False,
) -> Imported:
    """Folders are read with their sub-folders. With `only_changed`, an unchanged sheet does not undo later edits."""
    for path in paths:
        if not path.exists():
            raise BadInput("error.no_path", path=printable(path))
    found = [item for path in paths for item in _find(path.resolve(), owner or Owner(), ctx.settings.home)]
    return _import(ctx, found, options, only_changed)


def import_uploads(
    ctx: AppContext, uploads: Iterable[tuple[str, bytes]], options: ReadOptions, owner: Owner | None = None
) -> Imported:
    def incoming(name: str, data: bytes) -> Incoming:
        # Two uploads may share a name and nothing else, so neither replaces the other.
        return Incoming(name, f"upload:{name}:{digest(data)}", owner or Owner(), lambda: (data, datetime.now(UTC)))

    return _import(ctx, [incoming(name, data) for name, data in uploads], options, only_changed=False)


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
        )

    if not path.is_dir():
        yield incoming(path, path.parent)
        return
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if _holds_evidence(Path(parent, name), home))
        # Excel and WPS keep a `~$` lock file beside each open workbook.
        files = (Path(parent, name) for name in sorted(names) if not name.startswith(("~$", ".")))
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


def _import(ctx: AppContext, found: Sequence[Incoming], options: ReadOptions, only_changed: bool) -> Imported:
    done: list[Ingested] = []
    failures: list[Failure] = []
    skipped: list[str] = []
    # Listings wait for the sheets, which tell whether a folder's name is a product or a group.
    listings: list[tuple[Reading, Delivery]] = []
    for item in found:
        try:
            if item.optional and not item.name.lower().endswith(".txt"):
                skipped.append(item.name)
                continue
            data, dated = item.load()
            delivery = Delivery(item.name, item.place, digest(data), item.owner, options.model_dump_json(), dated)
            known = already_ingested(ctx, delivery)
            if known and (only_changed or known.kind != "candidates"):
                done.append(known)
            elif (reading := read_file(item.name.rpartition("/")[2], data, options)).kind == "listings":
                listings.append((reading, delivery))
            else:
                done.append(ingest(ctx, reading, delivery))
        except BadInput as error:
            if item.optional and isinstance(error, Unrecognised):
                skipped.append(item.name)
            else:
                failures.append(Failure(file=item.name, message=error.remark))
    done += [ingest(ctx, reading, delivery) for reading, delivery in listings]
    # A later file may have brought the products that an earlier one serves.
    described = [describe(ctx, file.id) for file in done[:-1]] + done[-1:]
    return Imported(files=tuple(described), failures=tuple(failures), skipped=tuple(skipped))


def unmatched_files(ctx: AppContext) -> list[Ingested]:
    """Files with records that serve no product, newest first."""
    with ctx.database.read() as connection:
        ids = files.with_unmatched(connection)
    return [describe(ctx, file_id) for file_id in ids]


def assign_file(ctx: AppContext, file_id: int, *, product: str | None = None, group: str | None = None) -> Ingested:
    """Says whose a stored file is, as `--product` or `--group` would have at its import."""
    if bool(product) == bool(group):
        raise BadInput("error.product_or_group")
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        file = files.get(connection, file_id)
        if file.kind == "candidates" or (file.kind == "listings" and file.records > 1):
            raise BadInput("error.list_not_assignable", name=file.name)
        if product:
            products.get(connection, product)
        owner = Owner(product=product, group=group).tags()
        for ids in batches(records.in_file(connection, file_id)):
            records.tag(connection, file.kind, ((tag, record_id) for tag in owner for record_id in ids))
            notes.share_with_comments(connection, ids)
            records.mark_products_outdated(connection, ids)
    return describe(ctx, file_id)
