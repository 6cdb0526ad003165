"""A purchase plan over many candidates, from their stored reports."""

from random import Random

from in_process import cost_of
from stock import give, give_rivals
from xuanpin.infra.context import AppContext
from xuanpin.plans.requests import PlanRequest
from xuanpin.plans.service import draft_plan
from xuanpin.reports.saving import save
from xuanpin.reports.update import take_snapshot
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Candidate, Quote, Tier
from xuanpin_pipelines.plan import planner

BUDGETS = (4_000, 50_000, 1_000_000)


def _yuan(amount):
    return Money(amount=f"{amount:.2f}", currency="CNY")


def stock_shop(home, count):
    """Products with twelve rivals and three suppliers of three tiers each."""
    shop, chance = AppContext.open(home), Random(0)
    costs = {f"P{number}": chance.uniform(5, 30) for number in range(count)}
    sheet = (Candidate(product_id=name, weight_g=chance.randint(50, 500), goods=("general",)) for name in costs)
    give(shop, "candidates", sheet, "sheet")
    quotes = (
        Quote(
            product=name,
            supplier=supplier,
            cost=_yuan(price := cost * chance.uniform(0.9, 1.1)),
            moq=chance.choice([2, 30, 50, 100]),
            tiers=(Tier(units=200, cost=_yuan(price * 0.92)), Tier(units=500, cost=_yuan(price * 0.85))),
        )
        for name, cost in costs.items()
        for supplier in "ABC"
    )
    give(shop, "quotes", quotes, "price list")
    for name, cost in costs.items():
        give_rivals(shop, name, 200 + cost * chance.uniform(16, 24), chance)
        snapshot = take_snapshot(shop, name)
        save(shop, snapshot, snapshot.stages.without_a_crew(), None, "inputs")


def plan(home, budget):
    """Its cost, the plan, and the share by which the best plan could at most earn more."""
    shop, choose, choices, plans = AppContext.open(home), planner.choose, [], []
    planner.choose = lambda *problem: choices.append(choose(*problem)) or choices[0]
    cost = cost_of(lambda: plans.append(draft_plan(shop, PlanRequest(budget=budget))))
    return cost, plans[0], choices[0].ceiling / choices[0].profit - 1
