"""What an assistant may ask. Each docstring is its tool's description."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from xuanpin.infra.context import AppContext
from xuanpin.plans.requests import PlanRequest
from xuanpin.plans.service import draft_plan
from xuanpin.render.json import report_json, worded_json
from xuanpin.reports.browse import RankedRow, RankingSearch, search_ranking
from xuanpin.reports.edits import edit_product
from xuanpin.reports.results import read_results
from xuanpin.reports.service import get_report
from xuanpin.reports.supposing import try_figures
from xuanpin_contracts.base import Contract
from xuanpin_contracts.report import Report, Verdict
from xuanpin_pipelines.files.values.amounts import all_as_typed

Cells = Annotated[
    dict[str, Annotated[str, Field(max_length=2000)] | float],
    Field(max_length=100, description='Cells of the candidates sheet, such as {"cost": "12.5", "price_th": "399"}'),
]


class _Ranking(Contract):
    items: list[RankedRow]
    page: int
    pages: int


@dataclass(frozen=True)
class Tools:
    ctx: AppContext

    def ranking(
        self, search: str = "", verdict: Literal[Verdict, ""] = "", page: Annotated[int, Field(ge=1)] = 1
    ) -> str:
        """The seller's products, best first. `search` is words that the name, id or brand must all hold."""
        found = search_ranking(self.ctx, RankingSearch(text=search, verdict=verdict), page).page
        rows = [RankedRow(rank=rank, **dict(row) | {"sparkline": ()}) for rank, row in found.items]
        return self._worded(_Ranking(items=rows, page=found.number, pages=found.pages))

    def report(self, product_id: str, version: int | None = None) -> str:
        """A product's report: its verdict with the reasons, the money in each market, and what is still missing."""
        return self._report(get_report(self.ctx, product_id, version))

    def what_if(self, product_id: str, figures: Cells) -> str:
        """The report that other figures would give, with its `changes`. Nothing is stored."""
        return self._report(try_figures(self.ctx, product_id, all_as_typed(figures))[1])

    def results(self, product_id: str | None = None) -> str:
        """What the seller's own orders and statements show, and whether to reorder, reprice, quit or wait."""
        return self._worded(read_results(self.ctx, product_id))

    def plan(self, request: PlanRequest) -> str:
        """What to buy, how many and from whom, for the most expected profit within a budget. Nothing is stored."""
        return self._worded(draft_plan(self.ctx, request))

    def edit(self, product_id: str, figures: Cells) -> str:
        """Stores the seller's figures for a product, and gives the new report. An empty cell clears its figure."""
        return self._report(edit_product(self.ctx, product_id, all_as_typed(figures)))

    def _report(self, report: Report) -> str:
        """Hundreds of trend points would fill an assistant's context, and the findings beside them say it all."""
        trends = tuple(trend.model_copy(update={"points": ()}) for trend in report.trends)
        settings = self.ctx.settings
        return report_json(report.model_copy(update={"trends": trends}), settings.lang, settings.timezone).decode()

    def _worded(self, answer: Contract) -> str:
        return worded_json(answer, self.ctx.settings.lang, self.ctx.settings.timezone).decode()
