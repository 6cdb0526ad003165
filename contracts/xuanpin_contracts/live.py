"""The settings of the live sources, and what a poll gives."""

from ipaddress import ip_address
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, SecretStr

from xuanpin_contracts.base import Contract, Remark, SomeSettings
from xuanpin_contracts.errors import SourceFailed
from xuanpin_contracts.evidence import Note

SHORTEST_SECRET = 6
"""A shorter key is a placeholder, such as a local model's `none`, and hiding it would garble ordinary text."""

Address = Annotated[str, Field(pattern=r"^https?://[^\s/?#]+[^\s?#]*$")]
PerMinute = Annotated[float, Field(ge=0.1, le=60_000)]
Hours = Annotated[float, Field(ge=0, le=24 * 365)]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class LiveSettings(SomeSettings):
    offline: bool = Field(False, description="Fetch no source, and send nothing off this machine")
    keepa_api_key: SecretStr | None = Field(None, description="Amazon listings with their history, from Keepa")
    serpapi_api_key: SecretStr | None = Field(None, description="Google Trends, from SerpApi")
    tikhub_api_key: SecretStr | None = Field(None, description="Xiaohongshu notes and comments, from TikHub")

    keepa_base_url: Address = Field("https://api.keepa.com", description="Keepa's address")
    amazon_base_url: Address = Field("https://www.{site}", description="Amazon's address; {site} is as in amazon.de")
    serpapi_base_url: Address = Field("https://serpapi.com", description="SerpApi's address")
    tikhub_base_url: Address = Field(
        "https://api.tikhub.io", description="TikHub's address; from mainland China, https://api.tikhub.dev"
    )
    rates_base_url: Address = Field("https://open.er-api.com", description="The exchange rate feed's address")

    keepa_calls_per_minute: PerMinute = Field(20, description="The most calls a minute to Keepa, for each process")
    amazon_calls_per_minute: PerMinute = Field(12, description="The most Amazon pages a minute, for each process")
    serpapi_calls_per_minute: PerMinute = Field(30, description="The most calls a minute to SerpApi, for each process")
    tikhub_calls_per_minute: PerMinute = Field(120, description="The most calls a minute to TikHub, for each process")
    source_timeout_seconds: float = Field(30, gt=0, le=300, description="The longest that one call may take in all")
    paid_calls_per_day: int = Field(200, ge=0, description="The most calls a day to each paid source that it may bill")

    listing_fresh_hours: Hours = Field(24, description="How long a stored listing is used before it is fetched again")
    trends_fresh_hours: Hours = Field(168, description="How long a stored trend is used before it is fetched again")
    notes_fresh_hours: Hours = Field(24, description="How long stored notes are used before a report searches again")
    rates_fresh_hours: Hours = Field(24, description="How long fetched exchange rates are used")

    poll_minutes: float | None = Field(
        None,
        gt=0,
        le=1440,
        description="How often a watched product is polled; without it, hourly if the day's calls allow",
    )
    poll_pages: int = Field(3, ge=1, le=50, description="The most pages of notes, or of comments, in one poll")
    poll_details: int = Field(
        10, ge=0, le=1000, description="The most whole texts and follower counts that one poll asks for, a call each"
    )


class Fault(SourceFailed):
    """One failed attempt, in our own words: a library's error holds the request, and so the key.

    `later` is for a fault that may pass, but not at once. `pause` is the seconds for which the service is left alone.
    A `free` attempt was turned away, and no vendor bills it.
    """

    def __init__(
        self, cause: Remark, retry: Literal["now", "later", "never"] = "never", pause: float = 0, *, free: bool = False
    ) -> None:
        super().__init__(cause)
        self.retry, self.pause, self.free = retry, pause, free


class NothingFound(SourceFailed):
    """The source answered, and has nothing on this. Asking again soon would pay for the same answer."""


class Poll(Contract):
    """One search, newest first. It covers notes published from `start` to `end`; with no `start`, no time at all."""

    notes: tuple[Note, ...]
    start: AwareDatetime | None
    end: AwareDatetime
    cut: dict[str, str] = Field(
        default_factory=dict, description="For each note that is cut short, its whole text's route"
    )
