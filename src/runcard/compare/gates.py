"""What `--fail-on regression` and `--fail-on incomplete` fail on."""

from collections.abc import Iterator
from dataclasses import replace

from runcard.compare.obstacles import CurveNoise
from runcard.compare.ranking import Lead, judged
from runcard.compare.results import CurveRanking, Experiment, GroupLevel, Report, RunResult
from runcard.model.run import Status


def regressions(report: Report) -> list[str]:
    """Each group or model that is clearly worse than its baseline or its base model, as a sentence."""
    found = []
    for table in report.benchmarks.tables:
        for gap in table.gaps.values():
            if (
                gap.is_clear
                and gap.gain < 0
                and _is_baseline(gap.baseline.name, gap.baseline.is_base, report)
            ):
                found.append(
                    f"{gap.other.name} is clearly worse than {gap.baseline.name} on {gap.column.label}"
                )
    for experiment in report.experiments:
        found += _worse_groups(experiment)
    return list(dict.fromkeys(found))


def has_baseline(report: Report) -> bool:
    gaps = [gap for table in report.benchmarks.tables for gap in table.gaps.values()]
    if any(_is_baseline(gap.baseline.name, gap.baseline.is_base, report) for gap in gaps):
        return True
    return any(experiment.rankings[0].has_true_baseline for experiment in report.experiments)


def _is_baseline(name: str, is_base: bool, report: Report) -> bool:
    options = report.options
    return is_base or name == options.baseline_model or any(group.name == name for group in options.baselines)


def _worse_groups(experiment: Experiment) -> Iterator[str]:
    """By what the experiment's conclusion rests on: its scores, or else its main curve."""
    ranking, by_scores = experiment.rankings[0], experiment.by_scores
    if not ranking.has_true_baseline:
        return
    baseline = ranking.baseline.group
    scored = by_scores.rows if by_scores else ()
    if base := next((row for row in scored if row.model.group_id == baseline.id), None):
        direction = base.cells[0].measure.direction
        for score in scored:
            gap = score.difference_from(base, len(scored) - 1) if score is not base else None
            if gap and gap.distinguishable and gap.value * direction < 0:
                yield f"{score.model.name} is clearly worse than {baseline.name} on the benchmarks"
    elif ranking.lead not in (Lead.UNLIKE, Lead.SCALED_BY_BETA):
        for row in ranking.rows:
            if _is_clearly_worse(row, ranking):
                yield f"{row.group.name} is clearly worse than {baseline.name} on {ranking.metric.key}"


def _is_clearly_worse(row: GroupLevel, ranking: CurveRanking) -> bool:
    """By the test on seeds. With a single seed, by a gap far beyond the noise of the curves."""
    gap = row.against_baseline
    if gap is None or not gap.value * ranking.metric.direction < 0:
        return False
    if gap.interval or not ranking.has_order:
        return gap.distinguishable
    pair = replace(ranking, rows=(ranking.baseline, row))
    return judged(pair, noise=CurveNoise(ranking)).lead is Lead.FAR_BEYOND_NOISE


def incomplete_runs(report: Report) -> list[str]:
    return [
        f"{result.run.name} ended at step {result.steps_done}" for result in filter(_was_cut, report.results)
    ]


def _was_cut(result: RunResult) -> bool:
    account, status = result.account, result.run.status
    if "incomplete" in account.muted:
        return False
    # A job that was killed leaves nothing but a short log.
    if status is Status.UNKNOWN:
        return any(finding.id == "incomplete" for finding in account.findings)
    return status in (Status.CRASHED, Status.STOPPED)
