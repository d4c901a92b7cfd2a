"""What a comparison shows, in words."""

from runcard.analysis.groups import rank_correlation
from runcard.results import Ranking, Standing, Task, Varied
from runcard.wording import capital, code_span, counted, digits_to_tell, listed, number, spelled, uncapital

_FEWEST_FOR_TREND, _STRONG_TREND = 5, 0.85
_MOST_SENTENCES = 6
_MOST_WITHHELD_NAMED = 30


def metric_name(ranking: Ranking) -> str:
    return uncapital(ranking.metric.label) if ranking.metric.role else ranking.metric.key


def digits(ranking: Ranking) -> int:
    """Enough to tell the best from the worst and from the middle."""
    means = [standing.mean for standing in ranking.standings if standing.mean is not None]
    return digits_to_tell(*means[:2], means[len(means) // 2], means[-1]) if means else 3


def conclusion(ranking: Ranking) -> str:
    first, name = ranking.standings[0], metric_name(ranking)
    if first.mean is None:
        return f"No run logged a usable {name}."
    level = number(first.mean, digits(ranking))
    if len(ranking.standings) == 1:
        seeds, scatter = counted(len(first.levels), "seed"), number(first.deviation)
        return f"Over {seeds}, the late {name} is {level}, with a standard deviation of {scatter}."
    if all(standing.mean == first.mean for standing in ranking.standings):
        return f"All have the same late {name}, {level}."
    extreme = "lowest" if ranking.metric.direction < 0 else "highest"
    best = f"{first.group.name} has the {extreme} late {name}, {level}"
    if ranking.clear_lead:
        return f"{best}, and its lead is larger than the seeds' scatter explains."
    if min(len(standing.levels) for standing in ranking.standings[:2]) == 1:
        return f"{best}; but a single seed cannot show that a lead is more than chance."
    return f"{best}, but these seeds do not show that it beats all the others."


def small_print(task: Task) -> list[str]:
    """What a reader must know beside the conclusion."""
    ranking = task.rankings[0]
    return [*ranking.remarks, *_withheld(task), *_against_baseline(ranking)]


def _withheld(task: Task) -> list[str]:
    if not task.withheld:
        return []
    names = [code_span(name) for name in task.withheld if name]
    if unnamed := task.withheld.count(None):
        names.append(counted(unnamed, "unlisted setting"))
    also = " also" if task.varied else ""
    return [f"The runs{also} differ in {listed(names, _MOST_WITHHELD_NAMED)}, whose values are not shown."]


def _against_baseline(ranking: Ranking) -> list[str]:
    tested = [s for s in ranking.standings if s.against_baseline and s.against_baseline.interval]
    return [_against(standing, ranking.baseline) for standing in tested[:_MOST_SENTENCES]]


def _against(standing: Standing, baseline: Standing) -> str:
    assert standing.against_baseline and standing.against_baseline.interval
    difference = standing.against_baseline
    sign = -1 if difference.value < 0 else 1
    low, high = sorted(sign * end for end in standing.against_baseline.interval)
    counts = len(standing.levels), len(baseline.levels)
    seeds = (
        f"{counted(counts[0], 'seed')} each"
        if counts[0] == counts[1]
        else f"{spelled(counts[0])} and {counted(counts[1], 'seed')}"
    )
    return (
        f"{standing.group.name} is {number(abs(difference.value), 2)} {'lower' if sign < 0 else 'higher'} "
        f"than {baseline.group.name}, from {number(low, 2)} to {number(high, 2)}; "
        f"{seeds} {'are enough to' if difference.distinguishable else 'cannot'} tell them apart."
    )


def method(ranking: Ranking) -> str:
    after, end = ranking.window
    text = f"Late {metric_name(ranking)} is the mean over steps {after + 1:,} to {end:,}"
    missing = sum(standing.levels.count(None) for standing in ranking.standings)
    text += f". It is missing for {counted(missing, 'run')}." if missing else ", which every run reached."
    if any(len(standing.levels) > 1 for standing in ranking.standings):
        text += " Each of the n runs is one sample, and ± is the standard deviation between them."
    tested = sum(bool(s.against_baseline and s.against_baseline.interval) for s in ranking.standings)
    if tested:
        text += " Intervals are 95%, by Welch's method"
        text += ", widened (Bonferroni) so that all hold together." if tested > 1 else "."
    return text


def trends(task: Task) -> list[str]:
    """Descriptions of the sweep's charts. They claim no cause."""
    found = (_trend(ranking, setting) for ranking in task.rankings for setting in task.varied)
    return [sentence for sentence in found if sentence]


def _trend(ranking: Ranking, setting: Varied) -> str:
    pairs = []
    for standing in ranking.standings:
        value = setting.by_group.get(standing.group.id)
        if standing.mean is not None and isinstance(value, int | float):
            pairs.append((value, standing.mean))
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
