"""An alert, as it waits in the outbox and as text that no chat service takes for markup."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue

from xuanpin.render.text import plain
from xuanpin_contracts.base import Contract

Event = Literal[
    "crisis.opened",
    "crisis.escalated",
    "crisis.corrected",
    "crisis.calmed",
    "crisis.withdrawn",
    "crisis.stuck",
    "schedule.digest",
    "test",
]

# The bots document no way to escape a tag, a mention or a link, so their signs become the full-width ones.
_LOOKALIKES = str.maketrans("<>@[]", "＜＞＠［］")


class Message(Contract):
    id: str = Field(description="The same on every channel and at every attempt")
    event: Event
    at: AwareDatetime
    title: str
    lines: tuple[str, ...]
    link: str | None = None
    data: dict[str, JsonValue] = Field(default_factory=dict, description="The facts, for a webhook")

    def heading(self, keyword: str = "") -> str:
        return f"{keyword} {_inert(self.title)}".strip()

    def body(self) -> str:
        return "\n".join(map(_inert, self.lines))

    def ending(self) -> str:
        return f"\n{self.link}" if self.link else ""

    def text(self, keyword: str = "") -> str:
        return f"{self.heading(keyword)}\n{self.body()}{self.ending()}"

    def text_within(self, limit: int, size: Callable[[str], int], keyword: str = "") -> str:
        """The text, cut after a whole character so that its `size` is within the limit. The link is kept."""
        whole = self.text(keyword)
        if size(whole) <= limit:
            return whole

        def cut(length: int) -> str:
            return f"{whole[:length]}…{self.ending()}"

        return cut(bisect_right(range(1, len(whole)), limit, key=lambda length: size(cut(length))))


def _inert(line: str) -> str:
    return plain(line).translate(_LOOKALIKES).replace("://", "：//")
