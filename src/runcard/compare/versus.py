"""Two groups side by side: what changed between them, and where their curves part."""

import math

from runcard.analyse.noise import jitter
from runcard.analyse.shapes import reached_for_good
from runcard.common.wording import capital, code_span, counted, digits_to_tell, listed, number
from runcard.compare.gaps import Gap, Pair, paired, widest_gap
from runcard.compare.labels import Names, metric_name, setting_text
from runcard.compare.results import Experiment, Group, GroupLevel, Lead, Ranking, Varied
from runcard.model.run import Series

_MOST_CHANGES = 30
_APART = (Lead.CLEAR, Lead.FAR_BEYOND_NOISE, Lead.BEYOND_NOISE, Lead.IN_DOUBT, Lead.SURVIVORS_ONLY)
# The curves have parted once this share of their last gap is there for good.
_PARTED = 0.3
_FEWEST_POINTS = 5
_CODE, _DATA = "code.", "data.fingerprint"


def side_by_side(experiment: Experiment) -> dict[str, str]:
    """By heading. Empty unless there are just two groups."""
    ranking = experiment.rankings[0]
    if len(experiment.groups) != 2 or len(ranking.rows) != 2:
        return {}
    old, names = ranking.baseline.group, Names(experiment)
    (new,) = (group for group in experiment.groups if group is not old)
    code, data = (_recorded(experiment, old, new, prefix) for prefix in (_CODE, _DATA))
    account = {
        "Compared": f"{names.plain(old.name)} → {names.plain(new.name)}",
        "Settings": _settings(experiment, old, new),
        **({"Code and data": code} if code == data else {"Code": code, "Data": data}),
        "Curves": _parting(ranking, names),
    }
    return {heading: text for heading, text in account.items() if text}


def _change(setting: Varied, old: Group, new: Group) -> str:
    before, after = (setting_text(setting.by_group.get(group.id)) for group in (old, new))
    return f"{code_span(setting.name)} {before} → {after}{setting.label.removeprefix(setting.name)}"


def _settings(experiment: Experiment, old: Group, new: Group) -> str:
    differences = experiment.differences
    changes = [_change(s, old, new) for s in differences.varied if not s.name.startswith((_CODE, _DATA))]
    hidden = [
        code_span(name) for name in differences.withheld if name and not name.startswith((_CODE, _DATA))
    ]
    if unnamed := differences.withheld.count(None):
        hidden.append(counted(unnamed, "unlisted setting"))
    sentences = [f"{listed(changes, _MOST_CHANGES)}."] if changes else []
    if hidden:
        also = " also" if changes else ""
        sentences.append(f"They{also} differ in {listed(hidden, _MOST_CHANGES)}, whose values are not shown.")
    if len(differences.unknown) == 2:
        sentences.append("No saved settings were found for either.")
    elif differences.unknown:
        sentences.append(f"Few or no saved settings were found for {differences.unknown[0].name}.")
    return " ".join(sentences) or "The saved ones show no difference."


def _recorded(experiment: Experiment, old: Group, new: Group, prefix: str) -> str:
    """What `ReportCallback` noted. An anonymous report tells only whether it differs."""
    first, second = (
        {name: value for name, value in group.members[0].run.all_settings.items() if name.startswith(prefix)}
        for group in (old, new)
    )
    if not first or not second:
        return "Not recorded for both." if first or second else "Not recorded."
    changed = sorted(name for name in first | second if first.get(name) != second.get(name))
    dirty = (
        " There were uncommitted changes, which are not known."
        if first.get("code.dirty") or second.get("code.dirty")
        else ""
    )
    words = [_in_words(name, experiment) for name in changed if name != "code.dirty"]
    return (
        f"{capital(listed(list(dict.fromkeys(words))))} changed.{dirty}"
        if words
        else f"The same, as far as recorded.{dirty}"
    )


def _in_words(name: str, experiment: Experiment) -> str:
    if name == _DATA:
        return "the fingerprint"
    function = name.removeprefix("code.reward.")
    if function == name:
        return "the commit"
    return (
        f"the source of {code_span(function)}"
        if name in experiment.differences.names
        else "a reward function"
    )


def _parting(ranking: Ranking, names: Names) -> str:
    if len(ranking.placed) < 2:
        return ""
    metric = metric_name(ranking)
    if ranking.starts:
        return f"They start far apart in {metric}."
    if not ranking.level_with_first and ranking.lead not in _APART:
        return ""
    first, second = (_seeds(row, ranking) for row in ranking.placed)
    pair = paired(first, second)
    if not ranking.level_with_first:
        if len(pair.gaps) < _FEWEST_POINTS:
            return ""
        if lasting_lead := _lasting_lead(pair, ranking, names):
            return lasting_lead
    gap = widest_gap(pair)
    if gap is None:
        same_end = max(seed.steps[-1] for seed in first) == max(seed.steps[-1] for seed in second)
        return f"They do not clearly part in {metric}{'' if same_end else ' over the steps that both ran'}."
    if gap.is_clear:
        return f"They part in {metric}, most of all {_gap_text(gap, ranking, names)}."
    return f"Their widest gap in {metric} is {_gap_text(gap, ranking, names)}. That may be noise."


def _lasting_lead(pair: Pair, ranking: Ranking, names: Names) -> str:
    """From when the first in the ranking is ahead, if it still is at the last steps that both ran."""
    direction = ranking.metric.direction
    leads = Series(pair.gaps.steps, pair.gaps.values * direction)
    late = leads.values[-max(len(leads) // 5, 1) :]
    if late.mean() <= 2 * jitter(leads.values) / math.sqrt(len(late)):
        return ""
    step = reached_for_good(leads, _PARTED * float(late.mean()), 1)
    when = "the start" if step == leads.steps[0] else f"about step {step:,}"
    earlier = widest_gap(pair, before=step)
    if earlier and earlier.is_clear:
        return (
            f"{names.plain(ranking.placed[0].group.name)} stays ahead in {metric_name(ranking)} from {when}. "
            f"They also part {_gap_text(earlier, ranking, names)}."
        )
    return f"They are apart in {metric_name(ranking)} from {when}."


def _gap_text(gap: Gap, ranking: Ranking, names: Names) -> str:
    first, second = (names.plain(row.group.name) for row in ranking.placed)
    when = f"over steps {gap.first_step:,} to {gap.last_step:,}"
    if gap.first_step == gap.last_step:
        when = f"at step {gap.last_step:,}"
    digits = digits_to_tell(gap.first_level, gap.second_level)
    first_level, second_level = number(gap.first_level, digits), number(gap.second_level, digits)
    return f"{when}, where {first} is at {first_level} and {second} at {second_level}"


def _seeds(row: GroupLevel, ranking: Ranking) -> list[Series]:
    return [
        result.run.series[result.summary.vocabulary.counterpart(ranking.metric) or ""].finite()
        for result in row.levels
    ]
