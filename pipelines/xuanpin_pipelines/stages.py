"""One product's run: what it is given, and the five stages that the crew's agents perform."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.decision import ProfitFindings
from xuanpin_contracts.demand import ListingFindings, TrendFindings
from xuanpin_contracts.evidence import Listing, Offer, RegionInterest, Sourced, TrendSeries
from xuanpin_contracts.product import Candidate, Quote
from xuanpin_contracts.profit import OwnRates, Profit
from xuanpin_contracts.report import Report, VerdictPolicy
from xuanpin_contracts.results import Sales
from xuanpin_contracts.sentiment import LabelledNote, SentimentFindings, SentimentPolicy
from xuanpin_pipelines.plan.prospects import with_supply
from xuanpin_pipelines.plan.suppliers import Supply
from xuanpin_pipelines.profit.markets import assess_profit, markets_of, price_proposal
from xuanpin_pipelines.profit.terms import Terms
from xuanpin_pipelines.report.build import build_report
from xuanpin_pipelines.results.assess import Setting, assess_results
from xuanpin_pipelines.results.rates import learned_rates
from xuanpin_pipelines.scrape.listing import assess_listing
from xuanpin_pipelines.sentiment.summary import assess_sentiment
from xuanpin_pipelines.trends.markets import assess_trends


@dataclass(frozen=True)
class Evidence:
    """A snapshot of all that is known of one product, oldest first."""

    listings: Sequence[Sourced[Listing]] = ()
    trends: Sequence[Sourced[TrendSeries]] = ()
    regions: Sequence[Sourced[RegionInterest]] = ()
    offers: Sequence[Sourced[Offer]] = ()
    notes: Sequence[LabelledNote] = ()
    group_notes: Sequence[LabelledNote] = ()
    """Those about its kind, which speak for it while it has none of its own; and rivals' reviews."""
    own_rates: Sequence[OwnRates] = ()
    quotes: Sequence[Sourced[Quote]] = ()
    sales: Sales = field(default_factory=Sales)


@dataclass(frozen=True)
class Stages:
    product: Candidate
    evidence: Evidence
    terms: Terms
    verdict_policy: VerdictPolicy
    sentiment_policy: SentimentPolicy
    now: datetime
    """In the shop's time zone, which says what day it is."""
    adjustment: Adjustment | None = None
    supply: Supply = field(default_factory=Supply)
    """`product` carries the best of these deals as its own cost."""

    def without_a_crew(self) -> Report:
        """The same report, for a stop or a comparison, which must not wait for CrewAI."""
        scraped = self.scrape()
        trends, heard = self.trends(scraped), self.sentiment(scraped)
        return self.report(scraped, trends, heard, self.profit(scraped, trends, heard))

    def price(
        self, card: str, *, negative_ratio: float | None, baseline_ratio: float | None, discount: float = 0
    ) -> Profit | None:
        """One card at a given negative share, with `discount` off the price that sells."""
        return price_proposal(
            self.product,
            self.scrape().listing,
            self.evidence.offers,
            terms=self.terms,
            policy=self.verdict_policy,
            today=self.now.date(),
            card=card,
            negative_ratio=negative_ratio,
            baseline_ratio=baseline_ratio,
            discount=discount,
            own_rates=self._own_rates,
        )

    @property
    def _own_rates(self) -> Sequence[OwnRates]:
        return (*self.evidence.own_rates, *learned_rates(self.evidence.sales, self.terms.cards, self.verdict_policy))

    def _before_any_sale(self, card: str) -> Profit | None:
        unsold = replace(self, evidence=replace(self.evidence, sales=Sales()))
        return unsold.price(card, negative_ratio=None, baseline_ratio=None)

    def scrape(self) -> ListingFindings:
        return assess_listing(self.evidence.listings)

    def trends(self, scraped: ListingFindings) -> TrendFindings:
        markets = markets_of(self.product, self.verdict_policy)
        return assess_trends(self.evidence.trends, self.evidence.regions, self.product, markets)

    def sentiment(self, scraped: ListingFindings) -> SentimentFindings:
        return assess_sentiment(self.evidence.notes, self.evidence.group_notes, self.sentiment_policy)

    def profit(self, scraped: ListingFindings, trends: TrendFindings, heard: SentimentFindings) -> ProfitFindings:
        return assess_profit(
            self.product,
            scraped.listing,
            heard.sentiment,
            self.evidence.offers,
            terms=self.terms,
            policy=self.verdict_policy,
            today=self.now.date(),
            trends=trends.trends,
            adjustment=self.adjustment,
            own_rates=self._own_rates,
        )

    def report(
        self, scraped: ListingFindings, trends: TrendFindings, heard: SentimentFindings, profit: ProfitFindings
    ) -> Report:
        setting = Setting(
            self.product,
            profit,
            self._before_any_sale,
            self.adjustment,
            self.terms.rates,
            self.verdict_policy,
            self.now,
            self.supply.deals,
        )
        report = build_report(
            self.product,
            scraped,
            trends,
            heard,
            profit,
            policy=self.verdict_policy,
            now=self.now.astimezone(UTC),
            adjustment=self.adjustment,
            results=assess_results(self.evidence.sales, setting),
        )
        return with_supply(report, self.product, self.supply, self.terms)
