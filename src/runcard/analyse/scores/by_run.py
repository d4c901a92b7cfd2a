"""Each run's course on the benchmarks on which it has scores."""

from collections import defaultdict

from runcard.analyse.scores.course import Course
from runcard.analyse.scores.intervals import Measure
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column, Evaluation
from runcard.model.project import Project, RunId
from runcard.model.run import Run


def courses_of(project: Project) -> dict[RunId, tuple[Course, ...]]:
    """For each benchmark's main metric."""
    courses: dict[RunId, tuple[Course, ...]] = defaultdict(tuple)
    for column in headline_columns(project.columns):
        by_run = defaultdict(list)
        for score in column.evaluations:
            if score.run and not score.is_base:
                by_run[score.run].append(score)
        for name, scores in by_run.items():
            if course := _course(project.runs[name].run, scores, column, project.bases.get(scores[0])):
                courses[name] += (course,)
    return courses


def _course(run: Run, own: list[Evaluation], column: Column, base: Evaluation | None) -> Course | None:
    # A score with no step is of the final model, unless it is of the best.
    final = next((each for each in own if each.step is None and not each.is_picked), None)
    points = {each.step: Measure((each.score,)) for each in own if each.step is not None}
    if final:
        points[max([run.last_step, *points])] = Measure((final.score,))
    if not points:
        return None
    return Course(column.label, dict(sorted(points.items())), Measure((base.score,)) if base else None)
