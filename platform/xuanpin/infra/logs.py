"""The log of `serve` and `worker`: one line an event on stderr, with its run and product, and without secrets."""

import logging
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import unquote, urlsplit

import structlog
from pydantic import SecretStr
from structlog.typing import EventDict, Processor

from xuanpin.infra.settings import Settings
from xuanpin.locales.words import Words
from xuanpin_contracts.base import Remark
from xuanpin_contracts.live import SHORTEST_SECRET

HIDDEN = "[hidden]"

# Chat services keep their secret in the path or the query, and databases before the host.
_ADDRESS = re.compile(r"\b([a-z][a-z0-9+]{1,30}://)(?:[^\s/]*@)?([^\s/?#'\"]*)[^\s'\"]*", re.IGNORECASE)


def start_logging(settings: Settings, *other_secrets: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(formatter(settings, other_secrets))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # requests ignores this as it is imported, but another thread that restores the filters can undo that.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    for name in ("xuanpin", "xuanpin_pipelines", "xuanpin_risk", "uvicorn.access"):
        logging.getLogger(name).setLevel(settings.log_level.upper())
    logging.getLogger("uvicorn.access").addFilter(_without_query)


def formatter(settings: Settings, other_secrets: Iterable[str] = ()) -> logging.Formatter:
    found = {*other_secrets, *_secrets(list(dict(settings).values()))}
    secrets = sorted((secret for secret in found if len(secret) >= SHORTEST_SECRET), key=len, reverse=True)
    renderer: Processor = (
        structlog.processors.JSONRenderer()
        if settings.log_format == "json"
        else structlog.dev.ConsoleRenderer(
            colors=False, repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
        )
    )
    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.add_log_level,
            structlog.stdlib.ExtraAdder(),
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
        ],
        processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, partial(_hide, secrets), renderer],
    )


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
        with suppress(ValueError):
            yield unquote(urlsplit(value.get_secret_value()).password or "")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets(item)


def _hide(secrets: list[str], _logger: object, _method: str, event: EventDict) -> EventDict:
    for name, value in event.items():
        if isinstance(value, str | Remark):
            text = value if isinstance(value, str) else Words("en", door="cli")(value)
            for secret in secrets:
                text = text.replace(secret, HIDDEN)
            event[name] = _ADDRESS.sub(r"\1\2", text)
    return event


def _without_query(record: logging.LogRecord) -> bool:
    """A query may hold a sign-in token, or what the seller searched for."""
    assert isinstance(record.args, tuple)
    client, method, target, _, status = record.args
    path = str(target).partition("?")[0]
    record.msg, record.args = "request", ()
    vars(record).update(client=client, method=method, path=path, status=status)
    return path != "/healthz"
