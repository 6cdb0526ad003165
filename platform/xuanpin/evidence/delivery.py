"""Where evidence came from, and whose it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from xuanpin import __version__
from xuanpin.evidence.store.notes import key_of
from xuanpin.infra.digest import digest
from xuanpin.products import tags
from xuanpin_contracts.base import Contract
from xuanpin_contracts.detection import Span
from xuanpin_contracts.evidence import EvidenceKind, Note, Record, TrendSeries
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.statements import StatementRow

_UNASKED = ("push:", "search:", "comments:", "listing:", "trends:", "regions:")


@dataclass(frozen=True)
class Owner:
    """Whose evidence is, beyond what its content says."""

    product: str | None = None
    group: str | None = None
    folder: str | None = None
    """The folder that was given, or that the file lies in. It counts only if it is named after a product."""
    sub_folders: tuple[str, ...] = ()
    """Outermost first. Each is a product's id or a group."""

    @property
    def folders(self) -> list[str]:
        return [name for name in (self.folder, *self.sub_folders) if name]

    def tags(self) -> set[str]:
        groups = [name for name in (self.group, *self.sub_folders) if name]
        own = {tags.product(self.product)} if self.product else set()
        return own | set(map(tags.folder, self.folders)) | set(map(tags.group, groups))


@dataclass(frozen=True)
class Delivery:
    """A file, a push or a reply. One that comes again from the same `place` for the same owner is the same file."""

    name: str
    place: str
    content_digest: str
    owner: Owner = Owner()
    options_digest: str = ""
    dated: datetime = field(default_factory=lambda: datetime.now(UTC))
    covers: Span | None = None
    """The time that a poll saw. Otherwise notes cover the time from their first to their last."""
    searched: str | None = None
    """What a fetch of notes asked for. It covers no time but `covers`, and that for whoever has this keyword."""
    supersedes: bool = False
    """It takes the place of what last came from the same `place`, rather than adding to it."""
    layouts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """What the seller said of its tables' columns, which is remembered until the import is undone."""
    as_typed: str = ""
    """What was typed in, by which the history tells one entry under this name from the next."""

    @property
    def automatic(self) -> bool:
        """A fetch or a collector's push. There are thousands, so the history and the list of files leave them out."""
        return self.place.startswith(_UNASKED)

    @property
    def key(self) -> str:
        return digest(self.place, *sorted(self.owner.tags()))

    @property
    def read_as(self) -> str:
        return digest(self.options_digest, __version__)

    def key_of(self, record: Contract) -> str:
        """Equal for a record that was stored before. Those of long files sort well, which keeps their index cheap."""
        body = record.model_dump_json(exclude_defaults=True)
        if isinstance(record, StatementRow):
            return f"{self.content_digest[:20]}:{record.row:07}:{digest(body)[:12]}"
        return (
            f"{key_of(record)}:{digest(body)[:12]}" if isinstance(record, Note) else digest(self.content_digest, body)
        )

    def row_of(self, kind: EvidenceKind, key: str, record: Record) -> dict[str, Any]:
        # A sheet's blank cell is not a missing column.
        is_row = isinstance(record, Candidate)
        body = record.model_dump_json(exclude_unset=is_row, exclude_defaults=not is_row)
        return {"key": key, "kind": kind, "observed_at": _own_time(record) or self.dated, "body": body}


def _own_time(record: Record) -> datetime | None:
    if isinstance(record, TrendSeries) and record.points:
        last = record.points[-1].at
        return last if isinstance(last, datetime) else datetime(last.year, last.month, last.day, tzinfo=UTC)
    return record.published_at if isinstance(record, Note) else getattr(record, "observed_at", None)
