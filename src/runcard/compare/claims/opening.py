"""The claims of the lead: whether training helped, which change helped, and what went wrong."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from runcard.compare.claims.changes import mattered_most, outcome_of, what_mattered, with_real_gap
from runcard.compare.claims.choice import (
    among_several,
    beside_others,
    is_a_side_result,
    later_stage,
    main_table,
)
from runcard.compare.claims.gains import Gains, gains_on_scores
from runcard.compare.claims.grounds import Grounds, resting_on
from runcard.compare.claims.leads import lead_on_scores
from runcard.compare.claims.picked import picked_in
from runcard.compare.claims.progress import may_name_a_best, progress_on_curves
from runcard.compare.claims.scores import lone_scores
from runcard.compare.claims.standings import (
    MOST_IN_THE_REST,
    best_first,
    can_list,
    fall_from_peak,
    lone_benchmark,
    other_measure,
    reference_among,
    standings,
    the_rest,
)
from runcard.compare.claims.trouble import trouble_in
from runcard.compare.finishing import stopped_early
from runcard.compare.ranking import Lead
from runcard.compare.results import Experiment, LeadFigure, Opening, Report, RunResult
from runcard.compare.score_results import Model, ScoreTable
from runcard.compare.scores.provenance import is_of_training, is_outsider
from runcard.model.claim import Caveat, Claim, ClaimKind, Claims
from runcard.model.decision import Certainty, Question, Strength
from runcard.model.evaluation import Column
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role
from runcard.names.name import parse
from runcard.names.words import words_in

_LEADS = (ClaimKind.AHEAD, ClaimKind.FAR_AHEAD)
_TIES = (ClaimKind.TIED, ClaimKind.EQUAL)
_LEVEL = (*_TIES, ClaimKind.NO_DIFFERENCE, ClaimKind.HARDLY_MATTERS)
_NOT_RANKED = (ClaimKind.UNLIKE, ClaimKind.UNEQUAL_STARTS)
# So large a share of items without a mark can move a score by more than most gaps.
_MANY_UNMARKED = 0.05
_FEW_GROUPS = 4
# Outcomes that add nothing to what the lead says of each run.
_WITHOUT_RIVAL = (ClaimKind.SOLE_GROUP, ClaimKind.SOLE_RANKED, ClaimKind.NONE_RANKED)


def opening_of(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    opening = _answers(report, grounds, earlier_stages)
    claims = opening.claims
    return replace(opening, claims=(*claims, *picked_in(claims, report), *_unmarked(claims, report)))


def _answers(report: Report, grounds: Grounds, earlier_stages: Mapping[str, str]) -> Opening:
    """Held-out scores answer wherever there are some to compare. Curves answer only in their place."""
    compared = [experiment for experiment in report.experiments if len(experiment.groups) > 1]
    gains = gains_on_scores(report, grounds, earlier_stages)
    if gains and not is_a_side_result(gains.main.column, report):
        # All that is said of one benchmark comes before the next.
        first = [claim for claim in gains.claims if gains.main.column in claim.evidence]
        further = [claim for claim in gains.claims if claim not in first]
        if not further and (later := later_stage(gains.main.column, report)):
            further = list(_settled(standings(*later, grounds)))
        lone = _settled(lone_benchmark(gains.table, gains.main.column, grounds))
        claims = (*first, *_beside(gains, compared, grounds), *further, *lone, *_curves_beside(gains, report))
        figure = LeadFigure(table=gains.table, columns=gains.columns)
        return Opening((*_established(claims), *_trouble(claims, report)), figure)

    table = main_table(report)
    on_scores = _without_a_base(table, compared, report, grounds) if table else ()
    scores_figure = LeadFigure(table=table, columns=_columns(table)) if table else LeadFigure()
    has_rivals = table and table.comparison and on_scores[0].kind != ClaimKind.UNSETTLED
    if table and (several := among_several(table, report)):
        on_scores, has_rivals = (several,), False
    elif table and has_rivals and (others := beside_others(table, report)):
        on_scores += (others,)
    progress = progress_on_curves(report, report.groups) if report.results else None
    if table and progress and _tells_nothing(table) and any(map(_is_a_gain, progress.claims)):
        has_rivals = False
    if has_rivals or progress is None:
        claims = (*_established(on_scores), *_trouble(on_scores, report), *_unknown_base(table))
        if not has_rivals:
            claims += _unused(report)
        return Opening(claims, scores_figure)

    ranked = [
        experiment
        for experiment in compared
        if may_name_a_best(experiment, report) or experiment.rankings[0].lead == Lead.NEGLIGIBLE
    ]
    changes = _changes(ranked) if len(compared) == 1 else what_mattered(ranked)
    if not changes and len(compared) == 1 and not compared[0].rankings[0].has_order:
        changes = _changes(compared)
    if len(compared) == 1 and ranked and changes:
        changes += _rest_on_curves(compared[0], (*progress.claims, *changes))
    changes = tuple(c for c in changes if c.kind not in _NOT_RANKED or _told([c]) & _told(progress.claims))
    if all(claim.kind in _NOT_RANKED for claim in changes):
        changes = (*progress.rest, *changes)
    on_scores = tuple(
        one for one in on_scores if all((one.kind, one.subjects) != (c.kind, c.subjects) for c in changes)
    )
    claims = (*_established((*progress.claims, *changes)), *map(_unless_open, on_scores))
    claims += _unused(report) or _not_checked(claims, report)
    kept_apart = report.kept_apart[:1] if not compared and not table else ()
    figure = scores_figure if on_scores and not progress.claims else progress.figure
    return Opening((*claims, *_trouble(claims, report), *_unknown_base(table), *kept_apart), figure)


def _tells_nothing(table: ScoreTable) -> bool:
    """All score the very same, as at chance."""
    return table.comparison is not None and len(set(table.comparison.means.values())) == 1


def _is_a_gain(curve: Claim[Meaning]) -> bool:
    return curve.numbers.get("sign", 0) > 0 and curve.evidence.direction > 0


def _not_checked(claims: Claims, report: Report) -> Claims:
    """A training loss falls whether or not the model gets better."""
    metrics = [claim.evidence for claim in claims if isinstance(claim.evidence, Meaning)]
    is_only_loss = metrics and all(metric.role == Role.LOSS and not metric.split for metric in metrics)
    return (
        (Claim(ClaimKind.NOT_CHECKED, evidence=None),)
        if is_only_loss and not report.benchmarks.tables
        else ()
    )


def _unused(report: Report) -> Claims:
    if not report.unused:
        return ()
    return (Claim(ClaimKind.RESULTS_UNUSED, numbers={"files": len(report.unused)}, evidence=None),)


def _trouble(claims: Claims, report: Report) -> Claims:
    """An early end or a warning is told only of a run that the lead speaks of, or among very few."""
    told = _told(claims)
    models = [model for table in report.benchmarks.tables for model in table.models]
    told |= {model.group_id for model in models if model.id in told}
    is_small = len(report.groups) <= _FEW_GROUPS
    runs = {run.id for group in report.groups if is_small or group.id in told for run in group.members}
    is_of_runs = any(group.id in told for group in report.groups) or not models
    is_on_scores = bool(claims) and any(model.id in _told(claims[:1]) for model in models)
    is_on_scores = is_on_scores and not isinstance(claims[0].evidence, Meaning)
    kept = []
    for claim in trouble_in(report.results, stopped_early(report)):
        if is_on_scores and _is_answered_by_scores(claim, report):
            continue
        is_grave = claim.kind in (ClaimKind.WENT_WRONG, ClaimKind.BROKEN_TOOLS, ClaimKind.DOUBTED)
        is_of_those_told = all(subject.id in runs for subject in claim.subjects)
        if (is_grave and is_of_runs) or (is_of_those_told and (is_grave or is_of_runs)):
            kept.append(claim)
    return tuple(kept)


def _is_answered_by_scores(claim: Claim[Any], report: Report) -> bool:
    """A mere warning, or a doubt of a training loss. The page still has it."""
    runs = [result for result in report.results if result.id in _told([claim])]
    is_of_losses = not any(result.summary.vocabulary.key(Role.REWARD) for result in runs)
    return claim.kind == ClaimKind.WARNED or (claim.kind == ClaimKind.DOUBTED and is_of_losses)


def _beside(gains: Gains, experiments: Sequence[Experiment], grounds: Grounds) -> Claims:
    """How the other models did, and a fall from a best checkpoint."""
    column, trained, rivals = gains.main.column, gains.table.trained, gains.rivals
    peak = fall_from_peak([gains.main.other], column, grounds) or fall_from_peak(trained, column, grounds)
    told = _told([claim for claim in gains.claims if column in claim.evidence])
    if gains.claims[0].kind == ClaimKind.GAIN_IN_FORMAT:
        return (*_reference(rivals, column, grounds, told), *_settled(peak))
    outsider = _best_outsider(gains)
    if not gains.main.is_tested:
        sweep = () if can_list(rivals) else _sweep(experiments, column)
        others = standings([*rivals, *outsider], column, grounds, told)
        return _settled((*others, *sweep, *peak))
    changes = _changes_beside(gains, experiments, grounds)
    told |= _told(changes)
    rest = _settled(the_rest(rivals, column, grounds, told))
    beyond = _settled(standings(outsider, column, grounds, told))
    ranked = best_first(rivals, column)
    notable = list(dict.fromkeys([*ranked[:1], *filter(None, [reference_among(ranked)])]))
    others = rest or (*_settled(standings(notable, column, grounds, told)), *_sweep(experiments, column))
    return (*changes, *others, *beyond, *_settled(peak))


def _best_outsider(gains: Gains) -> list[Model]:
    """The mark that the project set itself, unless even its base model is above that."""
    base = gains.main.baseline
    ranked = best_first([base, *filter(is_outsider, gains.table.trained)], gains.main.column)
    return [] if ranked[0] is base or ranked[0] in gains.rivals else ranked[:1]


def _told(claims: Sequence[Claim[Any]]) -> set[str]:
    return {subject.id for claim in claims for subject in (*claim.subjects, *claim.against)}


def _settled(claims: Claims) -> Claims:
    return tuple(claim for claim in claims if claim.certainty is not Certainty.OPEN)


def _sweep(experiments: Sequence[Experiment], column: Column) -> Claims:
    scored = [found for found in experiments if found.by_scores and found.by_scores.columns == (column,)]
    return mattered_most(scored[0]) if len(scored) == 1 else ()


def _rest_on_curves(experiment: Experiment, claims: Claims) -> Claims:
    ranking, told = experiment.rankings[0], _told(claims)
    rest = tuple(row.subject for row in ranking.placed if row.subject.id not in told)
    is_one_measure = all(claim.evidence is ranking or claim.evidence == ranking.metric for claim in claims)
    if len(rest) > MOST_IN_THE_REST:
        rest = tuple(row for row in rest if ranking.has_true_baseline and row.id == ranking.baseline.group.id)
    if not ranking.has_order or not is_one_measure or not rest:
        return ()
    return (Claim(ClaimKind.THE_REST, rest, setting=claims[-1].setting, evidence=ranking),)


def _reference(models: Sequence[Model], column: Column, grounds: Grounds, told: Collection[str]) -> Claims:
    """The baseline or the earlier stage, unless it has been told."""
    reference = reference_among(best_first(models, column))
    return _settled(standings([reference], column, grounds, told)) if reference else ()


def line_of(experiment: Experiment, stopped: Collection[RunResult]) -> Claims:
    trouble = trouble_in(experiment.results, stopped)
    grave = [claim for claim in trouble if claim.kind != ClaimKind.WARNED]
    return (_unless_open(outcome_of(experiment)), *grave)


def _changes(experiments: Sequence[Experiment]) -> Claims:
    if len(experiments) != 1:
        return what_mattered(experiments)
    outcome = outcome_of(experiments[0])
    # Training losses are the very same only in copies.
    metric = experiments[0].rankings[0].metric
    is_of_copies = outcome.kind in _TIES and metric.role == Role.LOSS and not experiments[0].by_scores
    return () if outcome.kind in _WITHOUT_RIVAL or (is_of_copies and not metric.split) else (outcome,)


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
        outcome = _outcome_of_table(gains.table, grounds)
    else:
        return ()
    if outcome is None or outcome.kind == ClaimKind.OTHER_BASES or gains.main.column not in outcome.evidence:
        return ()
    told = {subject.id for claim in gains.claims for subject in claim.subjects}
    if all(subject.id in told for subject in outcome.subjects):
        return ()
    return (outcome,) if gains.main.is_clear or outcome.kind in _LEADS else ()


def _curves_beside(gains: Gains, report: Report) -> Claims:
    """Where the scores did not follow a curve that rose."""
    main = gains.main
    if not main.other.group_id:
        return ()
    if main.is_clear or not main.is_tested or "reward" in gains.claims[0].numbers:
        return ()
    groups = [group for group in report.groups if group.id == main.other.group_id]
    return tuple(claim for claim in progress_on_curves(report, groups).claims if claim.numbers["sign"])


def _outcome_of_table(table: ScoreTable, grounds: Grounds) -> Claim[Any] | None:
    ranking = table.comparison
    if ranking is None:
        return None
    claims = resting_on(grounds.of_scores(ranking.means, ranking.columns), lead_on_scores(ranking))
    return with_real_gap(claims[0], ranking)


def _without_a_base(
    table: ScoreTable, experiments: Sequence[Experiment], report: Report, grounds: Grounds
) -> Claims:
    """What the scores show among themselves, if it is known what they are of."""
    ranking = table.comparison
    told = list(ranking.means) if ranking else table.models[-1:]
    if report.results and not all(map(_is_identified, told)):
        column = max(table.columns, key=lambda column: len(column.evaluations))
        values = [model.cells[column].measure.mean for model in table.models if column in model.cells]
        numbers = {"scores": len(values), "least": min(values), "most": max(values)}
        return (Claim(ClaimKind.UNSETTLED, numbers=numbers, evidence=(Question.OWNER, column)),)
    outcome = _outcome_of_table(table, grounds)
    if ranking is None or outcome is None:
        if report.results and not any(map(is_of_training, told)):
            return ()
        lone = lone_scores(table, grounds)
        if report.unused or len(report.benchmarks.tables) > 1 or len(table.models) > 1:
            lone = tuple(replace(claim, caveats=(Caveat.SOME_NOT_COMPARED,)) for claim in lone)
        return (*lone, *fall_from_peak(told, table.columns[0], grounds))
    column = ranking.columns[0]
    scored = [experiment for experiment in experiments if experiment.by_scores]
    if len(scored) == 1 and scored[0].by_scores and len(scored[0].by_scores.rows) == len(told):
        outcome = outcome_of(scored[0])
    claims: Claims = (outcome,)
    if ranking.lead == Lead.UNTESTED or (ranking.lead == Lead.NO_DIRECTION and len(told) > 2):
        claims = standings(told, column, grounds)
        top = ranking.rows[0].difference_from(ranking.rows[1], tests=1)
        if top.interval and not top.distinguishable and top.value and can_list(told):
            claims = (replace(claims[0], numbers={"level": 2}),)
    elif ranking.all_are_level and len(told) > 2 and len(ranking.columns) == 1:
        claims = (replace(standings(told, column, grounds)[0], caveats=(Caveat.WITHIN_NOISE,)),)
    elif outcome.kind == ClaimKind.NO_DIFFERENCE and len(told) > 3 and len(ranking.columns) == 1:
        level = (ranking.rows[0], *ranking.level_with_first)
        if can_list(told) and level == ranking.rows[: len(level)]:
            claims = (replace(standings(told, column, grounds)[0], numbers={"level": len(level)}),)
    if len(ranking.columns) == 1 and ranking.has_order:
        named = claims[0].subjects if claims[0].kind == ClaimKind.STANDINGS else claims[0].subjects[:2]
        said = {subject.id for subject in (*named, *claims[0].against)}
        rest = () if claims[0].kind == ClaimKind.STANDINGS else the_rest(told, column, grounds, said)
        claims += rest or _reference(told, column, grounds, said)
        claims += () if can_list(told) else _sweep(experiments, column)
    if len(ranking.columns) == 1 or claims[0].kind == ClaimKind.STANDINGS:
        claims += other_measure(table, column, grounds)
    outsiders = [model for model in table.trained if is_outsider(model) and model not in told]
    if len(ranking.columns) == 1:
        claims += standings(outsiders, column, grounds)
    return (*claims, *fall_from_peak(told, column, grounds))


def _is_identified(model: Model) -> bool:
    """A score of no run needs a name from its author, and not one that fits several runs."""
    if model.group_id:
        return True
    for scored in model.evaluations:
        owner, subject = scored.owner, scored.score.subject
        is_contested = (
            owner and len(owner.rivals) > 1 and any(c.strength > Strength.PLACED for c in owner.clues)
        )
        # A name that only a folder gave may be that of a run which merely holds the file.
        is_of_its_file = set(words_in(scored.model)) <= set(words_in(scored.score.source.rpartition("/")[2]))
        is_of_its_row = bool(scored.row or scored.is_named)
        is_unclaimed = not (owner and owner.rivals)
        if is_of_its_file or is_of_its_row or is_unclaimed:
            continue
        if is_contested or not (subject.label or subject.model):
            return False
    return True


def _unknown_base(table: ScoreTable | None) -> Claims:
    """Only where a row beside those that are told looks like a base model: to name it would give a gain."""
    if table is None or table.comparison is None:
        return ()
    column = table.comparison.columns[0]
    decisions = [scored.base for scored in column.evaluations if scored.base and not scored.is_base]
    offered = {rival for decision in decisions if decision.answer is None for rival in decision.rivals}
    for model in table.models:
        looks_like_one = is_outsider(model) or parse(model.original_name.rpartition("/")[2]).role
        if looks_like_one and column in model.cells and offered.intersection(model.cells[column].seeds):
            return (Claim(ClaimKind.NO_BASE, evidence=None),)
    return ()


def _unmarked(claims: Claims, report: Report) -> Claims:
    """Of the scores that are told, the one that leaves out the largest share of its items."""
    models = {model.id: model for table in report.benchmarks.tables for model in table.models}
    shares: dict[Claim[None], float] = {}
    for claim in claims:
        columns = claim.evidence if isinstance(claim.evidence, tuple | dict) else ()
        for subject in (subject for subject in (*claim.subjects, *claim.against) if subject.id in models):
            for cell in (cell for column, cell in models[subject.id].cells.items() if column in columns):
                score = max(cell.measure.scores, key=lambda score: score.unmarked)
                items = score.unmarked + (score.n or 0)
                if score.n and score.unmarked >= _MANY_UNMARKED * items:
                    numbers = {"unmarked": score.unmarked, "items": items}
                    shares[Claim(ClaimKind.UNMARKED, (subject,), numbers, evidence=None)] = (
                        score.unmarked / items
                    )
    return (max(shares, key=lambda claim: shares[claim]),) if shares else ()


def _columns(table: ScoreTable) -> tuple[Column, ...]:
    return table.comparison.columns if table.comparison else table.columns


def _established(claims: Claims) -> Claims:
    """A first that is level with others, or is not ranked with them, is not called the best."""
    if any(claim.kind in (*_LEVEL, *_NOT_RANKED) for claim in claims[1:]):
        claims = (replace(claims[0], caveats=(*claims[0].caveats, Caveat.OTHER_FIRST)), *claims[1:])
    return tuple(map(_unless_open, claims))


def _unless_open(claim: Claim[Any]) -> Claim[Any]:
    """In place of a claim on an open decision, the question that is open."""
    for decision in claim.rests_on:
        if decision.certainty is Certainty.OPEN:
            return Claim(ClaimKind.UNSETTLED, evidence=(decision.question, None))
    return claim
