"""How often the advice on what to run next comes true. Prints the tables of docs/accuracy.md."""

import json
import math
import tempfile
from pathlib import Path

import numpy as np

import runcard
from runcard.analyse.groups import welch
from runcard.analyse.scores.contrasts import mcnemar
from runcard.analyse.scores.intervals import CHANCE
from runcard.compare.outlook.counts import items_needed, seeds_needed

REPEATS, SWEEPS = 4000, 300
SEEDS, ITEMS, DISAGREEING = 3, 200, 0.2
STEPS, FINISHED = 100, 4


def seeds_settle(gap, random):
    """None without advice. The seeds that were there stay, and the true deviation is 1."""
    first, second = random.normal(gap, 1, SEEDS), random.normal(0, 1, SEEDS)
    seen = welch(second, first, 1)
    deviation = math.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    needs = None if seen.distinguishable else seeds_needed(abs(seen.value), deviation, 1, SEEDS)
    if needs is None:
        return None
    more = needs - SEEDS
    return welch(
        [*second, *random.normal(0, 1, more)], [*first, *random.normal(gap, 1, more)], 1
    ).distinguishable


def items_settle(gap, random):
    """None without advice. The items that were there stay."""
    chances = [(DISAGREEING + gap) / 2, (DISAGREEING - gap) / 2, 1 - DISAGREEING]
    gained, lost, same = random.multinomial(ITEMS, chances)
    if mcnemar(gained, lost) < CHANCE:
        return None
    changes = np.repeat([1, -1, 0], [gained, lost, same])
    needs = items_needed(abs(changes.mean()), changes.std(ddof=1) / math.sqrt(ITEMS), 1, ITEMS)
    if needs is None:
        return None
    more_gained, more_lost, _ = random.multinomial(needs - ITEMS, chances)
    return mcnemar(gained + more_gained, lost + more_lost) < CHANCE


def print_counts(heading, settle, gaps):
    print(f"| {heading} | Advice given | Then a clear gap |\n|---|--:|--:|")
    for at, gap in enumerate(gaps):
        random = np.random.default_rng(at)
        outcomes = [settle(gap, random) for _ in range(REPEATS)]
        advised = [outcome for outcome in outcomes if outcome is not None]
        print(f"| {gap:g} | {len(advised) / REPEATS:.0%} | {np.mean(advised):.0%} |")
    print()


def curve(random, takes_off_late):
    steps, gain = np.arange(1, STEPS + 1), random.uniform(0, 0.7)
    if takes_off_late:
        rise = 1 / (1 + np.exp(-(steps - random.uniform(20, 80)) / 6))
    else:
        rise = 1 - np.exp(-steps / math.exp(random.uniform(math.log(8), math.log(80))))
    return 0.2 + gain * rise + random.normal(0, 0.02, STEPS)


def stop_and_win(random, late_share):
    """Whether the product advises to stop the last run of a sweep, and whether that would have ended best."""
    curves = [curve(random, random.random() < late_share) for _ in range(FINISHED + 1)]
    lengths = [STEPS] * FINISHED + [int(random.integers(25, 76))]
    with tempfile.TemporaryDirectory() as folder:
        for name, values, length in zip(("ash", "birch", "cedar", "elm", "fir"), curves, lengths):
            rows = [{"step": step, "reward": value} for step, value in enumerate(values[:length].tolist(), 1)]
            state = {"global_step": length, "max_steps": STEPS, "log_history": rows}
            Path(folder, name).mkdir()
            Path(folder, name, "trainer_state.json").write_text(json.dumps(state))
        kinds = [step["kind"] for step in runcard.report(folder).summary["next"]]
    return "stop" in kinds, np.argmax([values[-10:].mean() for values in curves]) == FINISHED


def print_stops():
    print("| Curves | Told to stop | Of those, would have ended best | Of the losers, told to stop |")
    print("|---|--:|--:|--:|")
    for name, late_share in (("All level off", 0), ("A quarter take off late", 0.25)):
        random = np.random.default_rng(0)
        stops, wins = np.array([stop_and_win(random, late_share) for _ in range(SWEEPS)]).T
        print(f"| {name} | {stops.sum()} of {SWEEPS} | {(stops & wins).sum()} | {stops[~wins].mean():.0%} |")


if __name__ == "__main__":
    print_counts("True gap, in deviations between seeds", seeds_settle, (0, 0.5, 1, 1.5, 2, 3))
    print_counts("True gap in accuracy", items_settle, (0, 0.02, 0.04, 0.06, 0.08))
    print_stops()
