"""What to fetch next: the searches that would fill a report's gaps, most useful first."""

from collections.abc import Iterator
from urllib.parse import quote

from xuanpin.infra.context import AppContext
from xuanpin.infra.settings import Settings
from xuanpin.products.service import get_product
from xuanpin.products.store import Product
from xuanpin.reports.service import get_report
from xuanpin_contracts.base import Market, remark
from xuanpin_contracts.report import Report
from xuanpin_contracts.search import Gap, Search, Site

LONGEST_SEARCH = 40
"""A longer name is a listing's title, which would find only that listing."""

_COUNTRY_DOMAINS: dict[Market, str] = {"TH": "co.th", "VN": "vn", "MY": "com.my", "SG": "sg", "PH": "ph"}
_SITES: dict[Site, tuple[Gap, str]] = {
    "shopee": ("rivals", "https://shopee.{domain}/search?keyword={words}"),
    "lazada": ("rivals", "https://www.lazada.{domain}/catalog/?q={words}"),
    "1688": ("suppliers", "https://s.1688.com/selloffer/offer_search.htm?charset=utf8&keywords={words}"),
    "trends": ("trend", "https://trends.google.com/trends/explore?date=today%205-y&geo={market}&q={words}"),
    "xiaohongshu": ("notes", "https://www.xiaohongshu.com/search_result?keyword={words}"),
}


def searches_for(ctx: AppContext, product_id: str) -> list[Search]:
    return _searches(get_product(ctx, product_id), get_report(ctx, product_id), ctx.settings)


def with_searches(report: Report, product: Product, settings: Settings) -> Report:
    """A report that waits for evidence carries the links, so that its files say where to look."""
    if report.verdict not in ("unknown", "quote", "check"):
        return report
    return report.model_copy(update={"searches": tuple(s for s in _searches(product, report, settings) if s.url)})


def _searches(product: Product, report: Report, settings: Settings) -> list[Search]:
    """Rivals come first, since no verdict is earned without them, and those of the best market before the rest."""
    sheet, chosen = product.candidate, product.model_words
    local = chosen.trend_terms | sheet.trend_terms
    name = sheet.name if len(sheet.name or "") <= LONGEST_SEARCH else None
    best = report.profit.market if report.profit else None
    allowed = (market for market in settings.markets if market not in report.blocked_markets)
    markets = sorted(allowed, key=lambda market: market != best)

    def on(site: Site, column: str, words: str | None, market: Market | None = None, by_model: bool = False) -> Search:
        finds, address = _SITES[site]
        domain = "com.ph" if (site, market) == ("lazada", "PH") else market and _COUNTRY_DOMAINS[market]
        return Search(
            product_id=report.product_id,
            finds=finds,
            source=site,
            market=market,
            site=remark(f"search.{site}", market=market),
            column=column,
            words=words,
            url=words and address.format(domain=domain, market=market, words=quote(words, safe="")),
            by_model=by_model,
        )

    def rivals() -> Iterator[Search]:
        surveyed = {each.market for each in report.competition if each.usable}
        for market in (market for market in markets if market not in surveyed):
            for site in ("shopee", "lazada"):
                yield on(site, f"keyword_{market.lower()}", local.get(market) or name, market)

    def trends() -> Iterator[Search]:
        judged = {trend.country for trend in report.trends if trend.direction != "unknown"}
        for market in (market for market in markets if market not in judged or market in chosen.trend_terms):
            # The name is no stand-in here: an index of Chinese searches in Thailand would mislead.
            yield on("trends", f"keyword_{market.lower()}", local.get(market), market, market in chosen.trend_terms)

    def notes() -> Iterator[Search]:
        for column, words in {"keyword": chosen.keyword, "group": chosen.kind}.items():
            if words:
                yield on("xiaohongshu", column, words, by_model=True)
        heard = report.sentiment
        if not chosen.keyword and (not heard or heard.scope == "group" or heard.counted < settings.min_authors):
            yield from (on("xiaohongshu", "keyword", words) for words in sheet.keywords or [sheet.group])

    suppliers = [] if report.cost or not markets else [on("1688", "name", name or sheet.group or chosen.kind)]
    if any(each.usable for each in report.competition):  # One market is enough for a verdict, which now awaits a quote.
        return [*suppliers, *rivals(), *trends(), *notes()]
    return [*rivals(), *suppliers, *trends(), *notes()]
