"""Prints each speed target beside what is measured, as ratios from one run.

python benchmarks/run.py                 everything: about 25 minutes, and 6 GB of scratch space
python benchmarks/run.py --scale 0.1     a tenth of the products and notes
python benchmarks/run.py cpu crisis      only these
"""

import argparse
import multiprocessing
import os
import shutil
import socket
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager, redirect_stdout
from functools import cached_property
from itertools import repeat
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))  # For its loopback servers.

import baseline
import in_process
import planning
import served
import stock
from postgres import free_port
from servers import until

SPAWN = multiprocessing.get_context("spawn")
BASELINE_PRODUCTS = 40


def _quietly(work, *arguments):
    with redirect_stdout(None):
        return work(*arguments)


def apart(work, *arguments):
    with ProcessPoolExecutor(1, mp_context=SPAWN) as pool:
        return pool.submit(_quietly, work, *arguments).result()


@contextmanager
def listening(serve, *arguments):
    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    process = SPAWN.Process(target=serve, args=(port, *arguments), daemon=True)
    process.start()
    try:
        until(answers)
        yield port
    finally:
        process.kill()


def row(measure, figures, ratio, *, at_most=None, at_least=None):
    target = f"at most {at_most:.3g}" if at_most else f"at least {at_least:.3g}"
    met = ratio <= at_most if at_most else ratio >= at_least
    print(f"| {measure} | {figures} | {ratio:.3g} | {target} | {'yes' if met else '**no**'} |", flush=True)


class Bench:
    def __init__(self, folder, scale):
        self.folder, self.scale = folder, scale
        self.few, self.many = round(2_000 * scale), round(20_000 * scale)

    @cached_property
    def usual(self):
        calls = SPAWN.Value("i", 0)
        with listening(baseline.serve_model, calls) as port:
            cpu, wall = apart(baseline.run, port, BASELINE_PRODUCTS, self.folder / "crewai")
        return cpu, wall, calls.value / (BASELINE_PRODUCTS + 1)

    @cached_property
    def unreported(self):
        apart(stock.stock_shop, self.folder / "few", self.few)
        return self.folder / "few"

    @cached_property
    def first_run(self):
        home = shutil.copytree(self.unreported, self.folder / "reported")
        return home, apart(in_process.run_all, home, True)

    @cached_property
    def long_run(self):
        apart(stock.stock_shop, self.folder / "many", self.many)
        return self.folder / "many", apart(in_process.run_all, self.folder / "many", True)

    def cpu(self):
        (home, first), (usual, _, calls) = self.first_run, self.usual
        each = first.cpu / self.few
        figures = f"{each * 1000:.1f} ms against {usual * 1000:.0f} ms and {calls:.0f} model calls"
        row(f"CPU a product, of {self.few:,}, against the baseline", figures, each / usual, at_most=1 / 6)
        again = apart(in_process.run_all, home, False)
        row(
            "The same run again",
            f"{again.wall:.1f} s against {first.wall:.1f} s",
            again.wall / first.wall,
            at_most=1 / 5,
        )

    def plan(self):
        apart(planning.stock_shop, self.folder / "planned", self.few)
        for budget in planning.BUDGETS:
            cost, plan, gap = apart(planning.plan, self.folder / "planned", budget)
            weighed = len(plan.items) + sum(out.reason.code != "plan.out.verdict" for out in plan.left_out)
            figures = f"{cost.cpu:.2f} s of CPU; {len(plan.items):,} of {weighed:,} bought, within {gap:.3%} of best"
            row(
                f"A plan for {budget:,} yuan over {self.few:,} candidates, against 2 s",
                figures,
                cost.cpu / 2,
                at_most=1,
            )

    def growth(self):
        (_, few), (_, many) = self.first_run, self.long_run
        sizes = f"{self.many:,} products against {self.few:,}"
        row(f"Time, {sizes}", f"{many.wall:.0f} s against {few.wall:.1f} s", many.wall / few.wall, at_most=11)
        figures = f"{many.megabytes:.0f} MB against {few.megabytes:.0f} MB"
        row(f"Peak memory, {sizes}", figures, many.megabytes / few.megabytes, at_most=min(2, 1024 / few.megabytes))

    def notes(self):
        costs = {}
        for count in (round(50_000 * self.scale), round(500_000 * self.scale)):
            path = self.folder / f"notes-{count}.csv"
            stock.write_notes_file(path, count)
            costs[count] = apart(in_process.import_notes, self.folder / f"notes-{count}", path, count)
        (few, small), (many, large) = costs.items()
        figures = f"{large.wall:.0f} s and {large.megabytes:.0f} MB against {small.wall:.1f} s"
        row(f"Importing {many:,} notes against {few:,}", figures, large.wall / small.wall, at_most=11)

    def crisis(self):
        home = shutil.copytree(self.unreported, self.folder / "crises")
        seconds, usual = apart(served.crisis_seconds, home, self.few, max(2, round(40 * self.scale))), self.usual[1]
        figures = f"{seconds:.2f} s against {usual:.2f} s for one baseline product"
        row(f"Crisis to revised report, p95, in a run of {self.few:,}", figures, seconds / usual, at_most=10)

    def requests(self):
        (home, _), stored = self.long_run, round(100_000 * self.scale)
        apart(stock.pile_up_versions, home, stored)
        body, again, first = apart(served.latest_report_rates, home, self.many, 10)
        with listening(served.serve_from_memory, body) as port:
            plain = served.request_rate(port, repeat("/v1/products/any/reports/latest"), 10)
        for which, rate in (("200 products read in turn", again), ("each product read for the first time", first)):
            figures = f"{rate:,.0f} against {plain:,.0f} from memory, {len(body) / 1024:.0f} KB each"
            row(f"Latest reports a second, {stored:,} stored, {which}", figures, rate / plain, at_least=1 / 4)

    def workers(self):
        """Eight threads is the default. With two, a small machine still has CPU to spare for a second worker."""
        for threads in (8, 2):
            count = max(40, round(25 * threads * self.scale))
            one, two = (apart(served.products_a_second, self.folder / "workers", n, threads, count) for n in (1, 2))
            figures = f"{two:.1f} against {one:.1f} products a second"
            row(f"Two workers on PostgreSQL against one, {threads} threads each", figures, two / one, at_least=1.7)


def main():
    measures = ["cpu", "growth", "notes", "crisis", "plan", "requests", "workers"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="*", metavar="MEASURE", help=f"any of {', '.join(measures)}")
    parser.add_argument("--scale", type=float, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(measures):
        parser.error(f"no such measure: {', '.join(unknown)}")
    for name in [name for name in os.environ if name.startswith("XUANPIN_")]:
        del os.environ[name]
    os.environ["XUANPIN_OFFLINE"] = "1"
    print("| Measure | Measured | Ratio | Target | Met |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="xuanpin-benchmarks-") as folder, chdir(folder):
        bench = Bench(Path(folder), arguments.scale)
        for name in arguments.only or measures:
            getattr(bench, name)()


if __name__ == "__main__":
    main()
