"""What the caller asked for: a language and a format."""

from collections.abc import Sequence
from typing import TypeVar

import mimeparse  # type: ignore[import-untyped]
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from xuanpin.infra.context import AppContext
from xuanpin.locales.words import LANGUAGES
from xuanpin.render.names import MEDIA_TYPES
from xuanpin_contracts.base import Language

Format = TypeVar("Format", bound=str)


def context_of(request: HTTPConnection) -> AppContext:
    ctx: AppContext = request.app.state.ctx
    return ctx


def language_of(request: HTTPConnection) -> Language:
    """The shop's, unless `Accept-Language` prefers another."""
    own = context_of(request).settings.lang
    if "accept-language" not in request.headers:
        return own
    # Languages are weighted just as media types are, and `zh-CN` is to `zh` as a subtype is to its type.
    tags = (tag.strip().lower().partition(";") for tag in request.headers["accept-language"].split(","))
    ranges = ",".join(f"{name.strip().partition('-')[0]}/*;{weight}" for name, _, weight in tags)
    offered = {f"{language}/*": language for language in (own, *LANGUAGES)}
    return offered.get(_best(list(offered), ranges) or "", own)


def format_of(request: HTTPConnection, asked: Format | None, offered: Sequence[Format]) -> Format:
    """`?format=` wins over `Accept`. The first on offer is the default."""
    accept = request.headers.get("accept") or "*/*"
    if asked or accept == "*/*":
        return asked or offered[0]
    by_media_type = {f"{MEDIA_TYPES[name]};charset=utf-8": name for name in offered}
    if best := _best(list(by_media_type), accept.lower()):
        return by_media_type[best]
    raise HTTPException(406)


def _best(offered: list[str], header: str) -> str | None:
    """The earliest on offer wins a tie. A header that cannot be read asks for nothing in particular."""
    try:
        return mimeparse.best_match(offered[::-1], header) or None
    except ValueError:
        return offered[0]
