"""What the lead tells beside a gain: the other models, and other measures. Call `with_all_beside`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runcard.analyse.scores.contrasts import contrast
from runcard.compare.claims.among_scores import outcome_of_table, sweep_on, untold_reference
from runcard.compare.claims.changes import outcome_of, what_mattered
from runcard.compare.claims.choice import (
    later_stage,
)
from runcard.compare.claims.gains import Gains
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.progress import progress_on_curves
from runcard.compare.claims.standings import (
    best_first,
    can_list,
    fall_from_peak,
    lone_benchmark,
    reference_among,
    standings,
    the_rest,
)
from runcard.compare.claims.telling import LEADS, settled, told_in
from runcard.compare.results import Experiment, Report
from runcard.compare.score_results import Model
from runcard.compare.scores.provenance import is_of_training, is_outsider
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims


def with_all_beside(
    gains: Gains, experiments: Sequence[Experiment], report: Report, grounds: Grounds
) -> Claims:
    """All that is said of one benchmark comes before the next."""
    column = gains.main.column
    first = [claim for claim in gains.claims if column in claim.evidence]
    further = [claim for claim in gains.claims if claim not in first]
    if not further and (later := later_stage(column, report)):
        further = list(settled(standings(*later, grounds)))
        # These scores leave out a stage, so they give no verdict on the training as a whole.
        first[0] = replace(first[0], caveats=(*first[0].caveats, Caveat.SOME_NOT_COMPARED))
    if weak := _weak_spot(gains, grounds):
        # More gains would only draw the eye from what they cost.
        return (*first, *weak, *(claim for claim in further if _is_a_fall(claim)))
    lone = settled(lone_benchmark(gains.table, column, grounds))
    return (*first, *_beside(gains, experiments, grounds), *further, *lone, *_curves_beside(gains, report))


def _is_a_fall(claim: Claim[Any]) -> bool:
    if claim.kind != ClaimKind.SCORE_CHANGE or Caveat.UNTESTED in claim.caveats:
        return False
    change = (claim.subjects[0].value or 0) - (claim.against[0].value or 0)
    return change > 0 if claim.evidence[0].example.lower_is_better else change < 0


def _weak_spot(gains: Gains, grounds: Grounds) -> Claims:
    """A gain may have cost most of something that the base model was not tested on."""
    model, main = gains.main.other, gains.main.column
    if gains.main.gain <= 0:
        return ()
    columns = [column for column in gains.table.columns if column in model.cells]
    for column in columns:
        is_another = column.example.benchmark != main.example.benchmark
        if column.bases or not is_another or not column.example.has_known_direction:
            continue
        rival = best_first([model, *gains.rivals], column)[0]
        ours, theirs = model.cells[column].measure, rival.cells[column].measure
        is_clear = contrast(ours, theirs, len(columns)).difference.distinguishable
        if is_clear and ours.is_share and ours.mean < theirs.mean / 2:
            subject, against = model.subject_on([column]), rival.subject_on([column])
            numbers = {"rival": rival.mean_on([main])}
            claim = Claim(
                ClaimKind.WEAK_SPOT, (subject,), numbers, against=(against,), evidence=(column, main)
            )
            return settled(resting_on(grounds.of_scores([model, rival], [column]), [claim]))
    return ()


def _beside(gains: Gains, experiments: Sequence[Experiment], grounds: Grounds) -> Claims:
    """How the other models did, and a fall from a best checkpoint."""
    column, trained, rivals = gains.main.column, gains.table.trained, gains.rivals
    peak = fall_from_peak([gains.main.other], column, grounds) or fall_from_peak(trained, column, grounds)
    told = told_in([claim for claim in gains.claims if column in claim.evidence])
    if gains.claims[0].kind == ClaimKind.GAIN_IN_FORMAT:
        return (*untold_reference(rivals, column, grounds, told), *settled(peak))
    outsider = _best_outsider(gains)
    if not gains.main.is_tested:
        sweep = () if can_list(rivals) else sweep_on(experiments, column)
        others = standings([*rivals, *outsider], column, grounds, told)
        return settled((*others, *sweep, *peak))
    changes = _changes_beside(gains, experiments, grounds)
    told |= told_in(changes)
    rest = settled(the_rest(rivals, column, grounds, told))
    beyond = settled(standings(outsider, column, grounds, told))
    ranked = best_first(rivals, column)
    notable = list(dict.fromkeys([*ranked[:1], *filter(None, [reference_among(ranked)])]))
    others = rest or (*settled(standings(notable, column, grounds, told)), *sweep_on(experiments, column))
    return (*changes, *others, *beyond, *settled(peak))


def _best_outsider(gains: Gains) -> list[Model]:
    """The mark that the project set itself, unless even its base model is above that."""
    base = gains.main.baseline
    ranked = best_first([base, *filter(is_outsider, gains.table.trained)], gains.main.column)
    return [] if ranked[0] is base or ranked[0] in gains.rivals else ranked[:1]


def _changes_beside(gains: Gains, experiments: Sequence[Experiment], grounds: Grounds) -> Claims:
    """By scores alone: beside them, a lead in a training curve is no finding."""
    scored = [experiment for experiment in experiments if experiment.by_scores]
    main = gains.main.other
    if len(scored) > 1:
        return what_mattered(scored)
    ranked = list(scored[0].by_scores.means) if scored and scored[0].by_scores else []
    if main in ranked and set(filter(is_of_training, gains.rivals)) <= set(ranked):
        outcome: Claim[Any] | None = outcome_of(scored[0])
    elif gains.table.comparison and main in gains.table.comparison.means:
        outcome = outcome_of_table(gains.table, grounds)
    else:
        return ()
    if outcome is None or outcome.kind == ClaimKind.OTHER_BASES or gains.main.column not in outcome.evidence:
        return ()
    told = {subject.id for claim in gains.claims for subject in claim.subjects}
    if all(subject.id in told for subject in outcome.subjects):
        return ()
    return (outcome,) if gains.main.is_clear or outcome.kind in LEADS else ()


def _curves_beside(gains: Gains, report: Report) -> Claims:
    """Where the scores did not follow a curve that rose."""
    main = gains.main
    if not main.other.group_id:
        return ()
    if main.is_clear or not main.is_tested or "reward" in gains.claims[0].numbers:
        return ()
    groups = [group for group in report.groups if group.id == main.other.group_id]
    return tuple(claim for claim in progress_on_curves(report, groups).claims if claim.numbers["sign"])
