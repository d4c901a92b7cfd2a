"""One task's comparison, arranged for the overview."""

from dataclasses import dataclass

from runcard.charts.figures import Figure
from runcard.charts.overlays import overlay
from runcard.charts.ranking_figures import against_setting, forest
from runcard.comparison import sentences
from runcard.comparison.table import Table, results_table
from runcard.results import Task

_MOST_SETTING_CHARTS = 12


@dataclass(frozen=True)
class TaskView:
    task: Task
    conclusion: str
    sentences: list[str]
    table: Table
    overlay: Figure
    forest: Figure | None
    sweep: list[Figure]

    @property
    def figures(self) -> list[Figure]:
        return [self.overlay, *filter(None, [self.forest]), *self.sweep]


def task_view(task: Task) -> TaskView:
    ranking = task.rankings[0]
    pairs = [(each, setting) for each in task.rankings for setting in task.varied][:_MOST_SETTING_CHARTS]
    return TaskView(
        task,
        sentences.conclusion(ranking),
        [*sentences.small_print(task), *sentences.trends(task)],
        results_table(task),
        overlay(task.groups, ranking.metric, f"{task.id}--overlay"),
        forest(ranking, f"{task.id}--forest"),
        [against_setting(task, *pair, f"{task.id}--sweep-{at}") for at, pair in enumerate(pairs)],
    )
