"""A run's scores on a benchmark, over its training. `scores_by_run` gives them for a whole project."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from runcard.analyse.quantiles import student_ppf
from runcard.analyse.scores.contrasts import contrast
from runcard.analyse.scores.intervals import CHANCE, Measure
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column, Evaluation
from runcard.model.project import Project, RunId
from runcard.model.run import Run

_FEWEST_FOR_TREND = 5


@dataclass(frozen=True, eq=False)
class ScoresByStep:
    # "gsm8k", with whatever tells it from other measurements of that benchmark.
    label: str
    # By step, in order. There is at least one.
    points: dict[int, Measure]
    base: Measure | None

    @property
    def last_step(self) -> int:
        return max(self.points)

    @property
    def last(self) -> Measure:
        return self.points[self.last_step]

    @property
    def from_the_start(self) -> dict[int, Measure]:
        """With the base model at step 0."""
        return {0: self.base} | self.points if self.base else self.points

    @property
    def first_step(self) -> int:
        return min(self.from_the_start)

    @property
    def first(self) -> Measure:
        return self.from_the_start[self.first_step]

    @property
    def best_step(self) -> int:
        """Of equal scores, the latest."""
        return max(self.points, key=lambda step: (self.points[step].mean * self.last.direction, step))

    def gain_bounds(self, tests: int) -> tuple[float, float] | None:
        """From first to last, with better counted as higher."""
        interval = contrast(self.first, self.last, tests).difference.interval
        if interval is None:
            return None
        low, high = sorted(end * self.last.direction for end in interval)
        return low, high

    def most_gain_by_trend(self, tests: int) -> float | None:
        """On these very items: the upper bound of a line's rise, by the checkpoints' scatter around it."""
        points = self.from_the_start
        if len(points) < _FEWEST_FOR_TREND:
            return None
        steps = np.array(list(points), dtype=float)
        along = (steps - steps.mean()) / np.ptp(steps)
        values = np.array([measure.mean for measure in points.values()]) * self.last.direction
        rise = float(along @ values / (along @ along))
        squares = float(((values - values.mean() - rise * along) ** 2).sum())
        error = math.sqrt(squares / (len(points) - 2) / (along @ along))
        return rise + student_ppf(len(points) - 2, 1 - CHANCE / tests / 2) * error


def scores_by_run(project: Project) -> dict[RunId, tuple[ScoresByStep, ...]]:
    """For each benchmark's main metric."""
    found: dict[RunId, tuple[ScoresByStep, ...]] = defaultdict(tuple)
    for column in headline_columns(project.columns):
        by_run = defaultdict(list)
        for score in column.evaluations:
            if score.run and not score.is_base:
                by_run[score.run].append(score)
        for name, scores in by_run.items():
            if by_step := _by_step(project.runs[name].run, scores, column, project.bases.get(scores[0])):
                found[name] += (by_step,)
    return found


def _by_step(
    run: Run, evaluations: list[Evaluation], column: Column, base: Evaluation | None
) -> ScoresByStep | None:
    points = {}
    finals = []
    for evaluation in evaluations:
        if evaluation.step is not None:
            points[evaluation.step] = Measure((evaluation.score,))
        elif not evaluation.is_picked:
            # A score with no step is of the final model, unless it is of the best.
            finals.append(evaluation)
    if finals:
        points[max([run.last_step, *points])] = Measure((finals[0].score,))
    if not points:
        return None
    return ScoresByStep(column.label, dict(sorted(points.items())), Measure((base.score,)) if base else None)
