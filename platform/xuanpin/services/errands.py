"""Questions for a source or the model. Each is asked only when its last answer, good or bad, has grown stale."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import SecretStr

from xuanpin.digest import digest
from xuanpin.settings import Settings
from xuanpin.shop import Shop
from xuanpin.store import attempts
from xuanpin.store.attempts import Attempt
from xuanpin_contracts.base import Remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime, SourceFailed
from xuanpin_contracts.live import LiveSettings, NothingFound
from xuanpin_contracts.model import ModelFailed, ModelSettings, ReplyRefused

_SETUP = ("offline", *LiveSettings.model_fields, *ModelSettings.model_fields)
_AFTER_NONSENSE = timedelta(days=1)
_AFTER_PUTTING_OFF = timedelta(minutes=1)

Work = Callable[[Deadline, str], str | None]
"""Asks, and stores the answer. It is given what it kept last time, and gives what to keep now."""


class PutOff(SourceFailed):
    """The source was not asked, and can be shortly."""


@dataclass(frozen=True)
class Errand:
    key: str
    fresh_for: timedelta | None = None
    """None: a good answer stands until the subject changes."""
    subject: str = ""
    retry_after: timedelta = timedelta(minutes=15)


def setup_digest(settings: Settings) -> str:
    """Changes with any setting of the sources or the model, keys included."""
    values = (getattr(settings, name) for name in _SETUP)
    return digest(*(value.get_secret_value() if isinstance(value, SecretStr) else str(value) for value in values))


class Errands:
    """One run's questions. Without a deadline it asks nothing, and only recalls the last answers."""

    def __init__(self, shop: Shop, deadline: Deadline | None = None) -> None:
        self._shop, self._deadline = shop, deadline
        self._setup = setup_digest(shop.settings)
        self.asked: set[Errand] = set()
        self.due_at: datetime | None = None
        """When the first answer goes stale."""
        self.notices: list[Remark] = []

    def run(self, errand: Errand, work: Work) -> Attempt | None:
        """The standing answer. None if the question has never been asked."""
        last = self._last(errand)
        if self._deadline and errand not in self.asked and self.is_stale(errand, last):
            try:
                with self._shop.outside.alone(errand.key, self._deadline):
                    last = self._last(errand)
                    if self.is_stale(errand, last):
                        last = self._ask(errand, work, last, self._deadline)
            except OutOfTime:
                pass  # Another thread is still asking, and will store the answer.
            self.asked.add(errand)
        self.stale_at(self._stale_from(errand, last))
        return last

    def is_due(self, errand: Errand) -> bool:
        return self.is_stale(errand, self._last(errand))

    def is_fresh(self, until: datetime | None) -> bool:
        """Whether evidence that is good until then spares a fetch."""
        fresh = until is not None and until > datetime.now(UTC)
        if fresh:
            self.stale_at(until)
        return fresh

    def stale_at(self, moment: datetime | None) -> None:
        self.due_at = min(filter(None, (self.due_at, moment)), default=None)

    def _last(self, errand: Errand) -> Attempt | None:
        with self._shop.database.read() as connection:
            last = attempts.find(connection, errand.key)
        return last if last and last.subject == errand.subject else None

    def is_stale(self, errand: Errand, last: Attempt | None) -> bool:
        moment = self._stale_from(errand, last)
        return moment is not None and moment <= datetime.now(UTC)

    def _stale_from(self, errand: Errand, last: Attempt | None) -> datetime | None:
        if last is None or (last.outcome != "done" and last.setup != self._setup):
            return datetime.now(UTC)
        if last.retry_at:
            return last.retry_at
        if errand.fresh_for is not None:
            return last.at + errand.fresh_for
        return None if last.outcome == "done" else last.at + _AFTER_NONSENSE

    def _ask(self, errand: Errand, work: Work, last: Attempt | None, deadline: Deadline) -> Attempt:
        now, kept = datetime.now(UTC), last.kept if last else ""
        ending: dict[str, object]
        try:
            deadline.check()
            ending = {"kept": work(deadline, kept) or ""}
        except (NothingFound, ReplyRefused) as error:
            ending = {"outcome": "nothing", "cause": error.remark}
        except (SourceFailed, ModelFailed, OutOfTime) as error:
            wait = _AFTER_PUTTING_OFF if isinstance(error, PutOff) else errand.retry_after
            ending = {"outcome": "failed", "cause": error.remark, "retry_at": datetime.now(UTC) + wait}
        done = Attempt(outcome="done", at=now, subject=errand.subject, setup=self._setup, kept=kept)
        attempt = done.model_copy(update=ending)
        with self._shop.database.write() as connection:
            attempts.put(connection, errand.key, attempt)
        return attempt
