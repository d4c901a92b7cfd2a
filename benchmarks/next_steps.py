"""How often the advice on what to run next comes true. Prints the tables of docs/accuracy.md.

python benchmarks/next_steps.py              simulates
python benchmarks/next_steps.py FOLDER...    cuts the real runs in these folders in half, and replays them
"""

import json
import math
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import runcard
from runcard import pipeline
from runcard.analyse.groups import welch
from runcard.analyse.scores.contrasts import mcnemar
from runcard.analyse.scores.intervals import CHANCE
from runcard.compare.outlook.counts import items_needed, seeds_needed

REPEATS, SWEEPS = 4000, 300
SEEDS, ITEMS, DISAGREEING = 3, 200, 0.2
STEPS, FINISHED = 100, 4
NAMES, RATES = ("ash", "birch", "cedar", "elm", "fir"), (1e-5, 3e-5, 1e-4)
# More steps were worth it if they added this share of the gain so far.
WORTH_IT = 0.1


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


def advice_on(runs):
    """By kind. Each run is a log's rows, its planned steps and its settings."""
    with tempfile.TemporaryDirectory() as folder:
        for name, (rows, planned, settings) in runs.items():
            state = {"global_step": rows[-1]["step"], "max_steps": planned, "log_history": rows}
            Path(folder, name).mkdir()
            Path(folder, name, "trainer_state.json").write_text(json.dumps(state))
            Path(folder, name, "config.json").write_text(json.dumps(settings))
        return {step["kind"]: step["text"] for step in runcard.report(folder).summary["next"]}


def rows_of(values):
    return [{"step": step, "reward": value} for step, value in enumerate(values.tolist(), 1)]


def stop_and_win(random, late_share):
    """Whether the product advises to stop the last run of a sweep, and whether that would have ended best."""
    curves = [curve(random, random.random() < late_share) for _ in range(FINISHED + 1)]
    lengths = [STEPS] * FINISHED + [int(random.integers(25, 76))]
    runs = {
        name: (rows_of(values[:length]), STEPS, {}) for name, values, length in zip(NAMES, curves, lengths)
    }
    return "stop" in advice_on(runs), np.argmax([values[-10:].mean() for values in curves]) == FINISHED


def print_stops():
    print("| Curves | Told to stop | Of those, would have ended best | Of the losers, told to stop |")
    print("|---|--:|--:|--:|")
    for name, late_share in (("All level off", 0), ("A quarter take off late", 0.25)):
        random = np.random.default_rng(0)
        stops, wins = np.array([stop_and_win(random, late_share) for _ in range(SWEEPS)]).T
        print(f"| {name} | {stops.sum()} of {SWEEPS} | {(stops & wins).sum()} | {stops[~wins].mean():.0%} |")


def wider_and_better(random, width_below, width_above):
    """Whether a learning rate is advised, whether it is truly better, and whether the peak lies outside."""
    peak = random.uniform(-6, -3)

    def gain(rate):
        decades = math.log10(rate) - peak
        return 0.6 * math.exp(-((decades / (width_above if decades > 0 else width_below)) ** 2) / 2)

    rise, runs = 1 - np.exp(-np.arange(STEPS) / 15), {}
    for name, rate in zip(NAMES, RATES):
        values = 0.2 + (gain(rate) + random.normal(0, 0.02)) * rise + random.normal(0, 0.02, STEPS)
        runs[name] = rows_of(values), STEPS, {"learning_rate": rate}
    best = max(map(gain, RATES))
    advised = re.match(r"Try `learning_rate` ([^,]+),", advice_on(runs).get("extend-range", ""))
    return bool(advised), bool(advised) and gain(float(advised[1])) > best, max(gain(3e-6), gain(3e-4)) > best


def print_ranges():
    print("\n| The gain, by learning rate | Advice given | Of those, truly better | Of the chances, taken |")
    print("|---|--:|--:|--:|")
    for name, widths in (
        ("A hill", (1, 1)),
        ("A slope, then a cliff", (1, 0.25)),
        ("The same for all", (math.inf,) * 2),
    ):
        random = np.random.default_rng(0)
        advised, better, chances = np.array([wider_and_better(random, *widths) for _ in range(SWEEPS)]).T
        taken = f"{advised[chances].mean():.0%}" if chances.any() else "none to take"
        print(f"| {name} | {advised.sum()} of {SWEEPS} | {better.sum()} | {taken} |")


def longer_and_worth_it(random, gain, noise):
    """The advice on a single run, and whether as many steps again would truly add to its gain."""
    pace = math.exp(random.uniform(math.log(8), math.log(200)))
    rise = 1 - np.exp(-np.arange(1, 2 * STEPS + 1) / pace)
    truth = 0.2 + gain * rise / rise[STEPS - 1]
    values = truth[:STEPS] + random.normal(0, noise, STEPS)
    advice = advice_on({"ash": (rows_of(values), STEPS, {})})
    return "train-longer" in advice, truth[-1] - truth[STEPS - 1] > WORTH_IT * gain


def print_longer():
    print("\n| Gain | Noise | Advice given | Of those, worth it | Of those worth it, advised |")
    print("|--:|--:|--:|--:|--:|")
    for gain, noise in ((0.4, 0.02), (0.4, 0.1), (0.1, 0.1), (0, 0.1)):
        random = np.random.default_rng(0)
        advised, worth = np.array([longer_and_worth_it(random, gain, noise) for _ in range(SWEEPS)]).T
        found = f"{advised[worth].mean():.0%}" if worth.any() else "none"
        print(f"| {gain} | {noise} | {advised.sum()} of {SWEEPS} | {(advised & worth).sum()} | {found} |")


def real_rows(result, key, last_step):
    series = result.run.series[key].finite().between(0, last_step)
    return [{"step": step, key: value} for step, value in zip(series.steps.tolist(), series.values.tolist())]


def level(rows, key):
    return np.mean([row[key] for row in rows[-max(len(rows) // 10, 1) :]])


def replay_longer(result):
    """The advice on the first half of its reward, whether the second half added, and the whole's verdict."""
    key, last_step = result.summary.headline, result.run.last_step
    whole, half = real_rows(result, key, last_step), real_rows(result, key, last_step // 2)
    text = advice_on({"ash": (half, half[-1]["step"], {})}).get("train-longer", "")
    so_far = level(half, key) - level(half[::-1], key)
    advice = "still rising" if "still" in text else "may be noise" if text else "none"
    is_worth_it = level(whole, key) - level(half, key) > WORTH_IT * abs(so_far)
    return advice, is_worth_it, result.diagnosis.verdict != "inconclusive"


def replay_stops(results):
    """For each run of a sweep, cut in half: whether it is told to stop, and whether it ended best."""
    key = results[0].summary.headline
    whole = {f"r{chr(97 + at)}x": real_rows(result, key, math.inf) for at, result in enumerate(results[:26])}
    best = max(whole, key=lambda name: level(whole[name], key))
    for cut, rows in whole.items():
        runs = {name: (log, log[-1]["step"], {"variant": name}) for name, log in whole.items()}
        runs[cut] = rows[: len(rows) // 2], rows[-1]["step"], {"variant": cut}
        yield "stop" in advice_on(runs), cut == best


def has_rising_headline(result):
    summary = result.summary
    key = summary.headline
    return (
        key in result.run.series
        and summary.vocabulary.meanings[key].direction > 0
        and len(result.run.series[key].finite()) >= 40
    )


def print_replays(folders):
    longer, stops, sweeps = [], [], 0
    for folder in folders:
        report = pipeline.examine(pipeline.Job([folder]))
        longer += map(replay_longer, filter(has_rising_headline, report.results))
        for experiment in report.experiments:
            results = list(filter(has_rising_headline, experiment.results))
            alike = [result for result in results if result.summary.headline == results[0].summary.headline]
            if len(alike) >= FINISHED and experiment.rankings[0].has_order:
                stops += replay_stops(alike)
                sweeps += 1
    print("| Advice to train longer | Runs | The second half was worth it | The whole run has a verdict |")
    print("|---|--:|--:|--:|")
    for kind in ("still rising", "may be noise", "none"):
        worth = [is_worth_it for advice, is_worth_it, _ in longer if advice == kind]
        settled = [is_settled for advice, _, is_settled in longer if advice == kind]
        print(f"| {kind} | {len(worth)} | {sum(worth)} | {sum(settled)} |")
    told = [won for stop, won in stops if stop]
    print(f"\nOf {len(stops)} runs in {sweeps} sweeps, {len(told)} get a stop; {sum(told)} ended best.")


if __name__ == "__main__":
    if sys.argv[1:]:
        print_replays(map(Path, sys.argv[1:]))
    else:
        print_counts("True gap, in deviations between seeds", seeds_settle, (0, 0.5, 1, 1.5, 2, 3))
        print_counts("True gap in accuracy", items_settle, (0, 0.02, 0.04, 0.06, 0.08))
        print_stops()
        print_ranges()
        print_longer()
