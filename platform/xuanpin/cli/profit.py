"""`profit`, `what-if` and `cards`. They fetch nothing."""

from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, ProductId, app
from xuanpin.cli.help import Commands
from xuanpin.cli.products import cells_of
from xuanpin.cli.report import print_one
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin.render.text import printable

if TYPE_CHECKING:
    from xuanpin.products.terms import TermsFile
    from xuanpin_contracts.profit import OwnRates
    from xuanpin_pipelines.profit.terms import Terms

cards = Commands()
app.add_typer(cards, name="cards")


@app.command()
def profit(
    card: Annotated[str, typer.Option(metavar="NAME|FILE")],
    price: Annotated[str, typer.Option(metavar="MONEY")],
    cost: Annotated[str | None, typer.Option(metavar="MONEY")] = None,
    weight: Annotated[str | None, typer.Option(metavar="350g")] = None,
    negative_ratio: Annotated[str | None, typer.Option(metavar="RATIO")] = None,
    baseline_ratio: Annotated[str | None, typer.Option(metavar="RATIO")] = None,
    as_json: AsJson = False,
) -> None:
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


@app.command("what-if")
def what_if(
    product_id: ProductId,
    changes: Annotated[list[str], typer.Argument(metavar="COLUMN=VALUE...")],
    as_json: AsJson = False,
) -> None:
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


@cards.command("commission")
def give_commission(
    name: Annotated[str, typer.Argument(metavar="NAME")], rate: Annotated[str, typer.Argument(metavar="RATE")]
) -> None:
    with terminal() as term:
        from xuanpin.products.commissions import set_commission

        own = set_commission(term.ctx, name, rate)
        term.say("cli.commission_cleared" if own is None else "cli.commission_set", card=name.lower(), rate=own)


@cards.command("list")
def list_cards(as_json: AsJson = False) -> None:
    with terminal() as term:
        from xuanpin.products.terms import list_terms

        terms, own_rates = _terms(term)
        files = list_terms(terms, term.settings, own_rates)
        if as_json:
            term.json({"items": files})
        else:
            _print_files(term, files)


@cards.command("copy")
def copy_card(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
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
