"""How often equal groups of seeds are told apart. Prints the table of docs/accuracy.md."""

import numpy as np

from runcard.analyse.groups import welch


def false_claims(seeds, groups, repeats):
    """The share of experiments in which any group is told apart from the first, though all are alike."""
    experiments = np.random.default_rng([seeds, groups]).normal(size=(repeats, groups, seeds))
    return np.mean(
        [
            any(welch(first, other, groups - 1).distinguishable for other in rest)
            for first, *rest in experiments
        ]
    )


if __name__ == "__main__":
    print("| Groups | 2 seeds | 3 seeds | 5 seeds | 10 seeds |\n|---|--:|--:|--:|--:|")
    for groups in (2, 5):
        rates = (f"{false_claims(seeds, groups, 100_000):.1%}" for seeds in (2, 3, 5, 10))
        print(f"| {groups} | {' | '.join(rates)} |")
