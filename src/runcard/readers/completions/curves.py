"""Curves from completions, for a run that has no log."""

from dataclasses import replace
from itertools import groupby
from statistics import fmean

import numpy as np

from runcard.metrics import evaluation_key
from runcard.model import Completion, Completions, Run, warned
from runcard.readers.rows.columns import check_metric_count, run_of, series_of

_LENGTH = "text/characters"


def run_from(completions: Completions) -> Run:
    points: dict[str, dict[int, float]] = {}
    is_sampled = is_summed = False
    for saved in filter(None, (completions, completions.held_out)):
        sample = saved.sample()
        is_sampled |= len(sample) < saved.count
        # A sum may stand in for the total at every step, or at none.
        summed = all(completion.total is None for completion in sample)
        if summed:
            is_summed |= any(len(completion.rewards) > 1 for completion in sample)
            sample = [replace(completion, total=_sum(completion)) for completion in sample]
        for step, batch in groupby(sample, key=lambda completion: completion.step):
            for key, value in _metrics(list(batch)).items():
                points.setdefault(evaluation_key(key) if saved.is_evaluation else key, {})[step] = value
    check_metric_count(len(points))
    series = {key: series_of(list(own), list(own.values())) for key, own in sorted(points.items())}
    source = "a sample of the saved completions" if is_sampled else "the saved completions"
    warning = f"No log was found with these completions, so the curves are computed from {source}."
    if is_summed:
        warning += " The reward is the sum of the functions, with weights of 1 assumed."
    return warned(replace(run_of(series), completions=completions), warning)


def _sum(completion: Completion) -> float | None:
    given = [reward for reward in completion.rewards.values() if reward is not None]
    return sum(given) if given else None


def _metrics(batch: list[Completion]) -> dict[str, float]:
    metrics = {_LENGTH: fmean(len(completion.text) for completion in batch)}
    for name in dict.fromkeys(name for completion in batch for name in completion.rewards):
        given = [reward for completion in batch if (reward := completion.rewards.get(name)) is not None]
        if given:
            metrics[f"rewards/{name}/mean"] = fmean(given)
    if totals := _totals(batch):
        metrics["reward"] = fmean(totals)
    by_prompt = [_totals(list(group)) for prompt, group in groupby(batch, key=lambda c: c.prompt) if prompt]
    groups = [group for group in by_prompt if len(group) > 1]
    # A prompt that happens to come twice among single ones makes no groups.
    if 2 * len(groups) > len(by_prompt):
        metrics["reward_std"] = fmean(float(np.std(group, ddof=1)) for group in groups)
        metrics["frac_reward_zero_std"] = fmean(min(group) == max(group) for group in groups)
    return metrics


def _totals(completions: list[Completion]) -> list[float]:
    return [completion.total for completion in completions if completion.total is not None]
