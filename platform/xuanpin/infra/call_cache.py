"""Calls to a source or the model. Each is made only when its last answer, good or bad, has grown stale."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import SecretStr

from xuanpin.infra import attempts
from xuanpin.infra.attempts import Attempt
from xuanpin.infra.context import AppContext
from xuanpin.infra.digest import digest
from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import OutOfTime, SourceFailed
from xuanpin_contracts.live import LiveSettings, NothingFound
from xuanpin_contracts.model import ModelFailed, ModelSettings, ReplyRefused

_SETUP = (*LiveSettings.model_fields, *ModelSettings.model_fields)
_AFTER_NONSENSE = timedelta(days=1)
_AFTER_PUTTING_OFF = timedelta(minutes=1)

Work = Callable[[Deadline, str], str | None]
"""Asks, and stores the answer. It is given what it kept last time, and gives what to keep now."""


class PutOff(SourceFailed):
    """The source was not asked, and can be shortly."""


@dataclass(frozen=True)
class CachedCall:
    key: str
    fresh_for: timedelta | None = None
    """None: a good answer stands until the subject changes."""
    subject: str = ""
    retry_after: timedelta = timedelta(minutes=15)
    doubt_nothing_for: timedelta | None = None
    """For a source that sometimes finds nothing in error: it is believed only if it says so again this much later."""


def setup_digest(settings: Settings) -> str:
    """Changes with any setting of the sources or the model, keys included."""
    values = (getattr(settings, name) for name in _SETUP)
    return digest(*(value.get_secret_value() if isinstance(value, SecretStr) else str(value) for value in values))


class CallCache:
    """One run's calls. Without a deadline it asks nothing, and only recalls the last answers."""

    def __init__(self, ctx: AppContext, deadline: Deadline | None = None) -> None:
        self._ctx, self._deadline = ctx, deadline
        self._setup = setup_digest(ctx.settings)
        self.due_at: datetime | None = None
        """When the first answer goes stale."""
        self.notices: list[Remark] = []
        self.may_ask = deadline is not None

    def run(self, call: CachedCall, work: Work, notice: str | None = None) -> Attempt | None:
        """The standing answer, or None if the call was never made. A failure is told under the code `notice`."""
        try:
            with self._ctx.outbound.alone(call.key, self._deadline) if self._deadline else nullcontext():
                last = self._last(call)
                if self._deadline and self.is_stale(call, last):
                    last = self._ask(call, work, last, self._deadline)
        except OutOfTime:  # Another thread is still asking, and will store the answer.
            last = self._last(call)
        self.stale_at(self._stale_from(call, last))
        if notice and last and last.cause:
            self.notices.append(remark(notice, cause=last.cause))
        return last

    def is_due(self, call: CachedCall) -> bool:
        return self.is_stale(call, self._last(call))

    def is_fresh(self, until: datetime | None) -> bool:
        """Whether evidence that is good until then spares a fetch."""
        fresh = until is not None and until > datetime.now(UTC)
        if fresh:
            self.stale_at(until)
        return fresh

    def stale_at(self, moment: datetime | None) -> None:
        self.due_at = min(filter(None, (self.due_at, moment)), default=None)

    def _last(self, call: CachedCall) -> Attempt | None:
        with self._ctx.database.read() as connection:
            last = attempts.find(connection, call.key)
        return last if last and last.subject == call.subject else None

    def is_stale(self, call: CachedCall, last: Attempt | None) -> bool:
        moment = self._stale_from(call, last)
        return moment is not None and moment <= datetime.now(UTC)

    def _stale_from(self, call: CachedCall, last: Attempt | None) -> datetime | None:
        if last is None or (last.outcome != "done" and last.setup != self._setup):
            return datetime.now(UTC)
        if last.retry_at:
            return last.retry_at
        if call.fresh_for is not None:
            return last.at + call.fresh_for
        return None if last.outcome == "done" else last.at + _AFTER_NONSENSE

    def _ask(self, call: CachedCall, work: Work, last: Attempt | None, deadline: Deadline) -> Attempt:
        now, kept = datetime.now(UTC), last.kept if last else ""
        ending: dict[str, object]
        try:
            deadline.check()
            ending = {"kept": work(deadline, kept) or ""}
        except (NothingFound, ReplyRefused) as error:
            doubt = None if last and last.outcome == "nothing" else call.doubt_nothing_for
            ending = {"outcome": "nothing", "cause": error.remark, "retry_at": doubt and now + doubt}
        except (SourceFailed, ModelFailed, OutOfTime) as error:
            wait = _AFTER_PUTTING_OFF if isinstance(error, PutOff) else call.retry_after
            ending = {"outcome": "failed", "cause": error.remark, "retry_at": datetime.now(UTC) + wait}
        done = Attempt(outcome="done", at=now, subject=call.subject, setup=self._setup, kept=kept)
        attempt = done.model_copy(update=ending)
        with self._ctx.database.write_singly() as connection:
            attempts.put(connection, call.key, attempt)
        return attempt
