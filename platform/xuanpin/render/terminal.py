"""Reports, rankings and single calculations on the terminal. Nothing here is ever read as Rich's markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.measure import Measurement
from rich.table import Table as Grid
from rich.text import Text

from xuanpin.locales.words import UNKNOWN, Words
from xuanpin.render.charts import text_sparkline
from xuanpin.render.layout import report_page
from xuanpin.render.page import (
    Block,
    Bullets,
    Cell,
    Chart,
    Conversation,
    Fact,
    Facts,
    Paragraph,
    PriceChart,
    Quotes,
    Table,
    Tag,
    Tone,
    Voice,
)
from xuanpin.render.ranking import Line, shortlist
from xuanpin.render.text import plain
from xuanpin_contracts.report import RankingRow, Report

SHORT_NAME = 15
STYLES: dict[Tone, str] = {"good": "green", "info": "cyan", "warn": "yellow", "bad": "red", "quiet": "dim"}
# What a line may not be broken inside: a word in letters or one Chinese character, with the marks that cling to it.
_UNBROKEN = re.compile(r"[（“]*(?:[^\s（“\u2e80-\uffef]+|\S)[，。；：、）”？！]*\s*")


class Prose:
    """Text that wraps between Chinese characters too. Rich breaks only at spaces, and leaves half-empty lines."""

    def __init__(self, console: Console, text: Cell, style: str = "", *, one_line: bool = False) -> None:
        self.text = _writable(console, plain(str(text)))
        self.style = STYLES[text.tone] if isinstance(text, Tag) else style
        self.one_line = one_line

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, cell_len(self.text))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = max(options.max_width, 2)
        if self.one_line and cell_len(self.text) > width:
            yield Text(set_cell_size(self.text, width - 2).rstrip() + "..", self.style)
        else:
            yield Text("\n".join(self._lines(width)), self.style)

    def _lines(self, width: int) -> Iterator[str]:
        line = ""
        for piece in (part for word in _UNBROKEN.findall(self.text) for part in chop_cells(word, width)):
            if cell_len((line + piece).rstrip()) > width:
                yield line.rstrip()
                line = ""
            line += piece
        yield line.rstrip()


def _writable(console: Console, text: str) -> str:
    """A GBK console has no emoji and no Thai, and writing one would end the command."""
    return text.encode(console.encoding, "replace").decode(console.encoding)


def print_report(console: Console, report: Report, words: Words) -> None:
    page = report_page(report, words)
    console.print(Prose(console, page.heading, "bold red" if report.reassessment else "bold", one_line=True))
    console.print(_facts(console, page.answers))
    console.print()
    console.print(Prose(console, " · ".join(f"{fact.label} {fact.value}" for fact in (page.score, *page.ratings))))
    console.print(Prose(console, page.byline, "dim"))
    for section in page.sections:
        console.print()
        console.print(Prose(console, f"[{section.title}]", "bold"))
        for i, block in enumerate(section.blocks):
            captioned = i == 1 and isinstance(section.blocks[0], Paragraph)
            if i and isinstance(block, Table | Quotes | Chart) and not captioned:
                console.print()
            console.print(_block(console, block))


def print_blocks(console: Console, blocks: Iterable[Block]) -> None:
    for i, block in enumerate(blocks):
        console.print(Group(Text(), _block(console, block)) if i else _block(console, block))


def print_ranking(console: Console, rows: Sequence[RankingRow], words: Words, limit: int = 200) -> None:
    """Two lines a product, so that it fits 80 columns."""
    ranking = shortlist(rows, words, limit)
    if not rows:
        console.print(Prose(console, words("ranking.empty")))
        return
    head = [words(f"ranking.head.{name}").split("/") for name in ("rank", "product", "verdict", "market", "money")]
    body = [_ranking_cells(line) for line in ranking.lines]
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), expand=True)
    for i, titles in enumerate(head):
        header = Group(*(Prose(console, title) for title in titles))
        if i == 1:
            grid.add_column(header, ratio=1)
        else:
            grid.add_column(header, no_wrap=True, justify="right" if i in (0, 4) else "left")
    for row in body:
        grid.add_row(*(Group(*_stacked(console, *cell)) for cell in row))
    console.print(grid)
    console.print()
    console.print(Prose(console, " · ".join(f"{tag} {count}" for tag, count in ranking.counts)))
    for note in (words("ranking.note.stars"), *ranking.notes):
        console.print(Prose(console, note, "dim"))


def _ranking_cells(line: Line) -> list[tuple[Cell, str]]:
    # Digits, since ★ takes two cells on a Chinese console and one elsewhere, and would bend the columns.
    stars = "/".join(str(count or "-") for _, count in line.row.stars)
    figures = [f"{line.score} {stars}" if line.row.score else "", line.market, line.price, line.max_cost, line.margin]
    rating, market, price, max_cost, margin = (figure.replace(UNKNOWN, "-") for figure in figures)
    return [
        (str(line.rank), ""),
        (line.row.name, line.caption),
        (line.verdict, rating),
        (market, price),
        (max_cost, margin),
    ]


def _stacked(console: Console, top: Cell, bottom: str) -> tuple[Prose, Prose]:
    return Prose(console, top, one_line=True), Prose(console, bottom, "dim", one_line=True)


def _block(console: Console, block: Block) -> RenderableType:
    match block:
        case Facts(facts):
            return _facts(console, facts)
        case Bullets(items, title):
            bullets = _hanging(console, "-", items)
            return Group(Prose(console, title), bullets) if title else bullets
        case Paragraph(text, aside):
            return Prose(console, text, "dim" if aside else "")
        case Table():
            return _table(console, block)
        case Quotes(voices) | Conversation(voices):
            return Group(*(_voice(console, voice) for voice in voices))
        case PriceChart(marks=marks):
            return Prose(console, " · ".join(mark.label for mark in marks), "cyan")
        case Chart(title, trend):
            return Prose(console, f"{title} {text_sparkline(trend)}", "cyan")


def _facts(console: Console, facts: Sequence[Fact]) -> Grid:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column()
    for fact in facts:
        value = Tag(f"{fact.tag} — {fact.value}", fact.tag.tone) if fact.tag else fact.value
        grid.add_row(Prose(console, fact.label, "dim"), Prose(console, value))
    return grid


def _hanging(console: Console, mark: str, items: Sequence[str]) -> Grid:
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    for item in items:
        grid.add_row(Text(mark), Prose(console, item))
    return grid


def _table(console: Console, table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for i, column in enumerate(table.columns):
        # A title may wrap, but never a number, nor a short name that starts its row.
        longest = max(cell_len(str(row[i])) for row in table.rows)
        widest = longest if column.numeric or (i == 0 and longest <= SHORT_NAME) else None
        grid.add_column(Prose(console, column.title), justify="right" if column.numeric else "left", min_width=widest)
    for row in table.rows:
        grid.add_row(*(Prose(console, cell) for cell in row))
    return grid


def _voice(console: Console, voice: Voice) -> Group:
    title = Prose(console, f"{voice.title} · {voice.detail}", STYLES[voice.tone] if voice.tone != "quiet" else "")
    footer = [Prose(console, voice.footer, "dim")] if voice.footer else []
    return Group(title, _hanging(console, " >", voice.lines), *footer)
