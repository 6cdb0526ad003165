"""Errors, sorted by who must act."""

from xuanpin_contracts.base import Remark, remark


class XuanpinError(Exception):
    """A failure whose message is fit to show to the user."""

    def __init__(self, what: Remark | str, /, **params: object) -> None:
        """A remark, or its code and parameters."""
        self.remark = remark(what, **params) if isinstance(what, str) else what
        super().__init__(self.remark)


class BadInput(XuanpinError):
    """The user must correct something. Nothing was changed."""


class NotFound(BadInput):
    """No product, report, crisis, card or schedule has that name."""


class Stale(BadInput):
    """What the user acted on has changed since they saw it."""


class TooLarge(BadInput):
    """Input past a stated limit."""


class TooManyGuesses(BadInput):
    """The address must wait."""


class OutOfTime(XuanpinError):
    """A deadline passed, or the work was cancelled."""


class SourceFailed(XuanpinError):
    """An outside service gave no usable answer."""


class StoreFailed(XuanpinError):
    """The database or the home folder cannot be used."""


class Mistake(BadInput, ValueError):
    """Raised by a validator, so that pydantic adds the key."""
