"""The short soak, and proof that each of its checks can fail. `python benchmarks/soak.py` is the full one."""

import sys
from collections import Counter
from dataclasses import replace

import pytest

from faults.soak_checks import CHECKS, Sample, faults_of
from faults.soaking import soak

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]


def spoilt(soaked):
    """For each check, the same soak with that fault put in."""
    crisis, reports = soaked.crises[0], soaked.reports
    versions = reports[crisis.product_id]

    def with_next_version(**changes):
        extra = versions[-1]._replace(number=len(versions) + 1, **changes)
        return replace(soaked, reports=reports | {crisis.product_id: [*versions, extra]})

    def with_last_life(sample):
        return replace(soaked, lives=[*soaked.lives[:-1], [sample(done) for done in range(100)]])

    heard_twice = crisis.model_copy(update={"events": crisis.events * 2})
    yield "run_unfinished", replace(soaked, run=soaked.run.model_copy(update={"done": soaked.run.done + 1}))
    yield "reports_lost", replace(soaked, reports=reports | {crisis.product_id: versions[1:]})
    yield "reports_doubled", with_next_version()
    yield "crises_not_reassessed_once", replace(soaked, crises=[heard_twice])
    yield "crises_not_reassessed_once", with_next_version(crisis_id=None)
    yield "handoffs_failed", replace(soaked, log='{"event": "job failed", "level": "warning"}')
    yield "handoffs_failed", replace(soaked, crises=[crisis.model_copy(update={"adjustment": None})])
    yield "memory_grew", with_last_life(lambda done: Sample(done, 300 + done / 2, 40))
    yield "threads_grew", with_last_life(lambda done: Sample(done, 300, 40 + done))
    yield "faults_never_met", replace(soaked, calls={"model": Counter(sound=9)})


def test_a_killed_server_among_unreliable_services_loses_and_doubles_nothing():
    soaked = soak(products=60, crises=8, kills=1, seed=1, spoiled_share=0.15)
    assert (len(soaked.crises), soaked.kills) == (8, 1)
    assert {name: faults for name, faults in faults_of(soaked).items() if faults} == {}
    noticed = [(name, bool(faults_of(variant)[name])) for name, variant in spoilt(soaked)]
    assert set(noticed) == {(check.__name__, True) for check in CHECKS}
