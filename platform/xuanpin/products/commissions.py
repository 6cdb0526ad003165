"""The commission that the seller really pays on a card, and the terms and calculator with it in force."""

from sqlalchemy import Connection, delete, insert, select

from xuanpin.infra.context import AppContext
from xuanpin.infra.database import take_turns
from xuanpin.products import history
from xuanpin.products import store as products
from xuanpin.products.tables import commissions
from xuanpin.products.terms import Calculation, TermsFile, calculate, list_terms
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.profit import OwnRates
from xuanpin_pipelines.files.values.amounts import parse_ratio

HIGHEST = 0.6

_ALL = select(commissions).order_by(commissions.c.card)


def own_commissions(connection: Connection) -> list[OwnRates]:
    return [OwnRates(card=card, commission=rate) for card, rate in connection.execute(_ALL)]


def read_commissions(ctx: AppContext) -> list[OwnRates]:
    with ctx.database.read() as connection:
        return own_commissions(connection)


def set_commission(ctx: AppContext, card: str, typed: str) -> float | None:
    """As `12%` or `0.12`; a blank goes back to the card's own. Every product is then outdated."""
    name = ctx.terms().card_named(card)
    rate = parse_ratio(typed) if typed.strip() else None
    if rate is not None and rate > HIGHEST:
        raise BadInput("error.unlikely_commission", rate=rate)
    with ctx.database.write() as connection:
        take_turns(connection, "evidence")
        history.record(connection, "commission", put_commission(connection, name, rate), about=name)
    return rate


def commission_of(connection: Connection, card: str) -> float | None:
    return connection.scalars(select(commissions.c.rate).where(commissions.c.card == card)).first()


def put_commission(connection: Connection, card: str, rate: float | None) -> list[history.Change]:
    if (before := commission_of(connection, card)) == rate:
        return []
    connection.execute(delete(commissions).where(commissions.c.card == card))
    if rate is not None:
        connection.execute(insert(commissions), {"card": card, "rate": rate})
    products.mark_outdated(connection, products.EVERY)
    return [history.Change("commission", card, {"rate": before}, {"rate": rate})]


def terms_in_force(ctx: AppContext) -> list[TermsFile]:
    return list_terms(ctx.terms(), ctx.settings, read_commissions(ctx))


def calculate_on_card(ctx: AppContext, card: str, price: str, **figures: str | None) -> Calculation:
    """For a request, which may name a card but never a file."""
    terms = ctx.terms()
    return calculate(terms, ctx.settings, read_commissions(ctx), card=terms.card_named(card), price=price, **figures)
