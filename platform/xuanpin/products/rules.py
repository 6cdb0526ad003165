"""Rate cards, settings and the release itself change in no transaction, so the change has to be noticed."""

from contextlib import suppress
from datetime import UTC, datetime

from xuanpin import __version__
from xuanpin.infra import attempts, workers
from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.infra.digest import digest
from xuanpin.infra.settings import FILE_NAME
from xuanpin.products import store as products
from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.report import VerdictPolicy
from xuanpin_contracts.sentiment import SentimentPolicy

POLICIES = {*VerdictPolicy.model_fields, *SentimentPolicy.model_fields, *CrisisPolicy.model_fields}
_KEY = "rules in force"


def rules_digest(ctx: AppContext) -> str:
    """Of the seller's own files as they are, even with a mistake, and of the settings that this process runs with."""
    parts: list[str | bytes] = [__version__, ctx.settings.model_dump_json(include=POLICIES)]
    for path, _ in sorted(ctx.edited_files()):
        if path.name != FILE_NAME:
            with suppress(OSError):
                parts += path.name, path.read_bytes()
    return digest(*parts)


def notice_new_rules(ctx: AppContext, *, as_worker: bool = False) -> None:
    """Marks every report as outdated if they have changed. While a worker runs, its own are the ones in force."""
    now = rules_digest(ctx)
    with ctx.database.read() as connection:
        last = attempts.find(connection, _KEY)
        if (last and last.kept == now) or (not as_worker and workers.alive(connection)):
            return
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        if last:
            products.mark_outdated(connection, products.EVERY)
        noticed = attempts.Attempt(outcome="done", at=datetime.now(UTC), subject="", setup="", kept=now)
        attempts.put(connection, _KEY, noticed)
