"""Reports and rankings as Markdown, in GitHub's flavour."""

import re
from collections.abc import Iterable, Sequence

from xuanpin.locales.words import Words
from xuanpin.render.charts import text_sparkline
from xuanpin.render.layout import report_page
from xuanpin.render.money_sections import columns
from xuanpin.render.page import (
    Block,
    Bullets,
    Cell,
    Chart,
    Column,
    Conversation,
    Fact,
    Facts,
    Paragraph,
    PriceChart,
    Quotes,
    Table,
    Voice,
    stars,
    table,
)
from xuanpin.render.ranking import shortlist
from xuanpin.render.text import plain, shorten
from xuanpin_contracts.base import Language
from xuanpin_contracts.report import RankingRow, Report

NAME_LENGTH = 60
_MARKUP = re.compile(
    r"""[\\`*\[\]|#$]
    | (?<![^\W_])_ | _(?![^\W_])      # an underscore inside a word is no markup
    | (?<!\ )~ | ~(?!\ )              # nor a tilde between spaces
    | ^[-+](?=[ -]|$) | (?<=\d)[.)](?=\ )  # what would open a list
    | :(?=//) | (?<=www)\.            # what would make a link of a bare address
    """,
    re.VERBOSE,
)


def escape(text: Cell) -> str:
    # Entities, because not every Markdown reader honours a backslash before an angle bracket.
    marked = _MARKUP.sub(r"\\\g<0>", re.sub(r"&(?=#?\w+;)", "&amp;", plain(str(text))))
    return marked.replace("<", "&lt;").replace(">", "&gt;")


def report_markdown(report: Report, language: Language, timezone: str) -> str:
    words = Words(language, timezone)
    page = report_page(report, words)
    ratings = [page.score, *page.ratings]
    parts = [
        f"# {escape(page.heading)}",
        _facts(page.answers, words),
        _table(Table([Column(fact.label) for fact in ratings], [[fact.value for fact in ratings]])),
        escape(page.byline),
    ]
    for section in page.sections:
        parts += [f"## {escape(section.title)}", *(_block(block, words) for block in section.blocks)]
    return "\n\n".join(parts) + "\n"


def ranking_markdown(rows: Sequence[RankingRow], language: Language, timezone: str) -> str:
    words = Words(language, timezone)
    heading, ranking = f"# {words('ranking.title')}", shortlist(rows, words)
    if not rows:
        return f"{heading}\n\n{words('ranking.empty')}\n"
    head = [
        *columns(words, "rank product verdict", "score", "stars_trend stars_sentiment stars_profit best_market"),
        *columns(words, "", "shelf_price margin max_cost", "reason"),
    ]
    body: list[list[Cell]] = [
        [
            str(line.rank),
            f"{shorten(line.row.name, NAME_LENGTH)} ({line.caption})",
            line.verdict,
            line.score,
            *(stars(count) for _, count in line.row.stars),
            *(line.market, line.price, line.margin, line.max_cost, line.reason),
        ]
        for line in ranking.lines
    ]
    counts = " · ".join(f"{tag} {count}" for tag, count in ranking.counts)
    notes = _list(escape(note) for note in ranking.notes)
    return "\n\n".join(filter(None, [heading, counts, notes, _table(table(head, body))])) + "\n"


def _block(block: Block, words: Words) -> str:
    match block:
        case Facts(facts):
            return _facts(facts, words)
        case Bullets(items, title):
            return (f"**{escape(title)}**\n\n" if title else "") + _list(escape(item) for item in items)
        case Paragraph(text):
            return escape(text)
        case Table():
            return _table(block)
        case Quotes(voices) | Conversation(voices):
            return "\n\n".join(_voice(voice) for voice in voices)
        case PriceChart(marks=marks):
            return _list(escape(mark.label) for mark in marks)
        case Chart(title, trend):
            return f"### {escape(title)}\n\n{text_sparkline(trend)}"


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _facts(facts: Sequence[Fact], words: Words) -> str:
    return _list(
        words(
            "cell.labelled",
            label=f"**{escape(fact.label)}**",
            value=(f"**{escape(fact.tag)}** — " if fact.tag else "") + escape(fact.value),
        )
        for fact in facts
    )


def _table(grid: Table) -> str:
    head = [escape(column.title) for column in grid.columns]
    rule = ["--:" if column.numeric else "---" for column in grid.columns]
    body = ([escape(cell) for cell in row] for row in grid.rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *body))


def _voice(voice: Voice) -> str:
    said = "\n>\n".join(f"> {escape(line)}" for line in voice.lines)
    return "\n\n".join(
        filter(None, [f"### {escape(voice.title)} · {escape(voice.detail)}", said, escape(voice.footer)])
    )
