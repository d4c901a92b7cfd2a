"""What to do while there is nothing to compare, or a run needs mending: `prerequisite_of`."""

from runcard.compare.likeness import differing_among
from runcard.compare.outlook.alike import has_seam, part_with
from runcard.compare.outlook.footing import Footing, is_underway, rows_by_group
from runcard.compare.outlook.results import Mend, Newest, Outlook, Prerequisite, RunRival, Underway
from runcard.compare.results import Group, Report, RunResult
from runcard.diagnose.rule import Severity
from runcard.diagnose.verdict import Verdict
from runcard.model.run import Status


def prerequisite_of(report: Report, outlook: Outlook, footing: Footing) -> Prerequisite | None:
    if len(report.results) == 1:
        return _for_the_only_run(report, outlook)
    for found in outlook.underway:
        if _is_worth_resuming(found):
            return Mend(found.result, was_ahead=True)
    newest = outlook.newest
    if newest is None:
        return None
    result = newest.result
    # A run that lost to another setup needs no mending: that setup is the remedy.
    is_first = newest.ranking is not None and newest.row is newest.ranking.placed[0]
    stands_alone = newest.has_seam or result.run.status == Status.CRASHED or len(report.groups) == 1
    if _needs_mending(result) and (is_first or stands_alone):
        return Mend(result)
    if newest.apart and newest.experiment is None and not (result.has_failed or newest.has_seam):
        return RunRival(result, newest.apart, _earlier_best(newest, report, footing))
    return None


def _is_worth_resuming(found: Underway) -> bool:
    """Not where scores rank the runs, or where the setup has been run again."""
    result, experiment = found.result, found.experiment
    if result.run.status != Status.CRASHED or found.place > 1 or experiment.by_scores:
        return False
    is_a_seed = any(group.has_seeds and result in group.members for group in experiment.groups)
    return result.diagnosis.verdict == Verdict.IMPROVED and not result.went_wrong and not is_a_seed


def _for_the_only_run(report: Report, outlook: Outlook) -> Prerequisite | None:
    (result,) = report.results
    if _needs_mending(result):
        return Mend(result)
    has_learned = result.diagnosis.verdict == Verdict.IMPROVED and not is_underway(result)
    if has_learned and not outlook.suggestions and not _may_have_rivals(report):
        return RunRival(result)
    return None


def _may_have_rivals(report: Report) -> bool:
    """Other runs may have left only their scores, or files that were not read."""
    models = {model.id for table in report.benchmarks.tables for model in table.trained}
    return len(models) > 1 or bool(report.unused or report.skipped or report.hidden_runs)


def _needs_mending(result: RunResult) -> bool:
    return any(finding.severity.reaches(Severity.WARNING) for finding in result.account.findings)


def _earlier_best(newest: Newest, report: Report, footing: Footing) -> Group | None:
    """Of those that the newest does not repeat. None unless all the other setups are ranked together."""
    experiment = report.experiment_of(newest.group)
    if experiment is None:
        return None
    metric, differences = experiment.rankings[0].metric, experiment.differences
    others = [
        group for group in experiment.groups if group is not newest.group and not has_seam(group, metric)
    ]
    part = part_with(others[0], experiment, report) if others else None
    ranking = footing.ranking_of(part) if part and len(part.groups) == len(others) else None
    if part is None or ranking is None:
        return None
    tuned = set(differing_among(others, differences))
    for group in rows_by_group(ranking, part):
        if tuned.intersection(differing_among([group, newest.group], differences)):
            return group
    return None
