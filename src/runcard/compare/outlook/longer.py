"""More steps: `longer_training` for a curve that still rises, `settling_steps` for a gain in doubt."""

import numpy as np

from runcard.analyse.quantiles import student_ppf
from runcard.compare.outlook.footing import is_underway
from runcard.compare.outlook.results import SettleGain, TrainLonger
from runcard.compare.outlook.slopes import Slope, late_slope
from runcard.compare.results import Experiment, Group, Report, RunResult
from runcard.diagnose.rule import Severity
from runcard.diagnose.verdict import Verdict
from runcard.model.run import Status
from runcard.names.metrics import Meaning

# The last third of the steps must have brought this share of the whole gain. A straight line brings a third.
_STRETCH, _LEAST_OF_GAIN = 1 / 3, 0.12
_SURE = 0.99
_NEARLY_FULL = 0.95
_LONGER = 1.2


def longer_training(group: Group, experiment: Experiment | None, report: Report) -> TrainLonger | None:
    metric = _metric_to_follow(group.members[0])
    if metric is None:
        return None
    task = next(task for task in report.tasks if group in task.groups)
    longest = max(member.run.last_step for member in group.members)
    if any(max(r.run.last_step, r.run.planned_steps or 0) > _LONGER * longest for r in task.results):
        return None
    if not all(_ended_well(member, Verdict.IMPROVED) for member in group.members) or _scores_stood_still(
        group, report
    ):
        return None
    slopes = [slope for member in group.members if (slope := _lasting_gain(member, metric))]
    if 2 * len(slopes) <= len(group.members):
        return None
    steps = min(slope.steps for slope in slopes)
    every = [late_slope(m.run.series[m.key_of(metric)].finite(), _STRETCH) for m in group.members]
    change = float(np.mean([slope.per_step for slope in every if slope])) * steps
    return TrainLonger(experiment, group, metric, change, steps)


def settling_steps(result: RunResult, report: Report) -> SettleGain | None:
    """Where there are scores, they tell better whether it learned."""
    metric = _metric_to_follow(result)
    levels = result.summary.metrics.get(result.summary.headline or "")
    if metric is None or levels is None or report.benchmarks.tables:
        return None
    has_gained = metric.direction * (levels.late.value - levels.early.value) > 0
    return SettleGain(result, metric) if has_gained and _ended_well(result, Verdict.INCONCLUSIVE) else None


def _metric_to_follow(result: RunResult) -> Meaning | None:
    metric = result.summary.vocabulary.meanings.get(result.summary.headline or "")
    # A training loss goes on falling long after that has stopped helping.
    if metric is None or not metric.direction or (metric.direction < 0 and not metric.split):
        return None
    return metric


def _ended_well(result: RunResult, verdict: Verdict) -> bool:
    diagnosis = result.diagnosis
    if is_underway(result) or result.run.status in (Status.CRASHED, Status.STOPPED):
        return False
    has_trouble = any(finding.severity.reaches(Severity.WARNING) for finding in diagnosis.findings)
    return diagnosis.verdict == verdict and not has_trouble


def _scores_stood_still(group: Group, report: Report) -> bool:
    """An earlier checkpoint scored better, or none of its scores is clearly above the base model's."""
    gaps = [gap for table in report.benchmarks.tables for gap in table.gaps.values()]
    gaps = [gap for gap in gaps if gap.other.group_id == group.id and gap.baseline.is_base]
    model = report.benchmarks.model_of(group.id)
    for cell in model.cells.values() if model else ():
        earlier = [measure.direction * measure.mean for measure in cell.history.values()]
        if earlier and max(earlier) > cell.measure.direction * cell.measure.mean:
            return True
    return bool(gaps) and not any(gap.is_clear and gap.gain > 0 for gap in gaps)


def _lasting_gain(result: RunResult, metric: Meaning) -> Slope | None:
    key, direction = result.key_of(metric), metric.direction
    levels = result.summary.metrics.get(key)
    if levels is None or (direction > 0 and levels.max <= 1 and levels.late.value > _NEARLY_FULL):
        return None
    series = result.run.series[key].finite()
    slope, at_the_end = late_slope(series, _STRETCH), late_slope(series, _STRETCH / 2)
    if slope is None:
        return None
    pace = direction * slope.per_step
    is_clear = pace > student_ppf(slope.points - 2, _SURE) * slope.error
    matters = pace * slope.steps >= _LEAST_OF_GAIN * abs(levels.late.value - levels.early.value)
    if at_the_end is None:
        lasts = direction * (series.values[-1] - series.values[-2]) > 0
    else:
        lasts = direction * at_the_end.per_step > pace / 3
    return slope if is_clear and matters and lasts else None
