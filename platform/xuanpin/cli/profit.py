"""`profit` and `cards`. They fetch nothing, and make no database."""

from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, plain, terminal

if TYPE_CHECKING:
    from xuanpin.products.terms import TermsFile
    from xuanpin_pipelines.profit.terms import Terms

cards = typer.Typer(
    no_args_is_help=True,
    help="List the rate cards, or copy one to edit. 查看或复制费率卡。",
    epilog="Example:  xuanpin cards copy shopee-th",
)
app.add_typer(cards, name="cards")


@app.command(epilog='Example:  xuanpin profit --card shopee-th --price "499 THB" --cost 22 --weight 350g')
def profit(
    card: Annotated[str, typer.Option(metavar="NAME|FILE", help="A rate card, such as shopee-th. 费率卡。")],
    price: Annotated[str, typer.Option(metavar="MONEY", help="Your price, before the buyer's import tax. 售价。")],
    cost: Annotated[str | None, typer.Option(metavar="MONEY", help="The quote; a bare number is CNY. 采购价。")] = None,
    weight: Annotated[str | None, typer.Option(metavar="350g", help="The packed weight. 含包装重量。")] = None,
    negative_ratio: Annotated[
        str | None, typer.Option(metavar="RATIO", help="The negative share of notes, as 0.28 or 28%. 负面占比。")
    ] = None,
    baseline_ratio: Annotated[
        str | None, typer.Option(metavar="RATIO", help="That share before a crisis. 危机前的负面占比。")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Work out what one order earns. 算一单的利润。"""
    with terminal() as term:
        from xuanpin.products.terms import calculate
        from xuanpin.render.terminal import print_profit

        result = calculate(
            _terms(term),
            term.settings,
            _today(term),
            card=card,
            price=price,
            cost=cost,
            weight=weight,
            negative_ratio=negative_ratio,
            baseline_ratio=baseline_ratio,
        )
        if as_json:
            term.json(result.profit.model_dump_json().encode())
        else:
            print_profit(term.out, result.profit, term.settings.target_margin, term.words)
        for warning in result.warnings:
            term.warn(term.words(warning))


@cards.command("list", epilog="Example:  xuanpin cards list")
def list_cards(as_json: AsJson = False) -> None:
    """Show the rate cards, exchange rates and gate rules in force. 列出费率卡、汇率和准入规则。"""
    with terminal() as term:
        from pydantic_core import to_json

        from xuanpin.products.terms import list_terms

        files = list_terms(_terms(term), term.settings.home, term.settings, _today(term))
        if as_json:
            term.json(to_json({"items": files}))
        else:
            _print_files(term, files)


@cards.command("copy", epilog="Example:  xuanpin cards copy shopee-th")
def copy_card(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A card, exchange-rates or gates. 要复制的名称。")],
) -> None:
    """Copy a bundled file into your home, to edit. 复制一份内置文件来修改。"""
    with terminal() as term:
        from xuanpin.products.terms import copy_terms

        path = copy_terms(term.settings.home, name)
        term.out.print(plain(str(path)), soft_wrap=True)
        term.tell("cli.card_copied")


def _terms(term: Terminal) -> "Terms":
    """With the exchange rates that reports use, if there is a database to hold fetched ones."""
    from xuanpin_pipelines.profit.terms import load_terms

    settings = term.settings
    stored = settings.database_url or any(settings.home.glob("*.db"))
    return term.ctx.terms() if stored else load_terms(settings.home)


def _today(term: Terminal) -> date:
    return datetime.now(ZoneInfo(term.settings.timezone)).date()


def _print_files(term: Terminal, files: list["TermsFile"]) -> None:
    from rich.table import Column, Table

    words = term.words
    heads = (Column(words(f"cards.{head}"), overflow="fold") for head in ("name", "market", "basis", "as_of", "file"))
    table = Table(*heads, box=None, pad_edge=False)
    for file in files:
        table.add_row(
            plain(file.name),
            words.show(file.market, "market"),
            words.show(file.basis, "basis"),
            words("cards.old", as_of=file.as_of) if file.old else str(file.as_of),
            plain(str(file.path)) if file.path else words("cards.bundled"),
        )
    term.out.print(table)
