"""`profit`, `what-if` and `cards`. They fetch nothing."""

from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.products import cells_of
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin.render.text import printable

if TYPE_CHECKING:
    from xuanpin.products.terms import TermsFile
    from xuanpin_contracts.profit import OwnRates
    from xuanpin_pipelines.profit.terms import Terms

cards = typer.Typer(
    no_args_is_help=True,
    help="List the rate cards, give your commission, or copy one. 查看或修改费率卡。",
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
        from xuanpin.render.money_sections import calculation

        terms, own_rates = _terms(term)
        result = calculate(
            terms,
            term.settings,
            own_rates,
            card=card,
            price=price,
            cost=cost,
            weight=weight,
            negative_ratio=negative_ratio,
            baseline_ratio=baseline_ratio,
        )
        if as_json:
            term.json(result.profit)
        else:
            term.show(*calculation(result.profit, term.settings.target_margin, term.words))
        for warning in result.warnings:
            term.warn(warning)


@app.command("what-if", epilog="Example:  xuanpin what-if CUP-1 price_th=359 ad_rate=15%")
def what_if(
    product_id: ProductId,
    changes: Annotated[list[str], typer.Argument(metavar="COLUMN=VALUE...", help="As in edit. 写法同 edit。")],
    as_json: AsJson = False,
) -> None:
    """See each market's profit with other figures. Stores nothing. 试算，不保存。"""
    with terminal() as term:
        from xuanpin.render.answers import answers
        from xuanpin.render.money_sections import comparison
        from xuanpin.render.page import Facts
        from xuanpin.reports.supposing import try_figures

        standing, tried = try_figures(term.ctx, product_id, cells_of(changes))
        if as_json:
            print_one(term, tried, as_json)
        else:
            term.show(Facts(answers(tried, term.words)), comparison(standing, tried, term.words))
            term.tell("cli.not_kept")


@cards.command("commission", epilog="Example:  xuanpin cards commission tiktok-th 12%")
def give_commission(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A rate card. 费率卡。")],
    rate: Annotated[str, typer.Argument(metavar="RATE", help='With its tax; "" goes back. 含税佣金率，"" 即恢复。')],
) -> None:
    """Give the commission that you really pay. 填写你实际的佣金率。"""
    with terminal() as term:
        from xuanpin.products.commissions import set_commission

        own = set_commission(term.ctx, name, rate)
        term.say("cli.commission_cleared" if own is None else "cli.commission_set", card=name.lower(), rate=own)


@cards.command("list", epilog="Example:  xuanpin cards list")
def list_cards(as_json: AsJson = False) -> None:
    """Show the rate cards, exchange rates and gate rules in force. 列出费率卡、汇率和准入规则。"""
    with terminal() as term:
        from xuanpin.products.terms import list_terms

        terms, own_rates = _terms(term)
        files = list_terms(terms, term.settings, own_rates)
        if as_json:
            term.json({"items": files})
        else:
            _print_files(term, files)


@cards.command("copy", epilog="Example:  xuanpin cards copy shopee-th")
def copy_card(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A card, exchange-rates, gates or goods. 要复制的名称。")],
) -> None:
    """Copy a bundled file into your home, to edit. 复制一份内置文件来修改。"""
    with terminal() as term:
        from xuanpin.products.terms import copy_terms

        path = copy_terms(term.settings.home, name)
        term.out.print(printable(str(path)), soft_wrap=True)
        term.tell("cli.card_copied")


def _terms(term: Terminal) -> "tuple[Terms, list[OwnRates]]":
    """With the fetched exchange rates and the seller's commissions, if there is a database. None is made for this."""
    from xuanpin_pipelines.profit.terms import load_terms

    if not term.settings.has_database:
        return load_terms(term.settings.home), []
    from xuanpin.products.commissions import read_commissions

    return term.ctx.terms(), read_commissions(term.ctx)


def _print_files(term: Terminal, files: list["TermsFile"]) -> None:
    from xuanpin.render.page import Column, Table

    words, heads = term.words, ("name", "market", "commission", "basis", "as_of", "file")
    rows = [
        [
            file.name,
            words.show(file.market, "market"),
            words.show(file.commission if file.own_commission is None else file.own_commission, "pct"),
            words.show(file.basis, "basis"),
            words("cards.old", as_of=file.as_of) if file.old else str(file.as_of),
            str(file.path or words("cards.bundled")),
        ]
        for file in files
    ]
    term.show(Table([Column(words(f"cards.{head}")) for head in heads], rows))
