from enum import Enum, auto

from runcard.analyse.change import contrast
from runcard.analyse.levels import end_window
from runcard.analyse.scores.by_step import ScoresByStep
from runcard.analyse.scores.texts import items_text, points
from runcard.common.wording import capital, listed
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import journey
from runcard.diagnose.remedies import READ_COMPLETIONS, Tip
from runcard.diagnose.rule import Effect, Finding, Limits, Mention, NotChecked, Rule, Severity
from runcard.diagnose.scores import score_journey
from runcard.names.metrics.roles import REINFORCEMENT, Role

# Of the gain that matters: a score that is seen to rise by this share of it has not stayed put.
_A_HINT = 0.4
# The share of the reward's rise that must lie between the first and the last evaluation.
_SPANNED = 0.25
_DOUBLED = (1.85, 2.15)


class _Outcome(Enum):
    ROSE = auto()
    FELL = auto()
    STAYED = auto()
    # Neither can be shown.
    MAY_HAVE_RISEN = auto()
    UNKNOWN = auto()


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    if not evidence.summary.scores_by_step:
        raise NotChecked("no benchmark score is tied to this run")
    reward = evidence.key(Role.REWARD, training_only=True)
    benchmarks = [
        benchmark for benchmark in evidence.summary.scores_by_step if benchmark.first is not benchmark.last
    ]
    if not benchmarks:
        raise NotChecked("it needs a score of the base model, or of two checkpoints")
    if evidence.moved(reward) <= 0:
        return None
    benchmarks = [benchmark for benchmark in benchmarks if _spans_the_rise(evidence, reward, benchmark)]
    if not benchmarks:
        raise NotChecked("the reward did not clearly rise between the evaluated steps")
    outcomes = {benchmark: _outcome(benchmark, len(benchmarks), limits) for benchmark in benchmarks}
    # One benchmark among several may well stay or fall in an honest run.
    if _Outcome.ROSE in outcomes.values():
        return None
    fell = [benchmark for benchmark, outcome in outcomes.items() if outcome == _Outcome.FELL]
    stayed = [benchmark for benchmark, outcome in outcomes.items() if outcome == _Outcome.STAYED]
    if not (fell or stayed) or _Outcome.MAY_HAVE_RISEN in outcomes.values():
        raise NotChecked("there are too few items or checkpoints to tell whether the scores rose")
    main, *others = fell + stayed
    details = [_why_clear(main, len(benchmarks), has_fallen=bool(fell))]
    if main.first_step > evidence.summary.metrics[reward].early.last_step:
        details.append(f"No score is known from before step {main.first_step:,}.")
    if others:
        details.append(f"There is no gain on {listed([benchmark.label for benchmark in others])} either.")
    verb = "fell" if fell else "did not move: it went"
    return Finding(
        Severity.WARNING,
        (reward,),
        (),
        f"The reward {_rose(evidence, reward)}, but {_name(main)} {verb} {score_journey(main)}.",
        " ".join(details),
    )


def _name(benchmark: ScoresByStep) -> str:
    metric = benchmark.last.scores[0].metric
    return benchmark.label if metric in benchmark.label else f"{metric} on {benchmark.label}"


def _spans_the_rise(evidence: Evidence, reward: str, benchmark: ScoresByStep) -> bool:
    metric = evidence.summary.metrics[reward]
    if benchmark.first_step <= metric.early.last_step and benchmark.last_step >= metric.late.first_step:
        return True
    start, start_points = _level(evidence, reward, benchmark.first_step)
    end, end_points = _level(evidence, reward, benchmark.last_step)
    rise = contrast(start, end, (start_points, end_points), metric.noise)
    return rise.clear and rise.difference >= _SPANNED * (metric.late.value - metric.early.value)


def _level(evidence: Evidence, reward: str, step: int) -> tuple[float, int]:
    """The mean around a step, and the number of points in it."""
    series, metric = evidence.finite(reward), evidence.summary.metrics[reward]
    if step <= metric.early.last_step:
        return metric.early.value, metric.early.points
    if step >= metric.late.first_step:
        return metric.late.value, metric.late.points
    reach = max(end_window(len(series)) // 2, 1)
    at = int(series.steps.searchsorted(step))
    around = series.values[max(at - reach, 0) : at + reach]
    return float(around.mean()), len(around)


def _outcome(benchmark: ScoresByStep, tests: int, limits: Limits) -> _Outcome:
    bounds, direction = benchmark.gain_bounds(tests), benchmark.last.direction
    gain = (benchmark.last.mean - benchmark.first.mean) * direction
    if bounds and bounds[0] > 0:
        return _Outcome.ROSE
    if bounds and bounds[1] < 0:
        return _Outcome.FELL
    if not benchmark.last.is_share:
        return _Outcome.MAY_HAVE_RISEN if gain > 0 else _Outcome.UNKNOWN
    # Near either end, less is a great deal.
    matters = min(limits["gain"], benchmark.first.mean / 2, (1 - benchmark.first.mean) / 2)
    matters = max(matters, limits["gain"] / 5)
    if gain >= _A_HINT * matters:
        return _Outcome.MAY_HAVE_RISEN
    most = _most_gain(benchmark, tests)
    return (
        _Outcome.STAYED
        if most is not None and most < matters and gain > -limits["gain"]
        else _Outcome.UNKNOWN
    )


def _most_gain(benchmark: ScoresByStep, tests: int) -> float | None:
    bounds = benchmark.gain_bounds(tests)
    found = (bounds[1] if bounds else None, benchmark.most_gain_by_trend(tests))
    return min((bound for bound in found if bound is not None), default=None)


def _why_clear(benchmark: ScoresByStep, tests: int, *, has_fallen: bool) -> str:
    items = items_text(benchmark.last.n)
    if has_fallen:
        return f"That is more than the noise of {items}."
    most = _most_gain(benchmark, tests) or 0
    gain = f"a gain of over {points(most, benchmark.last)}" if most > 0 else "a gain"
    if most == benchmark.most_gain_by_trend(tests):
        trend = f"The trend over {len(benchmark.from_the_start)} evaluations"
        return f"{trend} rules out {gain} on these {items.removeprefix('these ')}."
    return capital(f"{items} rule out {gain}.")


def _rose(evidence: Evidence, reward: str) -> str:
    metric = evidence.summary.metrics[reward]
    # A ratio means something only for a reward that is never negative.
    factor = metric.late.value / metric.early.value if metric.min >= 0 and metric.early.value > 0 else 0
    if factor < _DOUBLED[0]:
        return f"rose {journey(evidence, reward)}"
    return f"{'about' if factor <= _DOUBLED[1] else 'more than'} doubled, {journey(evidence, reward)}"


RULE = Rule(
    "benchmark-gap",
    "The benchmarks did not follow",
    REINFORCEMENT,
    check,
    looks_for="The reward clearly rises while a benchmark clearly falls, or stays put with enough items or "
    "checkpoints to rule out a gain that matters. No other benchmark may have risen.",
    means="What the reward pays for is not what the benchmark measures, or it does not carry over to other "
    "prompts.",
    remedies=(
        Tip("See which part of the reward rose, and whether the benchmark asks for it"),
        READ_COMPLETIONS,
        Tip("Check that the evaluation loads the trained weights, with the prompt format of training"),
    ),
    thresholds={
        "gain": (0.05, "the gain in a share that matters; less near 0 and 1"),
    },
    effects=Effect.CASTS_DOUBT,
    explained_by=("reward-hacking",),
    names_its_metric=True,
    needs_scores=True,
    mention=Mention.FIRST,
)
