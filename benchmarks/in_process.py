"""Measures that each run in a fresh process, so that its CPU time and peak memory are theirs alone."""

import resource
import time
from collections import namedtuple
from importlib import import_module

from stock import NOTES_EACH, candidate, give
from xuanpin.evidence.service import import_paths
from xuanpin.infra import interpreter
from xuanpin.infra.context import AppContext
from xuanpin.products.service import product_ids
from xuanpin.reports.update import update_report
from xuanpin.runs.service import for_each_product
from xuanpin_pipelines.files.options import ReadOptions

Cost = namedtuple("Cost", "cpu wall megabytes")


def cost_of(work):
    interpreter.tune()
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(time.process_time() - cpu, time.perf_counter() - wall, peak)


def run_all(home, new):
    """Analyses every product. CrewAI's import is left out, as it is from the baseline."""
    import_module("xuanpin_pipelines.crew")
    shop = AppContext.open(home)

    def work():
        for outcome in for_each_product(
            shop, product_ids(shop), lambda product_id: update_report(shop, product_id, fetch=True)
        ):
            assert outcome.result and outcome.result.is_new == new, outcome

    return cost_of(work)


def import_notes(home, path, count):
    """Reads, labels, stores, matches and watches one file."""
    shop = AppContext.open(home)
    give(shop, "candidates", map(candidate, range(count // NOTES_EACH)), "sheet")

    def work():
        (file,) = import_paths(shop, [path], ReadOptions()).files
        assert (file.records, file.unmatched) == (count, 0)

    return cost_of(work)
