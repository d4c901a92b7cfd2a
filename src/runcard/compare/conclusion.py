"""An experiment's conclusion, with every caveat that changes it."""

from collections import defaultdict

from runcard.common.wording import code_span, counted, listed, number, spelled
from runcard.compare.finishing import extent, fate_of, is_even
from runcard.compare.labels import Names, level_text, measure, metric_name, sole_setting
from runcard.compare.results import Experiment, GroupLevel, Lead, Ranking
from runcard.compare.scores.results import ScoreRanking
from runcard.compare.scores.sentences import lead_by_scores
from runcard.model.point import Where

_MOST_NAMED = 3
# Leads that rest on the numbers, and not on an obstacle to comparing them.
_INFORMATIVE = (
    Lead.CLEAR,
    Lead.UNPROVEN,
    Lead.FAR_BEYOND_NOISE,
    Lead.BEYOND_NOISE,
    Lead.WITHIN_NOISE,
    Lead.NEGLIGIBLE,
)
_A_LEAD = (Lead.CLEAR, Lead.FAR_BEYOND_NOISE, Lead.BEYOND_NOISE)
_AFTER_THE_GAP = {
    Lead.CLEAR: ". That lead is larger than the seeds' scatter explains.",
    Lead.FAR_BEYOND_NOISE: " (far beyond the curves' noise, from single seeds).",
    Lead.BEYOND_NOISE: " (beyond the curves' noise, but single seeds cannot rule out chance).",
    Lead.IN_DOUBT: ", but that reward is in doubt, so no lead is claimed.",
    Lead.SCALED_BY_BETA: ", but the loss is scaled by `beta`, which differs here, so no lead is claimed.",
    Lead.NO_DIRECTION: ". Whether higher is better is not known.",
}


def conclusion(experiment: Experiment) -> str:
    names = Names(experiment)
    if experiment.by_scores:
        sentences = _by_scores(experiment, experiment.by_scores, names)
    else:
        sentences = [
            _claim(experiment, names),
            _head_start(experiment, names),
            _budgets(experiment, names),
            _second_opinion(experiment, names),
            _missing_seeds(experiment.rankings[0], names),
        ]
    return " ".join(filter(None, [*sentences, *_fates(experiment, names)]))


def _by_scores(experiment: Experiment, scores: ScoreRanking, names: Names) -> list[str]:
    models = {model.group_id: model for model in scores.means}
    sentences = [lead_by_scores(scores, lambda model: names.plain(model.name))]
    curves = experiment.rankings[0]
    if curves.lead in (*_A_LEAD, Lead.IN_DOUBT) and len(curves.placed) > 1:
        first, second = curves.placed[:2]
        levels = f"{level_text(first.mean, curves)} against {level_text(second.mean, curves)}"
        ahead = f"{names.plain(first.group.name)} has the best {measure(curves)} ({levels})"
        model = models.get(first.group.id)
        if model is None:
            sentences.append(f"By the training curves, {ahead}, but it has no such scores.")
        elif model is not scores.first and model not in scores.level_with_first:
            sentences.append(f"The training curves disagree: {ahead}.")
        elif scores.level_with_first:
            sentences.append(f"In training, {ahead}, which the scores do not bear out.")
    if unscored := [names.plain(group.name) for group in experiment.groups if group.id not in models]:
        sentences.append(f"The scores leave out {listed(unscored, _MOST_NAMED)}.")
    return sentences


def _claim(experiment: Experiment, names: Names) -> str:
    ranking = experiment.rankings[0]
    if ranking.lead == Lead.NO_RIVAL:
        return _unrivalled(ranking, names)
    first, second, last = ranking.placed[0], ranking.placed[1], ranking.placed[-1]
    what, level = measure(ranking), level_text(first.mean, ranking)
    if ranking.lead == Lead.EQUAL:
        return f"All have the same {what}, {level}."
    if ranking.lead == Lead.UNEQUAL_STARTS:
        return _on_two_scales(ranking, names)
    if ranking.lead == Lead.NEGLIGIBLE:
        setting = sole_setting(experiment)
        subject = code_span(setting.name) if setting else _choice(ranking, names)
        return f"{subject} hardly matters here: {_range(ranking)}."
    if ranking.lead == Lead.WITHIN_NOISE and len(ranking.level_with_first) == len(ranking.placed) - 1:
        return f"No difference shows beyond the noise: {_range(ranking)}."
    extreme = "lowest" if ranking.metric.direction < 0 else "highest"
    claim = f"{names.first(first.group)} has the {extreme} {what}, {level}"
    against = f"{claim}, against {level_text(second.mean, ranking)} for {names.again(second.group)}"
    if ranking.lead in _AFTER_THE_GAP:
        return against + _AFTER_THE_GAP[ranking.lead]
    if ranking.lead == Lead.SURVIVORS_ONLY:
        return f"{against}, but not all of its runs came through, so no lead is claimed."
    by_seeds = ranking.lead == Lead.UNPROVEN
    if ranking.level_with_first == (second,):
        doubt = "these seeds cannot tell the two apart" if by_seeds else "that gap is within the noise"
        claim = f"{against}, but {doubt}."
    else:
        rivals = listed([names.again(rival.group) for rival in ranking.level_with_first], _MOST_NAMED)
        claim += (
            f", but these seeds cannot tell it from {rivals}."
            if by_seeds
            else f", but its lead over {rivals} is within the noise."
        )
    if last is second:
        return claim
    return f"{claim} The last is {names.again(last.group)}, at {level_text(last.mean, ranking)}."


def _unrivalled(ranking: Ranking, names: Names) -> str:
    if not ranking.placed:
        return f"No run can be ranked on {metric_name(ranking)}."
    (only,) = ranking.placed
    level = level_text(only.mean, ranking)
    scatter = f", with a standard deviation of {number(only.deviation)}" if only.deviation is not None else ""
    if len(ranking.rows) == 1:
        return f"Over {counted(len(only.levels), 'seed')}, the {measure(ranking)} is {level}{scatter}."
    return f"Only {names.first(only.group)} can be ranked: its {measure(ranking)} is {level}{scatter}."


def _choice(ranking: Ranking, names: Names) -> str:
    if len(ranking.placed) > _MOST_NAMED:
        return "What was varied"
    groups = listed([names.again(row.group) for row in ranking.placed])
    return f"The choice {'between' if len(ranking.placed) == 2 else 'among'} {groups}"


def _range(ranking: Ranking) -> str:
    low, high = sorted(row.mean or 0 for row in (ranking.placed[0], ranking.placed[-1]))
    ends = f"{level_text(low, ranking)} and {level_text(high, ranking)}"
    if len(ranking.placed) == 2:
        return f"the {measure(ranking)} is {ends}"
    return f"the {measure(ranking)} is between {ends} for all {spelled(len(ranking.placed))}"


def _beginnings(ranking: Ranking, names: Names) -> str:
    assert ranking.starts
    (one, at_first), (other, at_second) = ranking.starts.levels.items()
    return f"{names.first(one)} began at {number(at_first)} and {names.again(other)} at {number(at_second)}"


def _on_two_scales(ranking: Ranking, names: Names) -> str:
    assert ranking.starts
    ends = [level_text(s.mean, ranking) for s in ranking.placed if s.group in ranking.starts.levels]
    return (
        f"No lead is claimed on {metric_name(ranking)}: {_beginnings(ranking, names)}, and no known setting "
        f"explains that, so they may differ in scale or in starting point. They end at {listed(ends)}."
    )


def _head_start(experiment: Experiment, names: Names) -> str:
    ranking = experiment.rankings[0]
    if not ranking.starts or not (cause := ranking.starts.explained_by):
        return ""
    setting = code_span(cause) if cause in experiment.differences.names else "a setting"
    return f"They differ in {setting}, and {_beginnings(ranking, names)}."


def _budgets(experiment: Experiment, names: Names) -> str:
    main, equal = experiment.rankings[0], experiment.at_equal_budget
    results = [result for row in main.placed for result in row.levels]
    steps = extent(results, Where.STEP)
    if steps is None or len(main.placed) < 2 or main.point.where not in (Where.END, Where.BEST):
        return ""
    if equal is None:
        same = "as many tokens" if is_even(extent(results, Where.TOKENS)) else "as many epochs"
        return "" if is_even(steps) else f"They took {steps[0]:,.0f} to {steps[1]:,.0f} steps, but {same}."
    low, high = extent(results, equal.point.where) or steps
    if equal.point.where == Where.STEP:
        budgets = f"Budgets differ, from {low:,.0f} to {high:,.0f} steps"
    else:
        budgets = f"Budgets differ, from {number(low)} to {number(high)} tokens"
    if len(equal.placed) < 2 or main.lead == Lead.UNEQUAL_STARTS:
        return f"{budgets}."
    return f"{budgets}: at {equal.point.words}, {_first_of(equal, main.placed[0], names)}."


def _first_of(ranking: Ranking, usual_first: GroupLevel, names: Names) -> str:
    first = ranking.placed[0]
    is_same = first.group is usual_first.group
    # The usual first may have logged nothing so early.
    rival = next((s for s in ranking.placed[1:] if s.group is usual_first.group), ranking.placed[1])
    levels = f"{level_text(first.mean, ranking)} against {level_text(rival.mean, ranking)}"
    margin = ", within the noise" if rival in ranking.level_with_first else ""
    return f"{names.again(first.group)} is {'also ' if is_same else ''}first ({levels}{margin})"


def _second_opinion(experiment: Experiment, names: Names) -> str:
    """Where another measure of the same runs disagrees, or the main one may mislead."""
    main, *others = experiment.rankings
    for other in others:
        has_all = len(other.placed) == len(main.placed) > 1
        if has_all and other.metric.split and other.lead == Lead.EQUAL and main.lead in _A_LEAD:
            level = level_text(other.placed[0].mean, other)
            return f"By {metric_name(other)} there is no lead: each is at {level}."
        comparable = has_all and other.lead in _INFORMATIVE
        if not comparable or main.lead not in (*_INFORMATIVE, Lead.IN_DOUBT):
            continue
        own = other.row_of(main.placed[0].group)
        is_ahead = own is other.placed[0] and not other.level_with_first
        if main.lead == Lead.IN_DOUBT or (not is_ahead and not main.level_with_first):
            return f"By {metric_name(other)}, {_first_of(other, main.placed[0], names)}."
    return ""


def _missing_seeds(ranking: Ranking, names: Names) -> str:
    parts = [
        f"{len(row.levels)} of {len(row.group.members)} seeds of {names.plain(row.group.name)}"
        for row in ranking.placed
        if len(row.levels) < len(row.group.members)
    ]
    verb = "finished" if ranking.point.where in (Where.END, Where.BEST) else "count"
    return f"Only {listed(parts, _MOST_NAMED)} {verb}." if parts else ""


def _fates(experiment: Experiment, names: Names) -> list[str]:
    ranking = experiment.rankings[0]
    sentences, by_fate = [], defaultdict(list)
    for group in experiment.groups:
        fates = {member: fate_of(member) for member in group.members if fate_of(member)}
        if group.has_seeds and len(fates) == len(group.members) and len(set(fates.values())) == 1:
            sentences.append(f"Every seed of {names.plain(group.name)} {fates[group.members[0]]}.")
            continue
        for member, fate in fates.items():
            by_fate[fate].append(names.plain(member.run.name))
    sentences += [f"{listed(runs, _MOST_NAMED)} {fate}." for fate, runs in by_fate.items()]
    unplaced = [s for s in ranking.rows if not s.levels and not all(map(fate_of, s.group.members))]
    if unplaced:
        groups = listed([names.plain(row.group.name) for row in unplaced], _MOST_NAMED)
        reason = (
            "did not finish" if ranking.point.where in (Where.END, Where.BEST) else "did not get that far"
        )
        measured = all(
            m.summary.vocabulary.counterpart(ranking.metric) for s in unplaced for m in s.group.members
        )
        sentences.append(f"{groups} {reason if measured else 'cannot be ranked'}.")
    return sentences
