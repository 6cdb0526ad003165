"""Builders for tests of the purchase plan."""

from decimal import Decimal

from xuanpin_contracts.base import remark
from xuanpin_contracts.money import Money
from xuanpin_contracts.plan import Deal, Prospect, Wishes
from xuanpin_contracts.report import RankingRow, Stars


def yuan(amount):
    return Money(amount=Decimal(str(amount)), currency="CNY")


def deal(price, least=1, supplier=None, **terms):
    return Deal(supplier=supplier, cost=yuan(price), yuan=yuan(price).amount, least=least, **terms)


def row(name, *deals, verdict="test", outdated=False, **figures):
    """An order earns 40 before its goods, which cost 10. A unit takes 5 more in cash, and risks nothing beyond that."""
    usual = {"card": "shopee-th", "units": 50, "demand": (40, 80, 160), "earns": 40, "outlay": 5, "shipping": 0}
    deals = sorted(deals or [deal(10)], key=lambda each: each.yuan)
    return RankingRow(
        product_id=name,
        name=name,
        version=1,
        verdict=verdict,
        score=None,
        stars=Stars(),
        outdated=outdated,
        reason=remark("reason.no_price"),
        prospect=Prospect(deals=deals, **usual | {"max_cost": 30} | figures),
    )


def wishes(budget, max_share=1, max_loss=None, **others):
    return Wishes(budget=yuan(budget), max_share=max_share, max_loss=yuan(max_loss or budget), **others)
