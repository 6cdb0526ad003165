"""The short soak, and proof that each of its checks can fail. `python benchmarks/soak.py` is the full one."""

import sys
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest

from faults.soak_checks import CHECKS, Sample, faults_of
from faults.soaking import soak

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]


def spoilt(soaked):
    """For each check, the same soak with that fault put in."""
    ledger, reports, heard, cent = soaked.ledger, soaked.reports, soaked.heard, Decimal("0.01")
    crisis = next(one for one in soaked.crises if one.product_id in ledger.corrections.keys() - ledger.withdrawn)
    corrected, withdrawn, edited = crisis.product_id, min(ledger.withdrawn), min(ledger.costs)
    seller, (shop,) = min(ledger.payouts()), soaked.results.shops

    def with_next_version(product_id, **changes):
        extra = soaked.latest(product_id)._replace(number=len(reports[product_id]) + 1, **changes)
        return replace(soaked, reports=reports | {product_id: [*reports[product_id], extra]})

    def with_results(**changes):
        return replace(soaked, results=soaked.results.model_copy(update=changes))

    def with_last_life(sample):
        return replace(soaked, lives=[*soaked.lives[:-1], [sample(done) for done in range(100)]])

    heard_twice = crisis.model_copy(update={"events": crisis.events * 2})
    overpaid = shop.payout.model_copy(update={"amount": shop.payout.amount + cent})
    told_anew = heard[0] | {"data": heard[0]["data"] | {"version": 99}}
    yield "mishaps", replace(soaked, mishaps=["stalled"])
    yield "run_unfinished", replace(soaked, run=soaked.run.model_copy(update={"done": soaked.run.done + 1}))
    yield "reports_lost", replace(soaked, reports=reports | {corrected: reports[corrected][1:]})
    yield "reports_doubled", with_next_version(corrected)
    yield "reports_left_stale", with_next_version(edited, cost=soaked.latest(edited).cost + cent)
    yield "reports_left_stale", with_next_version(edited, own_fees=False)
    yield "crises_not_reassessed_once", replace(soaked, crises=[heard_twice])
    yield "crises_not_reassessed_once", with_next_version(corrected, crisis_id=None)
    yield "corrections_not_followed", with_next_version(corrected, told=(0, 127, []))
    yield "corrections_not_followed", with_next_version(corrected, stopped=not soaked.latest(corrected).stopped)
    yield "withdrawals_not_followed", with_next_version(withdrawn, stopped=True)
    yield "payouts_wrong", with_results(shops=[shop.model_copy(update={"payout": overpaid})])
    yield "payouts_wrong", with_results(unassigned=())
    yield "payouts_wrong", with_next_version(seller, payout=soaked.latest(seller).payout - cent)
    yield "undos_not_taken_once", replace(soaked, histories={name: its * 2 for name, its in soaked.histories.items()})
    yield "alerts_lost_or_doubled", replace(soaked, heard=[alert for alert in heard if alert != heard[0]])
    yield "alerts_lost_or_doubled", replace(soaked, heard=heard * 2)
    yield "alerts_lost_or_doubled", replace(soaked, heard=[*heard, told_anew])
    yield "handoffs_failed", replace(soaked, log='{"event": "job failed", "level": "warning"}')
    yield "handoffs_failed", replace(soaked, crises=[crisis.model_copy(update={"adjustment": None})])
    yield "memory_grew", with_last_life(lambda done: Sample(done, 300 + done / 2, 40))
    yield "threads_grew", with_last_life(lambda done: Sample(done, 300, 40 + done))
    yield "faults_never_met", replace(soaked, calls={"model": Counter(sound=9)})


def test_a_killed_server_among_unreliable_services_loses_and_doubles_nothing():
    soaked = soak(products=80, crises=8, kills=1, seed=1, spoiled_share=0.15)
    assert {name: faults for name, faults in faults_of(soaked).items() if faults} == {}
    assert (len(soaked.crises), soaked.kills, sum(soaked.ledger.undos.values())) == (8, 1, 6)
    checks = {check.__name__: check for check in CHECKS}
    noticed = [(name, any(checks[name](variant))) for name, variant in spoilt(soaked)]
    assert set(noticed) == {(name, True) for name in checks}
    unread = faults_of(replace(soaked, results=None))
    assert [name for name, faults in unread.items() if faults] == ["payouts_wrong"]
