"""Curves from all saved completions, for a run that has no log."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np

from runcard.model.completion import Completion, Completions
from runcard.model.notice import Code
from runcard.model.run import Floats, Run, Series, Steps, warned
from runcard.names.metrics import evaluation_key
from runcard.read.completions.sampling import stable_hash
from runcard.read.rows.columns import check_metric_count, run_of, series_of

_LENGTH = "text/characters"
# Within a group, the advantage is a straight line of the reward. Saved figures may be rounded.
_STRAIGHT, _MOST_CROOKED_GROUPS = 0.99, 0.1
# Rewards are saved in single precision, so smaller differences are rounding.
_LEAST_REWARD_SPREAD, _LEAST_ADVANTAGE_SPREAD = 1e-5, 0.01
_CURVES_FROM_COMPLETIONS = Code(
    "curves-from-completions",
    "No log was found with these completions, so the curves are computed from the saved completions.{remark}",
)


class _Column:
    """A number for each completion that has one. There may be millions, so no objects are kept."""

    def __init__(self) -> None:
        self.steps, self.values = array("q"), array("d")

    def add(self, step: int, value: float) -> None:
        self.steps.append(step)
        self.values.append(value)

    def means(self) -> Series:
        steps, values = np.asarray(self.steps), np.asarray(self.values)
        order = np.argsort(steps, kind="stable")
        distinct, starts = np.unique(steps[order], return_index=True)
        return series_of(distinct.tolist(), [fmean(part) for part in np.split(values[order], starts[1:])])


class _Rewards(_Column):
    """Whole rewards, with what tells their groups."""

    def __init__(self) -> None:
        super().__init__()
        self.prompts, self.advantages = array("Q"), array("d")

    def add_of(self, completion: Completion, reward: float) -> None:
        self.add(completion.step, reward)
        self.prompts.append(stable_hash(completion.prompt) if completion.prompt else 0)
        self.advantages.append(np.nan if completion.advantage is None else completion.advantage)

    def groups(self) -> Iterator[Steps]:
        """The positions of each prompt's completions at each step."""
        steps, prompts = np.asarray(self.steps), np.asarray(self.prompts)
        order = np.lexsort((prompts, steps))
        order = order[prompts[order] != 0]
        if len(order):
            ends = np.flatnonzero((np.diff(steps[order]) != 0) | (np.diff(prompts[order]) != 0)) + 1
            for start, stop in zip([0, *ends.tolist()], [*ends.tolist(), len(order)]):
                yield order[start:stop]


def run_from(completions: Completions) -> Run:
    """A run whose rewards and lengths are the means of its completions at each step."""
    series: dict[str, Series] = {}
    remark = ""
    for saved in filter(None, (completions, completions.held_out)):
        columns, totals, sums = _read(saved)
        # A sum may stand in for the total at every step, or at none.
        rewards = totals if totals.values else sums
        is_assumed = rewards is sums and sum(key != _LENGTH for key in columns) > 1
        if is_assumed and _advantages_contradict(sums):
            remark = " The whole reward is left out: it is not the plain sum of the functions."
        elif rewards.values:
            columns |= {"reward": rewards, **_spreads(rewards)}
            if is_assumed and not remark:
                remark = " The reward is the sum of the functions, with weights of 1 assumed."
        for key, column in columns.items():
            series[evaluation_key(key) if saved.is_evaluation else key] = column.means()
    check_metric_count(len(series))
    warning = _CURVES_FROM_COMPLETIONS.notice(remark=remark)
    return warned(replace(run_of(dict(sorted(series.items()))), completions=completions), warning)


def _read(saved: Completions) -> tuple[dict[str, _Column], _Rewards, _Rewards]:
    """The length and each function, by metric; the saved totals; and the sums of the functions."""
    columns: dict[str, _Column] = defaultdict(_Column)
    totals, sums = _Rewards(), _Rewards()
    for completion in saved:
        columns[_LENGTH].add(completion.step, len(completion.text))
        given = {name: reward for name, reward in completion.rewards.items() if reward is not None}
        for name, reward in given.items():
            columns[f"rewards/{name}/mean"].add(completion.step, reward)
        check_metric_count(len(columns))
        if completion.total is not None:
            totals.add_of(completion, completion.total)
        elif given:
            sums.add_of(completion, sum(given.values()))
    return dict(columns), totals, sums


def _spreads(rewards: _Rewards) -> dict[str, _Column]:
    deviations, ties = _Column(), _Column()
    balance: dict[int, int] = defaultdict(int)
    values = np.asarray(rewards.values)
    groups = []
    for members in rewards.groups():
        step = rewards.steps[members[0]]
        balance[step] += 1 if len(members) > 1 else -1
        if len(members) > 1:
            group = values[members]
            groups.append((step, float(group.std(ddof=1)), group.min() == group.max()))
    for step, deviation, is_tied in groups:
        # A prompt that happens to come twice among single ones makes no groups.
        if balance[step] > 0:
            deviations.add(step, deviation)
            ties.add(step, float(is_tied))
    return {"reward_std": deviations, "frac_reward_zero_std": ties} if deviations.values else {}


def _advantages_contradict(sums: _Rewards) -> bool:
    """Whether the trainer cannot have got its advantages from these rewards."""
    values, advantages = np.asarray(sums.values), np.asarray(sums.advantages)
    varied = crooked = 0
    for members in sums.groups():
        # False too where an advantage is missing.
        if np.ptp(advantages[members]) > _LEAST_ADVANTAGE_SPREAD:
            varied += 1
            crooked += not _is_straight(values[members], advantages[members])
    return crooked > _MOST_CROOKED_GROUPS * varied


def _is_straight(rewards: Floats, advantages: Floats) -> bool:
    return bool(np.ptp(rewards) > _LEAST_REWARD_SPREAD and np.corrcoef(rewards, advantages)[0, 1] > _STRAIGHT)
