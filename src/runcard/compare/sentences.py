"""The small print of a comparison."""

from collections import defaultdict

from runcard.analyse.groups import rank_correlation
from runcard.common.wording import capital, code_span, counted, listed, number, spelled
from runcard.compare.finishing import ended_badly
from runcard.compare.labels import Names, level_text, measure, metric_name, setting_text
from runcard.compare.leads import holds_copies, survivors_only
from runcard.compare.levels import level_at
from runcard.compare.results import Experiment, GroupLevel, Ranking, RunResult, Varied
from runcard.diagnose.verdict import Verdict
from runcard.model.point import Point, Where

_FEWEST_FOR_TREND, _STRONG_TREND = 5, 0.85
_MOST_SENTENCES = 6
_MOST_NAMED, _MOST_SETTINGS_NAMED, _MOST_VALUES_NAMED = 3, 30, 6


def what_was_varied(experiment: Experiment) -> str:
    differences, names = experiment.differences, Names(experiment)
    if len(experiment.groups) == 1:
        return ""
    sentences = []
    if varied := [_with_values(setting, differences.varied) for setting in differences.independent]:
        sentences.append(f"Varied: {'; '.join(varied)}.")
    hidden = [code_span(name) for name in differences.withheld if name]
    if unnamed := differences.withheld.count(None):
        hidden.append(counted(unnamed, "unlisted setting"))
    if hidden:
        also = " also" if varied else ""
        sentences.append(
            f"The runs{also} differ in {listed(hidden, _MOST_SETTINGS_NAMED)}, whose values are not shown."
        )
    if len(differences.unknown) == len(experiment.groups):
        sentences.append(
            f"No settings were found for these runs, so {'more' if sentences else 'anything'} may differ."
        )
    elif differences.unknown:
        unknown = listed([names.plain(group.name) for group in differences.unknown], _MOST_NAMED)
        sentences.append(f"Few or no settings were found for {unknown}.")
    elif not sentences:
        sentences.append("Their saved settings show no difference.")
    return " ".join(sentences)


def _with_values(setting: Varied, varied: tuple[Varied, ...]) -> str:
    values = sorted(set(setting.by_group.values()), key=lambda value: (isinstance(value, str), value))
    shown = (
        ", ".join(map(setting_text, values)) if len(values) <= _MOST_VALUES_NAMED else f"{len(values)} values"
    )
    text = f"{code_span(setting.name)}{setting.label.removeprefix(setting.name)} ({shown})".replace(
        ") (", ": "
    )
    followers = [code_span(other.name) for other in varied if other.follows == setting.name]
    return f"{text}, together with {listed(followers, _MOST_VALUES_NAMED)}" if followers else text


def small_print(experiment: Experiment) -> list[str]:
    """What a reader must know beside the conclusion and the settings."""
    ranking, names = experiment.rankings[0], Names(experiment)
    sentences = [
        experiment.why_this_metric,
        _set_aside(ranking, names),
        *_without_interval(ranking, names),
        _guessed_groups(experiment, names),
        *_against_baseline(ranking, names),
    ]
    return list(filter(None, sentences))


def _set_aside(ranking: Ranking, names: Names) -> str:
    by_reason = defaultdict(list)
    for result, why in ranking.set_aside.items():
        by_reason[why + _last_seen(result, ranking)].append(names.plain(result.run.name))
    told = [f"{listed(runs)} {why}" for why, runs in by_reason.items()]
    if len(told) > _MOST_SENTENCES + 1:
        told = [*told[:_MOST_SENTENCES], "and more, which the table marks"]
    return f"Set aside: {'; '.join(told)}." if told else ""


def _last_seen(result: RunResult, ranking: Ranking) -> str:
    key = result.summary.vocabulary.counterpart(ranking.metric)
    level = level_at(result, key, Point()) if key and result.diagnosis.verdict != Verdict.FAILED else None
    return f" (then at {level_text(level.value, ranking)})" if level else ""


def _without_interval(ranking: Ranking, names: Names) -> list[str]:
    def groups(rows: list[GroupLevel]) -> str:
        return listed([names.plain(row.group.name) for row in rows], _MOST_NAMED)

    sentences = []
    if copied := list(filter(holds_copies, ranking.placed)):
        sentences.append(f"Seeds of {groups(copied)} are copies of each other, so they give no interval.")
    if flattered := [row for row in ranking.placed if survivors_only(row, ranking.set_aside)]:
        sentences.append(
            f"The mean of {groups(flattered)} leaves out seeds that went wrong, so it flatters "
            "and gets no interval."
        )
    return sentences


def _guessed_groups(experiment: Experiment, names: Names) -> str:
    guessed = [group for group in experiment.groups if group.guessed_from]
    if not guessed:
        return ""
    which = (
        "each group"
        if len(guessed) == len(experiment.groups)
        else listed([names.plain(g.name) for g in guessed], _MOST_NAMED)
    )
    grounds = listed(sorted({group.guessed_from for group in guessed}))
    return f"That the runs of {which} differ only in their seed is a guess from their {grounds}."


def _against_baseline(ranking: Ranking, names: Names) -> list[str]:
    if ranking.starts and not ranking.starts.explained_by:
        return []
    tested = [s for s in ranking.rows if s.against_baseline and s.against_baseline.interval]
    return [_against(row, ranking.baseline, names) for row in tested[:_MOST_SENTENCES]]


def _against(row: GroupLevel, baseline: GroupLevel, names: Names) -> str:
    assert row.against_baseline and row.against_baseline.interval
    difference = row.against_baseline
    sign = -1 if difference.value < 0 else 1
    low, high = sorted(sign * end for end in row.against_baseline.interval)
    counts = len(row.levels), len(baseline.levels)
    seeds = (
        f"{counted(counts[0], 'seed')} each"
        if counts[0] == counts[1]
        else f"{spelled(counts[0])} and {counted(counts[1], 'seed')}"
    )
    return (
        f"{names.plain(row.group.name)} is {number(abs(difference.value), 2)} "
        f"{'lower' if sign < 0 else 'higher'} "
        f"than {names.plain(baseline.group.name)} (95% interval {number(low, 2)} to {number(high, 2)}); "
        f"{seeds} {'are enough to' if difference.distinguishable else 'cannot'} tell them apart."
    )


def method(ranking: Ranking) -> str:
    text = f"{capital(measure(ranking).replace('`', ''))} is {_how_measured(ranking)}."
    if any(len(row.levels) > 1 for row in ranking.rows):
        text += " Each of the n runs is one sample, and ± is the standard deviation between them."
    tested = sum(bool(s.against_baseline and s.against_baseline.interval) for s in ranking.rows)
    if tested:
        text += " Intervals are 95%, by Welch's method"
        text += ", widened (Bonferroni) so that all hold together." if tested > 1 else "."
    return text


def _how_measured(ranking: Ranking) -> str:
    if ranking.point.where == Where.BEST:
        best = "evaluation" if ranking.metric.split else "mean over a tenth of its steps (up to a fifth)"
        return f"a run's best {best}, which flatters a noisy run"
    windows = {(level.first_step, level.last_step) for s in ranking.placed for level in s.levels.values()}
    if len(windows) == 1:
        ((first, last),) = windows
        return (
            f"the value at step {last:,}" if first == last else f"the mean over steps {first:,} to {last:,}"
        )
    until = "of its log" if ranking.point.where == Where.END else "until then"
    return f"a run's mean over the last tenth {until} (more of a short log, less where it moves fast)"


def trends(experiment: Experiment) -> list[str]:
    """Descriptions of the sweep's charts. They claim no cause."""
    settings = experiment.differences.independent
    found = (_trend(ranking, setting) for ranking in experiment.rankings for setting in settings)
    return [sentence for sentence in found if sentence]


def _trend(ranking: Ranking, setting: Varied) -> str:
    pairs = []
    for row in ranking.rows:
        value = setting.by_group.get(row.group.id)
        if not isinstance(value, int | float):
            continue
        if row.mean is not None:
            pairs.append((value, row.mean))
        elif any(map(ended_badly, row.group.members)):
            return ""  # A trend among the others would point to the very value that went wrong.
    if len(pairs) < _FEWEST_FOR_TREND:
        return ""
    values, levels = zip(*pairs)
    correlation = rank_correlation(values, levels)
    if abs(correlation) < _STRONG_TREND:
        return ""
    way, reach = "higher" if correlation > 0 else "lower", number(max(levels) - min(levels), 2)
    return (
        f"{capital(metric_name(ranking))} is {way} where `{setting.name}` is higher "
        f"(rank correlation {correlation:.2f}), over a range of {reach}."
    )
