"""What the seller does to the server during a soak, and their own note of what should be stored because of it.

Each deed may be done twice in a row, as by a caller who never got the answer, and must then count once.
"""

import csv
import io
import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from sales_cases import TODAY, income_row, order_row
from xuanpin.products import history

SENTENCES = ("近两小时多了127篇负面笔记，很多人说漏液", "24小时内新增12条差评", "今天新增45条负面笔记，其中3位万粉博主")
CRISES = (
    ("report", "correct"),
    ("report", "withdraw"),
    ("report",),
    ("report", "correct"),
    ("report", "correct", "withdraw"),
    *[("report",)] * 5,
)
STATEMENTS = (("upload",), ("upload", "undo"), ("upload", "undo", "undo"))
EDITS = (("edit", "undo"), ("edit", "undo", "undo"), ("edit",))
"""The stories of each kind, which are taken in turn."""
ORDERS = 120
FEE = Decimal("0.25")
"""The same in every statement, so that only the first changes the shop's rates, and with them every report."""


class Deed(NamedTuple):
    """`after` is the number of products that the run must have done."""

    after: int
    subject: str
    step: int
    action: str

    @property
    def kind(self):
        return self.subject.partition(" ")[0], self.action

    @property
    def name(self):
        return self.subject.partition(" ")[2]


@dataclass
class Ledger:
    answers: dict = field(default_factory=lambda: defaultdict(list))
    """By product, the id that each post of its crisis was answered with."""
    corrections: dict = field(default_factory=dict)
    withdrawn: set = field(default_factory=set)
    statements: dict = field(default_factory=dict)
    """By file, each order's SKU and payout."""
    costs: dict = field(default_factory=dict)
    """By edited product, its cost before and after."""
    undos: dict = field(default_factory=dict)
    """By file or edited product, how often the last thing done to it was taken back."""

    def payouts(self):
        """By SKU. An order that is in two statements was paid once."""
        paid = defaultdict(Decimal)
        standing = [orders for name, orders in self.statements.items() if not self.undos[name] % 2]
        for sku, payout in {number: order for orders in standing for number, order in orders.items()}.values():
            paid[sku] += payout
        return dict(paid)

    def cost_of(self, product_id):
        return self.costs[product_id][1 - self.undos[product_id] % 2]


def first_entries(connection, name):
    """The history's entries for the statement of that name, or for the product's edits."""
    if name.endswith(".csv"):
        return [entry for entry in everything(connection) if (entry.action, entry.about) == ("import", name)]
    return [entry for entry in everything(connection, name) if entry.action == "edit"]


def everything(connection, product_id=None):
    return history.newest(connection, product_id, None, 10**9)


class Seller:
    def __init__(self, shop, client, costs, crises, seed):
        """With a statement for every 40 crises and an edit for every 5, and at least three of each."""
        self.shop, self.client, self.costs, self.seed = shop, client, costs, seed
        self.ledger = Ledger()
        ids, chance = list(costs), random.Random(seed)
        in_crisis = chance.sample(ids, crises)
        some = max(2, len(ids) // 500)
        self.skus = sorted({*in_crisis[:some], *chance.sample(ids, some), "NOT-A-PRODUCT"})
        subjects = (
            (CRISES, [f"crisis {name}" for name in in_crisis]),
            (STATEMENTS, [f"statement income-{number}.csv" for number in range(max(3, crises // 40))]),
            (EDITS, [f"cost {name}" for name in chance.sample(ids, max(3, crises // 5))]),
        )
        self.agenda = []
        for stories, names in subjects:
            for number, subject in enumerate(names):
                after = len(ids) * (number + 0.5) / (len(names) + 1)
                for step, action in enumerate(stories[number % len(stories)]):
                    self.agenda.append(Deed(int(after), subject, step, action))
                    after += chance.random() * len(ids) / 25
        self.agenda.sort()

    def one_of_each_kind(self):
        """Takes them off the agenda, ahead of their time."""
        first_of_subject = {deed.subject: deed for deed in reversed(self.agenda)}
        taken = list({deed.kind: deed for deed in sorted(first_of_subject.values(), reverse=True)}.values())
        self.agenda = [deed for deed in self.agenda if deed not in taken]
        return taken

    def do(self, deed, again=False):
        getattr(self, f"_{deed.action}")(deed, again)

    def _report(self, deed, _):
        body = {"product_id": deed.name, "text": SENTENCES[int(deed.name[3:]) % len(SENTENCES)]}
        heard = self._call("POST", "/crises", json=body, headers={"Idempotency-Key": deed.name})
        self.ledger.answers[deed.name].append(heard["id"])

    def _correct(self, deed, _):
        """Some bring a stop, and the others lift any that there was."""
        number = int(deed.name[3:])
        body = {"negative_notes": 5 + number % 7, "window_hours": 24, "hazards": ["fire"] if number % 2 else []}
        self._call("POST", f"/crises/{self.ledger.answers[deed.name][0]}/correct", json=body)
        self.ledger.corrections[deed.name] = body

    def _withdraw(self, deed, _):
        self._call("POST", f"/crises/{self.ledger.answers[deed.name][0]}/withdraw")
        self.ledger.withdrawn.add(deed.name)

    def _edit(self, deed, _):
        cost = self.costs[deed.name] + Decimal("1.37")
        self._call("PATCH", f"/products/{deed.name}", json={"sheet": {"cost": str(cost)}})
        self.ledger.costs[deed.name], self.ledger.undos[deed.name] = (self.costs[deed.name], cost), 0

    def _upload(self, deed, _):
        """Each overlaps the next by a sixth, as statements of neighbouring periods do."""
        first = int(deed.name.removeprefix("income-").removesuffix(".csv")) * ORDERS * 5 // 6
        orders, income, paid = [], [], {}
        for number in range(first, first + ORDERS):
            chance, order_id = random.Random(f"{self.seed} {number}"), f"26{number:012}"
            sku, price, day = chance.choice(self.skus), chance.randint(379, 419), TODAY - timedelta(2 + number % 30)
            freight = Decimal(chance.randint(800, 2400)) / 100
            orders.append(order_row(order_id, sku, day, price=price))
            income.append(income_row(order_id, day, price=price, freight=freight, fee=price * FEE))
            paid[order_id] = sku, price * (1 - FEE) - freight
        files = [("files", (deed.name.replace("income", "orders"), _csv(orders))), ("files", (deed.name, _csv(income)))]
        stored = self._call("POST", "/imports", files=files)
        assert not stored["failures"], stored
        self.ledger.statements[deed.name], self.ledger.undos[deed.name] = paid, 0

    def _undo(self, deed, again):
        """A story's second undo takes back its first."""
        with self.shop.database.read() as connection:
            entry = first_entries(connection, deed.name)[-1]
            if deed.step == 2:
                entry = [one for one in everything(connection) if one.undoes == entry.id][-1]
        self._call("POST", f"/history/{entry.id}/undo", may_be_refused=again)
        self.ledger.undos[deed.name] = deed.step

    def _call(self, method, path, may_be_refused=False, **options):
        reply = self.client.request(method, f"/v1{path}", **options)
        assert reply.is_success or (may_be_refused and reply.status_code == 422), reply.text
        return reply.json()


def _csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
