"""The soak in full: a real server, killed along the way, with sources and a model that hang, fail and talk nonsense.

python benchmarks/soak.py                               10,000 products and 1,000 crises, on Linux
python benchmarks/soak.py --products 500 --crises 50    a smaller one
python benchmarks/soak.py --minutes 30                  cancels the run by then, and checks what was done

Ctrl-C ends it at once and prints what was seen. The exit status is 1 if any check failed; the shop is then kept.
"""

import argparse
import math
import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))  # For its loopback servers.

from faults.soak_checks import Sample, faults_of, levels
from faults.soaking import soak

SPOILED_SHARE = 0.06
"""Much more, and a source would spend the run being rested for its three failures in a row."""


class Progress:
    def __init__(self):
        self.began = self.sampled = time.monotonic()

    def __call__(self, news):
        if isinstance(news, Sample):
            if time.monotonic() - self.sampled < 30:
                return
            self.sampled = time.monotonic()
            news = f"{news.done:,} products, {news.megabytes:.0f} MB, {news.threads} threads"
        print(f"{(time.monotonic() - self.began) / 60:5.1f} min  {news}", file=sys.stderr, flush=True)


def _calls(calls):
    return f"{calls.total():,}: {calls['hang']:,} hung, {calls['fail']:,} failed, {calls['nonsense']:,} were nonsense"


def _levels(life, measure):
    return "{:.0f} and {:.0f}".format(*levels(life, measure))


FIGURES = {
    "Products reported": lambda s: f"{s.run.done:,} of {s.run.total:,}, in {s.seconds / 60:.1f} minutes",
    "Versions stored": lambda s: f"{sum(map(len, s.reports.values())):,}",
    "Crises": lambda s: (
        f"{len(s.crises):,}: {len(s.ledger.corrections)} corrected, {len(s.ledger.withdrawn)} withdrawn"
    ),
    "Statements": lambda s: f"{len(s.ledger.statements)}, paying {s.results.shops[0].payout.amount:,} baht",
    "Edits": lambda s: len(s.ledger.costs),
    "Undos": lambda s: sum(s.ledger.undos.values()),
    "Alerts received": lambda s: f"{len(s.heard):,}",
    "Kills": lambda s: f"{s.kills}, which cut {s.cut_short} requests short",
    "Calls to the sources": lambda s: _calls(s.calls["sources"]),
    "Calls to the model": lambda s: _calls(s.calls["model"]),
    "Products in the last process's life": lambda s: f"{s.lives[-1][-1].done - s.lives[-1][0].done:,}",
    "Its megabytes, second quarter and last": lambda s: _levels(s.lives[-1], "megabytes"),
    "Its threads, second quarter and last": lambda s: _levels(s.lives[-1], "threads"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"products": 10_000, "crises": 1_000, "kills": 5, "seed": 1, "minutes": math.inf}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("XUANPIN_")]:
        del os.environ[name]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = tempfile.mkdtemp(prefix="xuanpin-soak-")
    with chdir(folder):
        os.environ |= {"XUANPIN_HOME": str(Path(folder, "home")), "XUANPIN_OFFLINE": "1"}
        soaked = soak(**vars(arguments), spoiled_share=SPOILED_SHARE, tell=Progress())
    faults = faults_of(soaked)
    print("\n| Measure | Measured |\n|---|---|")
    for name, figure in FIGURES.items():
        try:
            print(f"| {name} | {figure(soaked)} |")
        except Exception as error:
            print(f"| {name} | Unknown: {error!r} |")
    for name, found in faults.items():
        print(f"| {name.replace('_', ' ').capitalize()} | {len(found):,} |", flush=True)
    for name, found in faults.items():
        for fault in found[:10]:
            print(f"{name}: {fault}", file=sys.stderr)
    if any(faults.values()):
        sys.exit(f"The shop and the log are kept in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
