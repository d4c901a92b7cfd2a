"""The claims on an experiment's curves, in words. `sentence` renders one."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from runcard.common.wording import capital, code_span, counted, digits_to_tell, listed, number, spelled
from runcard.compare.results import CurveRanking, Fate
from runcard.compare.tasks import TaskDifferences
from runcard.model.claim import Caveat, Claim, ClaimKind
from runcard.model.point import Where
from runcard.present.prose.labels import MOST_NAMED, Names, level_text, measure, metric_name
from runcard.present.prose.reasons import fate_text, what_tasks_differ_in, why_set_aside, why_unlike

CurveClaim = Claim[CurveRanking]
_MOST_REASONS = 6
_NO_LEAD = {
    Caveat.IN_DOUBT: ", but that reward is in doubt, so no lead is claimed.",
    Caveat.SCALED_BY_BETA: ", but the loss is scaled by `beta`, which differs here, so no lead is claimed.",
    Caveat.SURVIVORS_ONLY: ", but not all of its runs came through, so no lead is claimed.",
    Caveat.UNTESTED: ", but there are too few points to know their noise.",
    Caveat.NO_DIRECTION: ". Whether higher is better is not known.",
}


def sentence(claim: Claim[Any], names: Names) -> str:
    return _WORDING[claim.kind](claim, names)


def _levels(claim: CurveClaim) -> list[str]:
    return [level_text(subject.value, claim.evidence) for subject in claim.subjects]


def _highest(claim: CurveClaim, names: Names) -> str:
    extreme = "lowest" if claim.evidence.metric.direction < 0 else "highest"
    return (
        f"{names.first(claim.subjects[0])} has the {extreme} {measure(claim.evidence)}, {_levels(claim)[0]}"
    )


def _against_second(claim: CurveClaim, names: Names) -> str:
    return f"{_highest(claim, names)}, against {_levels(claim)[1]} for {names.again(claim.subjects[1])}"


def _ahead(claim: CurveClaim, names: Names) -> str:
    gap = _against_second(claim, names)
    if claim.kind == ClaimKind.FAR_AHEAD:
        return f"{gap} (far beyond the curves' noise, from single seeds)."
    if Caveat.SINGLE_SEEDS in claim.caveats:
        return f"{gap} (beyond the curves' noise, but single seeds cannot rule out chance)."
    return f"{gap}. That lead is larger than the seeds' scatter explains."


def _first(claim: CurveClaim, names: Names) -> str:
    why = claim.caveats[0]
    if why in _NO_LEAD:
        return _against_second(claim, names) + _NO_LEAD[why]
    by_seeds = why == Caveat.UNPROVEN
    if [rival.id for rival in claim.against] == [claim.subjects[1].id]:
        doubt = "these seeds cannot tell the two apart" if by_seeds else "that gap is within the noise"
        return f"{_against_second(claim, names)}, but {doubt}."
    rivals = listed([names.again(rival) for rival in claim.against], MOST_NAMED)
    if by_seeds:
        return f"{_highest(claim, names)}, but these seeds cannot tell it from {rivals}."
    return f"{_highest(claim, names)}, but its lead over {rivals} is within the noise."


def _tied(claim: CurveClaim, names: Names) -> str:
    tie = f"{names.listed(claim.subjects)} have the same {measure(claim.evidence)}, {_levels(claim)[0]}"
    if not claim.against:
        return f"{tie}."
    (behind,) = claim.against
    return f"{tie}, against {level_text(behind.value, claim.evidence)} for {names.plain(behind.name)}."


def _unlike(claim: CurveClaim, names: Names) -> str:
    return f"They are not ranked on {metric_name(claim.evidence)}, since {why_unlike(claim.evidence)}."


def _last(claim: CurveClaim, names: Names) -> str:
    return f"The last is {names.again(claim.subjects[0])}, at {_levels(claim)[0]}."


def _equal(claim: CurveClaim, names: Names) -> str:
    return f"All have the same {measure(claim.evidence)}, {_levels(claim)[0]}."


def _no_difference(claim: CurveClaim, names: Names) -> str:
    return f"No difference shows beyond the noise: {_range(claim)}."


def _hardly_matters(claim: CurveClaim, names: Names) -> str:
    if claim.setting:
        choice = code_span(claim.setting)
    elif len(claim.subjects) > MOST_NAMED:
        choice = "What was varied"
    else:
        groups = listed([names.again(group) for group in claim.subjects])
        choice = f"The choice {'between' if len(claim.subjects) == 2 else 'among'} {groups}"
    return f"{choice} hardly matters here: {_range(claim)}."


def _range(claim: CurveClaim) -> str:
    ranking, values = claim.evidence, [group.value or 0 for group in claim.subjects]
    ends = f"{level_text(min(values), ranking)} and {level_text(max(values), ranking)}"
    if len(values) == 2:
        return f"the {measure(ranking)} is {ends}"
    return f"the {measure(ranking)} is between {ends} for all {spelled(len(values))}"


def _sole(claim: CurveClaim, names: Names) -> str:
    (group,) = claim.subjects
    level = f"{measure(claim.evidence)} is {_levels(claim)[0]}"
    if "deviation" in claim.numbers:
        level += f", with a standard deviation of {number(claim.numbers['deviation'])}"
    if claim.kind == ClaimKind.SOLE_GROUP:
        return f"Over {counted(group.counted, 'seed')}, the {level}."
    return f"Only {names.first(group)} can be ranked: its {level}."


def _none_ranked(claim: CurveClaim, names: Names) -> str:
    return f"No run can be ranked on {metric_name(claim.evidence)}."


def _beginnings(claim: CurveClaim, names: Names) -> str:
    first, second = claim.subjects
    first_start, second_start = number(claim.numbers["first_start"]), number(claim.numbers["second_start"])
    return f"{names.first(first)} began at {first_start} and {names.again(second)} at {second_start}"


def _unequal_starts(claim: CurveClaim, names: Names) -> str:
    return (
        f"No lead is claimed on {metric_name(claim.evidence)}: {_beginnings(claim, names)}, and no known "
        "setting explains that, so they may differ in scale or in starting point. "
        f"They end at {listed(_levels(claim))}."
    )


def _head_start(claim: CurveClaim, names: Names) -> str:
    return f"They differ in {names.setting(claim.setting)}, and {_beginnings(claim, names)}."


def _same_budget(claim: CurveClaim, names: Names) -> str:
    unit = "tokens" if claim.kind == ClaimKind.SAME_TOKENS else "epochs"
    return (
        f"They took {claim.numbers['least']:,.0f} to {claim.numbers['most']:,.0f} steps, but as many {unit}."
    )


def _budgets_differ(claim: CurveClaim, names: Names) -> str:
    point, least, most = claim.evidence.point, claim.numbers["least"], claim.numbers["most"]
    if point.where == Where.STEP:
        budgets = f"Budgets differ, from {least:,.0f} to {most:,.0f} steps"
    else:
        budgets = f"Budgets differ, from {number(least)} to {number(most)} tokens"
    if not claim.subjects:
        return f"{budgets}."
    return f"{budgets}: at {point.words}, {_is_first(claim, names)}."


def _is_first(claim: CurveClaim, names: Names) -> str:
    also = "" if Caveat.OTHER_FIRST in claim.caveats else "also "
    margin = ", within the noise" if Caveat.WITHIN_NOISE in claim.caveats else ""
    return f"{names.again(claim.subjects[0])} is {also}first ({' against '.join(_levels(claim))}{margin})"


def _other_metric_differs(claim: CurveClaim, names: Names) -> str:
    return f"By {metric_name(claim.evidence)}, {_is_first(claim, names)}."


def _other_metric_equal(claim: CurveClaim, names: Names) -> str:
    return f"By {metric_name(claim.evidence)} there is no lead: each is at {_levels(claim)[0]}."


def _against_baseline(claim: CurveClaim, names: Names) -> str:
    (group,), (baseline,) = claim.subjects, claim.against
    difference = claim.numbers["difference"]
    sign, way = (-1, "lower") if difference < 0 else (1, "higher")
    low, high = sorted(sign * claim.numbers[end] for end in ("low", "high"))
    seeds = f"{spelled(group.counted)} and {counted(baseline.counted, 'seed')}"
    if group.counted == baseline.counted:
        seeds = f"{counted(group.counted, 'seed')} each"
    can = "cannot" if Caveat.UNPROVEN in claim.caveats else "are enough to"
    return (
        f"{names.plain(group.name)} is {number(abs(difference), 2)} {way} than {names.plain(baseline.name)} "
        f"(95% interval {number(low, 2)} to {number(high, 2)}); {seeds} {can} tell them apart."
    )


def _trend(claim: CurveClaim, names: Names) -> str:
    correlation, reach = claim.numbers["correlation"], number(claim.numbers["range"], 2)
    way = "higher" if correlation > 0 else "lower"
    return (
        f"{capital(metric_name(claim.evidence))} is {way} where `{claim.setting}` is higher "
        f"(rank correlation {correlation:.2f}), over a range of {reach}."
    )


def _headlines_differ(claim: Claim[TaskDifferences], names: Names) -> str:
    traits = what_tasks_differ_in(claim.evidence)
    return f"Their headline metrics are not compared, since the runs differ in {traits}."


def _went_wrong(claim: Claim[Fate], names: Names) -> str:
    every = "Every seed of " if claim.kind == ClaimKind.ALL_SEEDS_WENT_WRONG else ""
    return f"{every}{names.listed(claim.subjects)} {fate_text(claim.evidence)}."


def _set_aside(claim: CurveClaim, names: Names) -> str:
    ranking = claim.evidence
    results = {result.id: result for result in ranking.set_aside}
    by_reason = defaultdict(list)
    for run in claim.subjects:
        last_seen = "" if run.value is None else f" (then at {level_text(run.value, ranking)})"
        by_reason[why_set_aside(results[run.id], ranking) + last_seen].append(names.plain(run.name))
    told = [f"{listed(runs)} {why}" for why, runs in by_reason.items()]
    if len(told) > _MOST_REASONS + 1:
        told = [*told[:_MOST_REASONS], "and more, which the table marks"]
    return f"Set aside: {'; '.join(told)}."


def _unfinished(claim: CurveClaim, names: Names) -> str:
    reason = "did not finish" if claim.evidence.is_of_whole_runs else "did not get that far"
    return f"{names.listed(claim.subjects)} {reason}."


def _seeds_missing(claim: CurveClaim, names: Names) -> str:
    parts = [
        f"{group.counted} of {group.seeds} seeds of {names.plain(group.name)}" for group in claim.subjects
    ]
    return f"Only {listed(parts, MOST_NAMED)} {'finished' if claim.evidence.is_of_whole_runs else 'count'}."


def _seeds_are_guessed(claim: Claim[tuple[str, ...]], names: Names) -> str:
    which = "each group" if names.are_all(claim.subjects) else names.listed(claim.subjects)
    return (
        f"That the runs of {which} differ only in their seed is a guess from their {listed(claim.evidence)}."
    )


def _beside_scores(claim: CurveClaim, names: Names) -> str:
    first, levels = names.plain(claim.subjects[0].name), " against ".join(_levels(claim))
    ahead = f"{first} has the best {measure(claim.evidence)} ({levels})"
    if claim.kind == ClaimKind.CURVES_FIRST_UNSCORED:
        return f"By the training curves, {ahead}, but it has no such scores."
    if claim.kind == ClaimKind.CURVES_DISAGREE:
        return f"The training curves disagree: {ahead}."
    return f"In training, {ahead}, which the scores do not bear out."


def _start_apart(claim: CurveClaim, names: Names) -> str:
    return f"They start far apart in {metric_name(claim.evidence)}."


def _do_not_part(claim: CurveClaim, names: Names) -> str:
    where = " over the steps that both ran" if Caveat.SHARED_STEPS_ONLY in claim.caveats else ""
    return f"They do not clearly part in {metric_name(claim.evidence)}{where}."


def _part(claim: CurveClaim, names: Names) -> str:
    first, second = claim.subjects
    first_step, last_step = claim.numbers["first_step"], claim.numbers["last_step"]
    when = (
        f"at step {last_step:,}" if first_step == last_step else f"over steps {first_step:,} to {last_step:,}"
    )
    digits = digits_to_tell(first.value or 0, second.value or 0)
    gap = (
        f"{when}, where {names.plain(first.name)} is at {number(first.value, digits)} "
        f"and {names.plain(second.name)} at {number(second.value, digits)}"
    )
    if claim.kind == ClaimKind.PART_EARLIER:
        return f"They also part {gap}."
    if Caveat.WITHIN_NOISE in claim.caveats:
        return f"Their widest gap in {metric_name(claim.evidence)} is {gap}. That may be noise."
    return f"They part in {metric_name(claim.evidence)}, most of all {gap}."


def _lasting_lead(claim: CurveClaim, names: Names) -> str:
    when = f"about step {claim.numbers['step']:,}" if "step" in claim.numbers else "the start"
    state = "They are apart"
    if claim.kind == ClaimKind.STAYS_AHEAD:
        state = f"{names.plain(claim.subjects[0].name)} stays ahead"
    return f"{state} in {metric_name(claim.evidence)} from {when}."


def _fixed(words: str) -> Callable[[Claim[Any], Names], str]:
    """A sentence in which nothing varies but its subjects."""
    return lambda claim, names: words.format(subjects=names.listed(claim.subjects))


_WORDING: dict[ClaimKind, Callable[[Claim[Any], Names], str]] = {
    ClaimKind.AHEAD: _ahead,
    ClaimKind.FAR_AHEAD: _ahead,
    ClaimKind.FIRST: _first,
    ClaimKind.LAST: _last,
    ClaimKind.TIED: _tied,
    ClaimKind.UNLIKE: _unlike,
    ClaimKind.EQUAL: _equal,
    ClaimKind.NO_DIFFERENCE: _no_difference,
    ClaimKind.HARDLY_MATTERS: _hardly_matters,
    ClaimKind.SOLE_GROUP: _sole,
    ClaimKind.SOLE_RANKED: _sole,
    ClaimKind.NONE_RANKED: _none_ranked,
    ClaimKind.UNEQUAL_STARTS: _unequal_starts,
    ClaimKind.HEAD_START: _head_start,
    ClaimKind.SAME_TOKENS: _same_budget,
    ClaimKind.SAME_EPOCHS: _same_budget,
    ClaimKind.BUDGETS_DIFFER: _budgets_differ,
    ClaimKind.OTHER_METRIC_DIFFERS: _other_metric_differs,
    ClaimKind.OTHER_METRIC_EQUAL: _other_metric_equal,
    ClaimKind.AGAINST_BASELINE: _against_baseline,
    ClaimKind.TREND: _trend,
    ClaimKind.HEADLINES_DIFFER: _headlines_differ,
    ClaimKind.LOSS_SCALED_BY_BETA: _fixed(
        "The loss is scaled by `beta`, which differs here, so it does not decide."
    ),
    ClaimKind.WENT_WRONG: _went_wrong,
    ClaimKind.ALL_SEEDS_WENT_WRONG: _went_wrong,
    ClaimKind.SET_ASIDE: _set_aside,
    ClaimKind.UNFINISHED: _unfinished,
    ClaimKind.UNMEASURED: _fixed("{subjects} cannot be ranked."),
    ClaimKind.SEEDS_MISSING: _seeds_missing,
    ClaimKind.SEEDS_ARE_COPIES: _fixed(
        "Seeds of {subjects} are copies of each other, so they give no interval."
    ),
    ClaimKind.SEEDS_ARE_GUESSED: _seeds_are_guessed,
    ClaimKind.MEAN_FLATTERS: _fixed(
        "The mean of {subjects} leaves out seeds that went wrong, so it flatters and gets no interval."
    ),
    ClaimKind.CURVES_DISAGREE: _beside_scores,
    ClaimKind.CURVES_NOT_BORNE_OUT: _beside_scores,
    ClaimKind.CURVES_FIRST_UNSCORED: _beside_scores,
    ClaimKind.UNSCORED: _fixed("The scores leave out {subjects}."),
    ClaimKind.START_APART: _start_apart,
    ClaimKind.DO_NOT_PART: _do_not_part,
    ClaimKind.PART: _part,
    ClaimKind.PART_EARLIER: _part,
    ClaimKind.STAY_APART: _lasting_lead,
    ClaimKind.STAYS_AHEAD: _lasting_lead,
}
