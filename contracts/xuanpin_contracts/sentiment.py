"""Notes once they have been read, and the word of mouth that they add up to."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from xuanpin_contracts.base import CommaSeparated, Contract, Ratio, Remark, SomeSettings, remark
from xuanpin_contracts.evidence import Findings, Note, Platform, Scope

TextLanguage = Literal["zh", "th", "vi", "ms", "id", "en"]
HazardKind = Literal[
    "reaction", "illness", "spoilage", "odour", "leak", "overheating", "fire", "shock", "injury", "other"
]


class SentimentPolicy(SomeSettings):
    min_authors: int = Field(30, ge=1, description="Authors that a notes window must hold before it stops widening")
    hazard_words: dict[HazardKind, tuple[str, ...]] = Field({}, description="Your own words for each kind of hazard")
    own_shops: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (), description="Your shops' names, which tell your reviews from rivals'"
    )


class LabelledNote(Note):
    """A note with all that its text says. `label` stays None when the language cannot be read."""

    labelled_by: Literal["classifier", "model", "file", "seller"]
    classifier: str
    confidence: Ratio | None = None
    language: TextLanguage | None = None
    own: bool = Field(True, description="False for a review of a rival's listing")
    hazards: tuple[HazardKind, ...] = ()
    doubtful: bool = Field(False, description="Its hazards are worth a warning, but do not count toward a stop")
    topics: tuple[str, ...] = ()
    quotes: dict[str, str] = Field(default_factory=dict, description="The words behind each hazard and topic")
    words: tuple[str, ...] = ()
    advert: bool = False
    off_topic: bool = False
    wording: str | None = Field(None, description="Equal for copies of one text; None when too short to be a copy")
    origin: str | None = None

    @property
    def sure_hazards(self) -> tuple[HazardKind, ...]:
        return () if self.doubtful else self.hazards


class Complaint(Contract):
    topic: str
    count: int
    quotes: tuple[str, ...]
    question: Remark

    @property
    def in_the_listing(self) -> Remark:
        """What a listing can say to a buyer who fears this."""
        return remark(f"sentiment.say.{self.topic}")


class Hazard(Contract):
    kind: HazardKind
    authors: int
    quotes: tuple[str, ...]


class SetAside(Contract):
    repeats: int = 0
    copies: int = 0
    adverts: int = 0
    unread: int = 0
    off_topic: int = 0
    undated: int = 0


class PlatformShare(Contract):
    """The texts counted from one platform. `platform` is None where the file did not tell."""

    platform: Platform | None
    reviews: bool
    count: int
    negative_ratio: Ratio
    mean_rating: float | None = None


class Rivals(Contract):
    """What buyers say of other shops' listings. It is advice, and enters no ratio, verdict or crisis."""

    platforms: tuple[PlatformShare, ...]
    complaints: tuple[Complaint, ...]
    hazards: tuple[Hazard, ...]


class Sentiment(Contract):
    """The counts are of the texts counted, one an author. In `negative_ratio`, reviews weigh `review_weight`."""

    scope: Scope
    window_days: int | None
    newest_at: AwareDatetime | None = None
    note_count: int
    comment_count: int
    review_count: int = 0
    review_weight: Ratio = 0
    negative_count: int
    avg_likes: float | None = None
    negative_ratio: Ratio | None
    negative_ratio_interval: tuple[Ratio, Ratio] | None = None
    neutral_ratio: Ratio | None = None
    note_negative_ratio: Ratio | None = None
    comment_negative_ratio: Ratio | None = None
    top_keywords: tuple[str, ...] = ()
    top_complaints: tuple[Complaint, ...] = ()
    hazards: tuple[Hazard, ...] = ()
    platforms: tuple[PlatformShare, ...] = ()
    rivals: Rivals | None = None
    set_aside: SetAside = SetAside()
    loaded_searches: tuple[str, ...] = Field((), description="Search words that are themselves complaints")

    @property
    def counted(self) -> int:
        return self.note_count + self.comment_count + self.review_count


class SentimentFindings(Findings):
    sentiment: Sentiment | None = None
