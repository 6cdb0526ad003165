"""The commission that the seller really pays on a card, where that is not the card's own figure."""

from sqlalchemy import Column, Connection, Float, Table, delete, insert, select

from xuanpin.infra.columns import Name, metadata
from xuanpin.products import store as products
from xuanpin.products.tables import products as product_rows
from xuanpin_contracts.profit import OwnRates

commissions = Table(
    "xp_commissions", metadata, Column("card", Name, primary_key=True), Column("rate", Float, nullable=False)
)
_ALL = select(commissions).order_by(commissions.c.card)


def own_commissions(connection: Connection) -> list[OwnRates]:
    return [OwnRates(card=card, commission=rate) for card, rate in connection.execute(_ALL)]


def put_commission(connection: Connection, card: str, rate: float | None) -> None:
    """None goes back to the card's own."""
    connection.execute(delete(commissions).where(commissions.c.card == card))
    if rate is not None:
        connection.execute(insert(commissions), {"card": card, "rate": rate})
    products.mark_outdated(connection, select(product_rows.c.id))
