"""A best value at the edge of those tried, and the one to try beyond it. Other parts call `wider_range`."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from runcard.compare.outlook.footing import rows_by_group, went_wrong
from runcard.compare.outlook.results import ExtendRange
from runcard.compare.ranking import Lead, Ranking
from runcard.compare.results import CurveRanking, Experiment, Group, Origin, Report, Varied
from runcard.diagnose.remedies import KNOBS
from runcard.diagnose.verdict import Verdict
from runcard.names.hyperparameters import is_listed, own_name

_FEWEST_VALUES = 3
# As a share of what training gained.
_LUCK_OF_A_SEED = 0.1
# A Trainer works these out from other settings. More of them is a larger budget, and no tuning.
_BUDGETS = ("max_steps", "num_train_epochs")
_DERIVED = (*_BUDGETS, "train_batch_size", "generation_batch_size")
# A count below this is often not allowed, as for the completions of a group.
_LEAST_COUNT = 2
# After a coarse grid, the next step is shorter, since it goes where nothing is known.
_WIDEST_FACTOR, _HALF_A_DECADE = 4, 10 / 3


def wider_range(experiment: Experiment, ranking: Ranking[Any], report: Report) -> ExtendRange | None:
    rows = rows_by_group(ranking, experiment)
    differences = experiment.differences
    best = next(iter(rows), None)
    if best is None or rows[best] is not ranking.placed[0] or ranking.lead == Lead.UNTESTED:
        return None
    if differences.withheld or went_wrong(best):
        return None
    if not any(member.diagnosis.verdict == Verdict.IMPROVED for member in best.members):
        return None
    for setting in differences.independent:
        line = _line_through(best, setting, experiment)
        if best not in line or not _is_tunable(setting):
            continue
        ordered = sorted(line, key=line.__getitem__, reverse=line[best] == min(line.values()))
        ranked = [group for group in ordered if group in rows]
        tried = [line[group] for group in ranked]
        if ordered[-1] is not best or len(set(tried)) < max(len(tried), _FEWEST_VALUES):
            continue
        value = value_beyond(tried)
        if value is None or not _still_gains([rows[group] for group in ranked], ranking):
            continue
        if _may_be_luck([rows[group] for group in ranked], ranking):
            continue
        if not _was_passed(setting, tried, best, report):
            return ExtendRange(experiment, best, setting, tuple(tried), value)
    return None


def _is_tunable(setting: Varied) -> bool:
    """A whole number under an unknown name may be a fold, a version or a port."""
    if own_name(setting.name) in _BUDGETS or "seed" in setting.name.lower():
        return False
    if is_listed(setting.name) or any(knob.is_called(setting.name) for knob in KNOBS):
        return True
    has_fractions = any(isinstance(value, float) and value % 1 for value in setting.by_group.values())
    return setting.origin == Origin.SETTINGS and has_fractions


def _line_through(best: Group, setting: Varied, experiment: Experiment) -> dict[Group, float]:
    """The groups that differ from the best in nothing else, with their values."""
    others = [
        other
        for other in experiment.differences.varied
        if other is not setting and not (other.follows == setting.name and other.name in _DERIVED)
    ]
    line = {}
    for group in experiment.groups:
        value = setting.by_group.get(group.id)
        is_alike = all(other.by_group.get(group.id) == other.by_group.get(best.id) for other in others)
        if is_alike and isinstance(value, int | float) and not isinstance(value, bool):
            line[group] = float(value)
    return line


def _still_gains(rows: Sequence[Any], ranking: Ranking[Any]) -> bool:
    """The last step along the line gained clearly; or each did a little, and the last no less than half."""
    if rows[-2] in ranking.behind:
        return True
    gains = [abs(a.value - rows[-1].value) - abs(b.value - rows[-1].value) for a, b in pairwise(rows)]
    return rows[0] in ranking.behind and min(gains) > 0 and 2 * gains[-1] >= gains[-2]


def _may_be_luck(rows: Sequence[Any], ranking: Ranking[Any]) -> bool:
    """Single seeds end further apart than the noise of their curves shows."""
    best = rows[-1]
    if not isinstance(ranking, CurveRanking) or best.seeds > 1:
        return False
    (result,) = best.levels
    start = result.summary.metrics[result.key_of(ranking.metric)].early.value
    return bool(max(abs(best.value - row.value) for row in rows) < _LUCK_OF_A_SEED * abs(best.value - start))


def value_beyond(tried: Sequence[float]) -> float | None:
    """One more step of the same size or factor. None where that may leave what the setting allows."""
    third, second, last = tried[-3:]
    if min(tried) < 0 or last == 0:
        return None
    value = float(f"{2 * last - second:.6g}")
    if not math.isclose(last - second, second - third) or value <= 0:
        factor = last / second
        if not 1 / _WIDEST_FACTOR <= factor <= _WIDEST_FACTOR:
            factor = _HALF_A_DECADE if factor > 1 else 1 / _HALF_A_DECADE
        value = last * factor
        # After 1e-5, 3e-5 and 1e-4 comes 3e-4.
        rounded = float(f"{value:.1g}")
        are_round = all(float(f"{number:.1g}") == number for number in tried)
        is_near = abs(rounded - value) < abs(value - last) / 3
        value = rounded if are_round and is_near else float(f"{value:.2g}")
        if all(number % 1 == 0 for number in tried):
            value = round(last * factor)
    if all(number % 1 == 0 for number in tried) and value < _LEAST_COUNT:
        return None
    may_be_a_share = max(tried) <= 1
    if (may_be_a_share and value >= 1) or (value - last) * (last - second) <= 0:
        return None
    return value


def _was_passed(setting: Varied, tried: Sequence[float], best: Group, report: Report) -> bool:
    """Some run of the same task, in any experiment and however it ended, went beyond the edge."""
    task = next(task for task in report.tasks if best in task.groups)
    values = []
    for experiment in report.experiments:
        for other in experiment.differences.varied:
            if other.name == setting.name:
                values += [other.by_group.get(group.id) for group in task.groups]
    values += [result.run.settings.get(setting.name) for result in task.results]
    way = tried[-1] - tried[-2]
    return any(isinstance(value, int | float) and (value - tried[-1]) * way > 0 for value in values)
