"""What to do while there is nothing to compare, or a run needs mending: `prerequisite_of`."""

from collections.abc import Sequence

from runcard.compare.outlook.alike import part_with
from runcard.compare.outlook.footing import Footing, is_underway, rows_by_group
from runcard.compare.outlook.results import Mend, Newest, Prerequisite, RunRival, Suggestion
from runcard.compare.results import Group, Report, RunResult
from runcard.diagnose.rule import Severity
from runcard.diagnose.verdict import Verdict
from runcard.model.run import Status


def prerequisite_of(
    report: Report, newest: Newest | None, suggestions: Sequence[Suggestion], footing: Footing
) -> Prerequisite | None:
    if newest is None:
        if len(report.results) != 1:
            return None
        (result,) = report.results
        if _needs_mending(result):
            return Mend(result)
        has_learned = result.diagnosis.verdict == Verdict.IMPROVED and not is_underway(result)
        return RunRival(result) if has_learned and not suggestions and not _may_have_rivals(report) else None
    result = newest.result
    # A run that lost to another setup needs no mending: that setup is the remedy.
    is_first = newest.ranking is not None and newest.row is newest.ranking.placed[0]
    if _needs_mending(result) and (
        is_first or result.run.status == Status.CRASHED or len(report.groups) == 1
    ):
        return Mend(result)
    if newest.apart and newest.experiment is None and not result.has_failed:
        return RunRival(result, newest.apart, _earlier_best(newest, report, footing))
    return None


def _may_have_rivals(report: Report) -> bool:
    """Other runs may have left only their scores, or files that were not read."""
    models = {model.id for table in report.benchmarks.tables for model in table.trained}
    return len(models) > 1 or bool(report.unused or report.skipped or report.hidden_runs)


def _needs_mending(result: RunResult) -> bool:
    return any(finding.severity.reaches(Severity.WARNING) for finding in result.account.findings)


def _earlier_best(newest: Newest, report: Report, footing: Footing) -> Group | None:
    """None unless all the other setups are ranked together."""
    experiment = report.experiment_of(newest.group)
    if experiment is None:
        return None
    others = [group for group in experiment.groups if group is not newest.group]
    if len(others) == 1:
        return others[0]
    part = part_with(others[0], experiment, report)
    if part is None or len(part.groups) < len(others):
        return None
    ranking = footing.ranking_of(part)
    return next(iter(rows_by_group(ranking, part)), None) if ranking else None
