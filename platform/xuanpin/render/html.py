"""Self-contained HTML pages: no script and no outside request. Served pages build on the same environment."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render import charts
from xuanpin.render.layout import report_page
from xuanpin.render.names import safe_name
from xuanpin.render.page import Tag, stars
from xuanpin.render.ranking import ranking_lines, ranking_notes, shortlist
from xuanpin.render.text import printable
from xuanpin_contracts.base import Language
from xuanpin_contracts.report import RankingRow, Report


@cache
def stylesheet() -> str:
    return (files(__package__) / "templates" / "style.css").read_text(encoding="utf-8")


@cache
def environment() -> Environment:
    """Escapes everything. To add templates, take an `overlay` of it with a wider loader."""
    env = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_codes,
    )
    helpers = (report_page, ranking_lines, ranking_notes, stars, safe_name, stylesheet)
    env.globals |= {helper.__name__: helper for helper in helpers} | {"charts": charts, "UNKNOWN": UNKNOWN}
    env.filters["kind"] = lambda block: type(block).__name__
    env.tests["tag"] = lambda cell: isinstance(cell, Tag)
    return env


def _without_control_codes(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def report_html(report: Report, language: Language, timezone: str) -> str:
    return environment().get_template("report.html").render(report=report, words=Words(language, timezone))


def ranking_html(rows: Sequence[RankingRow], reports: Sequence[Report], language: Language, timezone: str) -> str:
    """The head of the ranking, and then `reports` in full."""
    words = Words(language, timezone)
    links = {report.product_id: f"#p-{safe_name(report.product_id)}" for report in reports}
    page = environment().get_template("ranking.html")
    return page.render(ranking=shortlist(rows, words), products=len(rows), reports=reports, link=links.get, words=words)
