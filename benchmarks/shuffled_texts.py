"""How often shuffled completions get a phrase or a finding. Prints the table of docs/completions.md.

python benchmarks/shuffled_texts.py FOLDER [REPEATS], where FOLDER holds runs with saved completions.
"""

import sys
import warnings
from dataclasses import replace
from itertools import groupby

import numpy as np

import runcard
from runcard.analyse.text.batch import Batch
from runcard.analyse.text.flaws import flaws_in
from runcard.analyse.text.writing import writing_in
from runcard.diagnose.text_flaws import LEAST_RISE, has_grown


def groups_of(sample):
    return [list(group) for _, group in groupby(sample, key=lambda each: (each.step, each.prompt))]


def with_steps_shuffled(sample, random):
    """Each group moves to the step of another, so nothing changes over training."""
    groups = groups_of(sample)
    moved = (groups[at] for at in random.permutation(len(groups)))
    return [replace(each, step=place[0].step) for place, group in zip(groups, moved) for each in group]


def with_rewards_shuffled(sample, random):
    """Within each group, so nothing in a text is paid for."""
    shuffled = []
    for group in groups_of(sample):
        texts = [group[at].text for at in random.permutation(len(group))]
        shuffled += [replace(each, text=text) for each, text in zip(group, texts)]
    return shuffled


def says_something(sample, shuffle):
    """Of the kind that this shuffle makes false."""
    batch = Batch(sample)
    writing = writing_in(batch, flaws_in(batch), {}, count=len(batch), steps=1, is_evaluation=False)
    if shuffle is with_rewards_shuffled:
        return any(
            p.phrases or p.longer_wins or p.pays_for_loops or p.pays_for_empty for p in writing.payments
        )
    flaws = (writing.loops, writing.empty, writing.stray, writing.tag_soup, writing.one_text)
    return bool(
        writing.trends.rose or writing.trends.fell or any(has_grown(f, LEAST_RISE) for f in flaws if f)
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    repeats = int(sys.argv[2]) if sys.argv[2:] else 50
    samples = [run.completions.sample() for run in runcard.load(sys.argv[1]) if run.completions]
    samples = [sample for sample in samples if sample[0].step < sample[-1].step]
    print("| Shuffled | Runs | With a phrase or a finding | In the worst run |\n|---|--:|--:|--:|")
    for name, shuffle in {"Steps": with_steps_shuffled, "Rewards": with_rewards_shuffled}.items():
        rates = [
            np.mean(
                [says_something(shuffle(sample, np.random.default_rng(n)), shuffle) for n in range(repeats)]
            )
            for sample in samples
        ]
        print(f"| {name} | {len(samples)} × {repeats} | {np.mean(rates):.1%} | {max(rates):.0%} |")
