"""The searches whose downloads would fill a report's gaps."""

from typing import Literal
from urllib.parse import quote, urlencode

from xuanpin.infra.context import AppContext
from xuanpin.products.service import get_product
from xuanpin.reports.service import get_report
from xuanpin_contracts.base import Contract, Market


class Search(Contract):
    """`words` is None until the sheet's `column` gives them: a title in another language would find nothing."""

    product_id: str
    source: Literal["trends", "xiaohongshu"]
    market: Market | None = None
    column: str
    words: str | None
    url: str | None
    by_model: bool = False


def searches_for(ctx: AppContext, product_id: str) -> list[Search]:
    """Those that would fill a gap, and those whose words a model chose, for the seller to check."""
    product, report = get_product(ctx, product_id), get_report(ctx, product_id)
    sheet, chosen = product.candidate, product.model_words
    judged = {trend.country for trend in report.trends if trend.direction != "unknown"}
    searches = [
        _on_trends(
            product_id, market, (chosen.trend_terms | sheet.trend_terms).get(market), market in chosen.trend_terms
        )
        for market in ctx.settings.markets
        if market not in judged or market in chosen.trend_terms
    ]
    by_model = {"keyword": chosen.keyword, "group": chosen.kind}
    searches += [_on_xiaohongshu(product_id, column, words, True) for column, words in by_model.items() if words]
    heard = report.sentiment
    if not chosen.keyword and (not heard or heard.scope == "group" or heard.counted < ctx.settings.min_authors):
        searches += [_on_xiaohongshu(product_id, "keyword", words, False) for words in sheet.keywords or [sheet.group]]
    return searches


def _on_trends(product_id: str, market: Market, term: str | None, by_model: bool) -> Search:
    query = urlencode({"date": "today 5-y", "geo": market, "q": term}, quote_via=quote)
    url = term and f"https://trends.google.com/trends/explore?{query}"
    column = f"keyword_{market.lower()}"
    return Search(
        product_id=product_id, source="trends", market=market, column=column, words=term, url=url, by_model=by_model
    )


def _on_xiaohongshu(product_id: str, column: str, words: str | None, by_model: bool) -> Search:
    url = words and f"https://www.xiaohongshu.com/search_result?keyword={quote(words, safe='')}"
    return Search(product_id=product_id, source="xiaohongshu", column=column, words=words, url=url, by_model=by_model)
