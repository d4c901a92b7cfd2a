"""Which checkpoint to keep."""

from dataclasses import dataclass

import numpy as np

from runcard.analyse.levels import end_window
from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import Measure
from runcard.analyse.scores.texts import score_text
from runcard.common.wording import number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.rule import Effect, Finding, Severity
from runcard.diagnose.verdict import Verdict
from runcard.model.run import Series

_MOST_CANDIDATES = 2_000


@dataclass(frozen=True)
class Checkpoint:
    step: int
    is_last: bool
    # The sentences that name it, with the reason.
    advice: str


@dataclass(frozen=True)
class _Choice:
    step: int
    reason: str


def checkpoint_to_keep(evidence: Evidence, verdict: Verdict, findings: list[Finding]) -> Checkpoint | None:
    if by_scores := _by_scores(evidence):
        return by_scores
    key, steps = evidence.summary.headline, _candidates(evidence)
    if key not in evidence.summary.metrics or len(steps) < 2 or not evidence.summary.direction:
        return None
    doubts = [f for f in findings if Effect.CASTS_DOUBT in f.effects and f.severity != Severity.NOTE]
    misled = [doubt for doubt in doubts if doubt.severity == Severity.ERROR]
    if misled:
        choice = _before_doubt(steps, misled[0])
    elif verdict == Verdict.FAILED:
        return None
    else:
        choice = _by_curves(evidence, key, steps, verdict, in_doubt=bool(doubts))
    if choice is None:
        return None
    among = "those on disk" if evidence.run.checkpoints else "those that the save interval implies"
    advice = f"`checkpoint-{choice.step}`{choice.reason} Chosen among {among}."
    return Checkpoint(choice.step, choice.step == max(steps), advice)


def _by_scores(evidence: Evidence) -> Checkpoint | None:
    """By the largest benchmark, where it tells checkpoints apart. Else the curves decide."""
    benchmarks = [benchmark for benchmark in evidence.summary.scores_by_step if len(benchmark.points) > 1]
    if not benchmarks:
        return None
    benchmark = max(benchmarks, key=lambda benchmark: benchmark.last.n or 0)
    step, best = benchmark.best_step, benchmark.points[benchmark.best_step]
    tests = len(benchmark.points)

    def is_clearly_worse(other: Measure) -> bool:
        is_lower = (best.mean - other.mean) * best.direction > 0
        return is_lower and contrast(other, best, tests).difference.distinguishable

    score = f"{score_text(best)} on {benchmark.label}"
    if is_clearly_worse(benchmark.last):
        reason = (
            f": it scores {score}, clearly better than the last ({score_text(benchmark.last)}). "
            "It was picked on these items, so report its score on others."
        )
    elif any(map(is_clearly_worse, benchmark.from_the_start.values())):
        step = benchmark.last_step
        reason = (
            f", the last that was evaluated: it scores {score_text(benchmark.last)} on {benchmark.label}, "
            "and no other is clearly better."
        )
    else:
        return None
    return Checkpoint(step, step >= evidence.run.last_step, f"`checkpoint-{step}`{reason}")


def _before_doubt(steps: list[int], doubt: Finding) -> _Choice | None:
    earlier = [step for step in steps if step <= doubt.onset]
    return _Choice(max(earlier), ": the last before the reward began to mislead.") if earlier else None


def _by_curves(
    evidence: Evidence, key: str, steps: list[int], verdict: Verdict, *, in_doubt: bool
) -> _Choice | None:
    meanings, metrics = evidence.vocabulary.meanings, evidence.summary.metrics
    evaluated = [k for k in (key, *evidence.vocabulary.same_topic(key)) if meanings[k].split and k in metrics]
    if verdict == Verdict.FLAT and not any(map(evidence.moved, evaluated)):
        return None
    choice = _by_evaluation(evidence, evaluated[0], steps) if evaluated else None
    # A reward that is in doubt would pick the very checkpoint that the finding warns of.
    if choice is None and not meanings[key].split and not in_doubt:
        return _by_training(evidence, key, steps, verdict)
    return choice


def _candidates(evidence: Evidence) -> list[int]:
    run = evidence.run
    if run.checkpoints:
        return [step for step in run.checkpoints if step <= run.last_step]
    every = run.settings.get("save_steps")
    if not isinstance(every, int) or every < 1 or run.settings.get("save_strategy", "steps") != "steps":
        return []
    if run.last_step // every > _MOST_CANDIDATES:
        return []
    final = [run.last_step] if run.last_step == run.planned_steps else []
    return sorted({*range(every, run.last_step + 1, every), *final})


def _by_evaluation(evidence: Evidence, key: str, steps: list[int]) -> _Choice | None:
    series = evidence.finite(key)
    if len(series) < 2:
        return None
    reach = float(np.diff(series.steps).min()) / 2
    nearest = {step: int(np.abs(series.steps - step).argmin()) for step in steps}
    scored = {step: at for step, at in nearest.items() if abs(series.steps[at] - step) <= reach}
    if len(scored) < 2:
        return None
    direction = evidence.summary.direction

    def merit(step: int) -> tuple[float, float]:
        """Of equal scores, the one measured nearest to its checkpoint wins."""
        at = scored[step]
        return series.values[at] * direction, -abs(series.steps[at] - step)

    step = max(scored, key=merit)
    evaluated_at, value = int(series.steps[scored[step]]), float(series.values[scored[step]])
    where = "there" if evaluated_at == step else f"at the nearest evaluation (step {evaluated_at:,})"
    return _Choice(step, f": its `{key}`, {number(value)} {where}, is the best, and so a little optimistic.")


def _by_training(evidence: Evidence, key: str, steps: list[int], verdict: Verdict) -> _Choice | None:
    series, direction = evidence.finite(key), evidence.summary.direction
    window = max(end_window(len(series)) // 2, 3)
    levels = {step: level for step in steps if (level := _level_before(series, step, window)) is not None}
    if len(levels) < 2:
        return None
    latest, best = max(levels), max(levels, key=lambda step: levels[step] * direction)
    margin = max(4 * evidence.summary.metrics[key].noise.of_mean(window), evidence.least_change(key))
    if (levels[best] - levels[latest]) * direction > margin:
        return _Choice(
            best,
            f": training `{key}` was {number(levels[best])} just before it, "
            f"against {number(levels[latest])} before the last.",
        )
    if verdict != Verdict.IMPROVED:
        return None
    return _Choice(latest, f", the last: by training `{key}`, no earlier one is clearly better.")


def _level_before(series: Series, step: int, window: int) -> float | None:
    end = int(np.searchsorted(series.steps, step, side="right"))
    return float(series.values[end - window : end].mean()) if end >= window else None
