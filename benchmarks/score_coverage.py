"""How often intervals of benchmark scores hold the truth. Prints the table of docs/benchmarks.md.

Items differ in difficulty, models in skill, and seeds of one model scatter around its skill.
"""

import sys

import numpy as np
from scipy.special import expit

from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import Measure
from runcard.model.score import Items, Scale, Score

DIFFICULTY, SEED_SCATTER = 1.5, 0.2
# Name: seeds, samples of each item, and whether the files hold items.
DESIGNS = {
    "Counts alone": (1, 1, False),
    "Items": (1, 1, True),
    "Items, 8 samples each": (1, 8, True),
    "Items, 2 seeds": (2, 1, True),
    "Counts, 3 seeds": (3, 1, False),
    "Items, 3 seeds": (3, 1, True),
}


def truth(skill, seeds):
    """With one seed, the interval is about that very model."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    scatter = np.hypot(DIFFICULTY, SEED_SCATTER if seeds > 1 else 0)
    return float(expit(skill + scatter * nodes) @ weights / weights.sum())


def evaluated(random, ease, skill, design):
    seeds, samples, has_items = design
    scores = []
    for luck in random.normal(0, SEED_SCATTER if seeds > 1 else 0, seeds):
        values = random.binomial(samples, expit(skill + luck + ease)) / samples
        items = Items(np.arange(len(ease), dtype=np.uint64), values) if has_items else None
        scores.append(Score("", "", "", float(values.mean()), Scale.SHARE, n=len(ease), items=items))
    return Measure(tuple(scores))


def rates(design, items, skill, repeats):
    """Coverage of a score, coverage of a difference, and how often equal models are told apart."""
    random = np.random.default_rng(items)
    true_score, true_better = truth(skill, design[0]), truth(skill + 0.3, design[0])
    outcomes = []
    for _ in range(repeats):
        ease = random.normal(0, DIFFICULTY, items)
        base, twin, better = (evaluated(random, ease, skill + more, design) for more in (0, 0, 0.3))
        low, high = base.interval
        least, most = contrast(base, better, 1).difference.interval
        is_false = contrast(base, twin, 1).difference.distinguishable
        outcomes.append((low <= true_score <= high, least <= true_better - true_score <= most, is_false))
    return np.mean(outcomes, axis=0)


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if sys.argv[1:] else 2000
    print("| Files hold | A score is covered | A difference is covered | Equal models are told apart |")
    print("|---|--:|--:|--:|")
    for name, design in DESIGNS.items():
        found = np.array([rates(design, n, skill, repeats) for n in (30, 200, 1300) for skill in (-3, 0)])
        spans = (f"{100 * low:.1f} to {100 * high:.1f}%" for low, high in zip(found.min(0), found.max(0)))
        print(f"| {name} | {' | '.join(spans)} |")
