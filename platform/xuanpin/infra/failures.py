"""Any failure, in words for the user."""

import logging
import zlib

from pydantic import ValidationError
from zstandard import ZstdError

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import BadInput, NotFound, Stale, TooLarge, TooManyGuesses, XuanpinError

log = logging.getLogger(__name__)
_NOT_TEXT = "Could not decode to UTF-8"


def explain(error: BaseException) -> Remark:
    if isinstance(error, XuanpinError):
        return error.remark
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        return remark("error.io", cause=cause)
    if is_damaged_record(error):
        return remark("error.damaged_record")
    log.error("unexpected failure", exc_info=error)
    cause = f"{type(error).__name__}: {error}"
    return remark("error.unexpected", cause=cause)


def is_damaged_record(error: BaseException) -> bool:
    """SQLite keeps no checksums, so damage inside a value shows only when it is decoded.

    Whatever comes from outside is checked where it enters, and never fails in these ways.
    """
    if isinstance(error, ValidationError):
        return error.errors()[0]["type"] == "json_invalid"
    return isinstance(error, zlib.error | ZstdError) or str(getattr(error, "orig", "")).startswith(_NOT_TEXT)


def http_status(error: Exception, bad_input: int) -> int:
    statuses = {NotFound: 404, Stale: 409, TooManyGuesses: 429, TooLarge: 413, BadInput: bad_input, XuanpinError: 503}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 500)
