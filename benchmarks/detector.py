"""Chooses the crisis detector's settings, and scores that choice on series that had no part in it.

nice python benchmarks/detector.py FOLDER

FOLDER holds series of the Numenta Anomaly Benchmark's realTweets (`timestamp,value`), and `windows.json`, which gives
each file's labelled windows. Each series is scored with the settings that the others chose.
"""

import argparse
import csv
import json
import math
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import chain, product
from pathlib import Path
from statistics import mean

from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.detection import Counts
from xuanpin_risk.detector.bursts import Tuning
from xuanpin_risk.detector.episodes import alerts
from xuanpin_risk.detector.traffic import from_counts

GRID = [Tuning(*each) for each in product((8, 11), (22, 25, 28), (4, 6, 9), (1.1, 1.3), (28,))]
STEP, DAY, WEEK = timedelta(minutes=5), 288, 7 * 288
PROBATION = 750  # NAB scores none of a series' first rows.
NOTES_A_DAY, BURSTS, BURST_ROWS, ROWS_TO_CATCH = (2, 10, 50), (127, 30), 24, 36
POINTS_A_FALSE_ALARM = 60  # What one false alarm a product a month costs, in points of NAB's score.
LEAST_CAUGHT = {127: 0.97, 30: 0.8}


class Series:
    """One series at full volume, thinned to a product's size, and thinned with made-up bursts added."""

    def __init__(self, path, windows, seed):
        with path.open(encoding="utf-8") as file:
            rows = [(moment(row["timestamp"]), int(row["value"])) for row in csv.DictReader(file)]
        self.times, counts = zip(*rows, strict=True)
        self.windows = [range(self.row(moment(start)), self.row(moment(end)) + 1) for start, end in windows]
        self.quiet = [not any(row in window for window in self.windows) for row in range(len(rows))]
        usual = DAY * mean(count for count, quiet in zip(counts, self.quiet, strict=True) if quiet)
        chance = random.Random(f"{path.name} {seed}")
        thinned = [[sum(chance.random() < size / usual for _ in range(n)) for n in counts] for size in NOTES_A_DAY]
        self.full, self.thin = self.traffic(counts), [self.traffic(thin) for thin in thinned]
        self.with_bursts = [self.add_bursts(thin, chance) for thin in thinned]

    def row(self, at):
        return round((at - self.times[0]) / STEP)

    def traffic(self, counts):
        return from_counts(Counts(STEP, list(zip(self.times, counts, strict=True))))

    def add_bursts(self, counts, chance):
        starts = [week + chance.randrange(DAY) for week in range(WEEK, len(counts) - 2 * DAY, WEEK)]
        calm = [start for start in starts if all(self.quiet[start - 3 * DAY : start + ROWS_TO_CATCH])]
        bursts = {start: chance.choice(BURSTS) for start in calm}
        added = Counter(start + chance.randrange(BURST_ROWS) for start, size in bursts.items() for _ in range(size))
        return self.traffic([count + added[row] for row, count in enumerate(counts)]), bursts

    def alarms(self, traffic, tuning):
        raised = alerts(traffic, CrisisPolicy(), tuning)
        return sorted({self.row(alert.at - STEP) for alert in raised if alert.change != "calmed"})

    def trial(self, tuning):
        windows = [window for window in self.windows if window.stop > PROBATION]
        tally = Counter(windows=len(windows), points=nab_points(self.alarms(self.full, tuning), windows))
        for traffic in self.thin:
            tally["false"] += sum(self.quiet[row] for row in self.alarms(traffic, tuning) if row >= WEEK)
            tally["months"] += sum(self.quiet[WEEK:]) / DAY / 30
        for traffic, bursts in self.with_bursts:
            alarms = self.alarms(traffic, tuning)
            for start, size in bursts.items():
                tally["added", size] += 1
                tally["caught", size] += any(0 <= row - start < ROWS_TO_CATCH for row in alarms)
        return tally


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def nab_points(alarms, windows):
    """NAB's standard profile: up to 1 for a window's first alarm, -1 for a miss, and up to -0.11 for a false alarm."""

    def sigmoid(position):
        return -math.tanh(2.5 * position) if position <= 3 else -1

    points, found = -len(windows), set()
    for row in (row for row in alarms if row >= PROBATION):
        last = next((window for window in reversed(windows) if window.start <= row), None)
        if last is None:
            points -= 0.11
        elif row not in last:
            points += 0.11 * sigmoid((row - last[-1]) / (len(last) - 1))
        elif last not in found:
            found.add(last)
            points += 1 + sigmoid((row - last.stop) / len(last)) / sigmoid(-1)
    return points


def figures(tallies):
    total = Counter()
    for tally in tallies:
        total.update(tally)
    caught = {size: total["caught", size] / total["added", size] for size in BURSTS}
    return 50 + 50 * total["points"] / total["windows"], total["false"] / total["months"], caught


def choose(trials, names):
    def merit(tuning):
        score, false, caught = figures(tally for name in names for tally in trials[tuning][name])
        return all(caught[size] >= LEAST_CAUGHT[size] for size in BURSTS), score - POINTS_A_FALSE_ALARM * false

    return max(trials, key=merit)


def show(title, tallies):
    score, false, caught = figures(tallies)
    bursts = ", ".join(f"{share:.0%} of {size}-note bursts" for size, share in caught.items())
    print(f"{title}: NAB {score:.1f}, {false:.2f} false alarms a month, {bursts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    labelled = json.loads((folder / "windows.json").read_text(encoding="utf-8"))
    series = {name: [Series(folder / name, labelled[name], seed) for seed in (0, 1)] for name in labelled}
    trials = {tuning: {name: [draw.trial(tuning) for draw in series[name]] for name in series} for tuning in GRID}
    left_out = []
    for name, windows in labelled.items():
        tuning = choose(trials, labelled.keys() - {name})
        fresh = [Series(folder / name, windows, seed).trial(tuning) for seed in (5, 6, 7)]
        show(f"{name}, with {tuple(tuning)}", fresh)
        left_out += fresh
    show("Leaving one series out", left_out)
    best = choose(trials, labelled)
    show(f"Chosen on all, {best}", chain(*trials[best].values()))


if __name__ == "__main__":
    main()
