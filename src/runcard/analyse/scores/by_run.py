"""Each run's scores by step, on every benchmark on which it has any."""

from collections import defaultdict

from runcard.analyse.scores.by_step import ScoresByStep
from runcard.analyse.scores.intervals import Measure
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column, Evaluation
from runcard.model.project import Project, RunId
from runcard.model.run import Run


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


courses_of = scores_by_run
