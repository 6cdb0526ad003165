"""Prints each speed target beside what is measured, as ratios from one run.

python benchmarks/run.py                 all but `growth`: about 15 minutes, and 2 GB of scratch space
python benchmarks/run.py --scale 0.1     a tenth of the products and notes
python benchmarks/run.py cpu growth      only these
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
import big_shop
import in_process
import planning
import served
import starting
import stock
from postgres import free_port
from servers import until

SPAWN = multiprocessing.get_context("spawn")
BASELINE_PRODUCTS = 40
SAMPLES, VERSIONS, YEAR_SAMPLES = 40, 10, 4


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
        self.few, self.many = self.scaled(2_000), self.scaled(10_000)

    def scaled(self, count):
        return round(count * self.scale)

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
    def large(self):
        apart(big_shop.stock_reported, self.folder / "large", SAMPLES, self.many, VERSIONS)
        return self.folder / "large"

    def cpu(self):
        (home, first), (usual, _, calls) = self.first_run, self.usual
        each = first.cpu / self.few
        figures = f"{each * 1000:.1f} ms against {usual * 1000:.0f} ms and {calls:.0f} model calls"
        row(f"CPU a product, of {self.few:,}, against the baseline", figures, each / usual, at_most=1 / 10)
        again = apart(in_process.run_all, home, False)
        row(
            "The same run again",
            f"{again.wall:.1f} s against {first.wall:.1f} s",
            again.wall / first.wall,
            at_most=1 / 5,
        )

    def plan(self):
        count = self.scaled(2_000)
        apart(planning.stock_shop, self.folder / "planned", count)
        for budget in planning.BUDGETS:
            cost, plan, gap = apart(planning.plan, self.folder / "planned", budget)
            weighed = len(plan.items) + sum(out.reason.code != "plan.out.verdict" for out in plan.left_out)
            figures = f"{cost.cpu:.2f} s of CPU; {len(plan.items):,} of {weighed:,} bought, within {gap:.3%} of best"
            row(
                f"A plan for {budget:,} yuan over {count:,} candidates, against 2 s",
                figures,
                cost.cpu / 2,
                at_most=1,
            )

    def growth(self):
        apart(stock.stock_shop, self.folder / "many", 10 * self.few)
        few, many = self.first_run[1], apart(in_process.run_all, self.folder / "many", True)
        sizes = f"{10 * self.few:,} products against {self.few:,}"
        row(f"Time, {sizes}", f"{many.wall:.0f} s against {few.wall:.1f} s", many.wall / few.wall, at_most=11)
        figures = f"{many.megabytes:.0f} MB against {few.megabytes:.0f} MB"
        row(f"Peak memory, {sizes}", figures, many.megabytes / few.megabytes, at_most=min(2, 1024 / few.megabytes))

    def notes(self):
        costs = {}
        for count in (self.scaled(50_000), self.scaled(500_000)):
            path = self.folder / f"notes-{count}.csv"
            stock.write_notes_file(path, count)
            costs[count] = apart(in_process.import_notes, self.folder / f"notes-{count}", path, count)
        (few, small), (many, large) = costs.items()
        figures = f"{large.wall:.0f} s against {small.wall:.1f} s"
        row(f"Importing {many:,} notes against {few:,}", figures, large.wall / small.wall, at_most=11)
        row("Its peak memory, against 400 MB", f"{large.megabytes:.0f} MB", large.megabytes / 400, at_most=1)

    def crisis(self):
        home = shutil.copytree(self.unreported, self.folder / "crises")
        seconds = apart(served.crisis_seconds, home, self.few, max(2, self.scaled(25)))
        measure = f"Crisis to negotiated report, p95, in a run of {self.few:,}, against 0.5 s"
        row(measure, f"{seconds:.2f} s", seconds / 0.5, at_most=1)

    def requests(self):
        body, again, first = apart(served.latest_report_rates, self.large, self.many, 5)
        with listening(served.serve_from_memory, body) as port:
            plain = served.request_rate(port, repeat("/v1/products/any/reports/latest"), 5)
        for which, rate, target in (("200 products read in turn", again, 0.4), ("each a first reading", first, 0.15)):
            measure = f"Latest reports a second, {self.many * VERSIONS:,} stored, {which}"
            figures = f"{rate:,.0f} against {plain:,.0f} from memory, {len(body) / 1024:.0f} KB each"
            row(measure, figures, rate / plain, at_least=target)

    def workbook(self):
        cost = apart(big_shop.write_workbook, self.large)
        formerly = starting.former_workbook_seconds(self.folder, SAMPLES, self.many)
        measure = f"The workbook for {self.many:,} products, against the first release's {formerly:.1f} s"
        row(measure, f"{cost.cpu:.1f} s of CPU", cost.cpu / formerly, at_most=1 / 4)

    def ranking(self):
        home, count = shutil.copytree(self.large, self.folder / "largest"), self.scaled(50_000)
        apart(big_shop.multiply, home, SAMPLES, range(self.many, count))
        first, later = apart(served.ranking_page_seconds, home, 60)
        measure = f"The ranking page with {count:,} products, searched and filtered, p95, against 200 ms"
        row(measure, f"{later * 1000:.0f} ms, after {first:.1f} s for the first view", later / 0.2, at_most=1)

    def start(self):
        for command, now, then in starting.seconds_to_run(self.folder):
            figures = f"{now:.2f} s of CPU against {then:.2f} s"
            row(f"`xuanpin {command}`, against the first release", figures, now / then, at_most=1)

    def year(self):
        days = self.scaled(365)
        sizes = apart(big_shop.live_through, self.folder / "year", YEAR_SAMPLES, days)
        grown, zipped = (size * 2_000 / YEAR_SAMPLES * 365 / days / 2**20 for size in sizes)
        figures = f"{grown:,.0f} MB; {zipped:,.0f} MB if each were zipped alone"
        row("A year of daily versions of 2,000 products, against 500 MB", figures, grown / 500, at_most=1)

    def workers(self):
        count = max(40, self.scaled(128))
        one, two = (apart(served.products_a_second, self.folder / "workers", n, 8, count) for n in (1, 2))
        figures = f"{two:.1f} against {one:.1f} products a second"
        row("Two workers on PostgreSQL against one, with the default 8 threads", figures, two / one, at_least=1.8)


def main():
    usual = ["cpu", "crisis", "start", "year", "requests", "workbook", "ranking", "plan", "workers", "notes"]
    measures = [*usual, "growth"]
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
        for name in arguments.only or usual:
            getattr(bench, name)()


if __name__ == "__main__":
    main()
