"""Each run's result in order of time, with the best so far. It is set as plain SVG, and needs no script."""

from dataclasses import dataclass
from datetime import UTC, datetime

from runcard.common.wording import capital, counted, number
from runcard.compare.outlook.results import Progress
from runcard.compare.results import CurveRanking, Report, RunResult
from runcard.present.charts.dot_plots import Dot, DotPlot
from runcard.present.prose.outlook import is_in_percent, result_name


@dataclass(frozen=True)
class Mark:
    result: RunResult
    # As shares of the plot's width and height, from its top left.
    x: str
    y: str
    best_y: str
    text: str
    # Empty in an anonymous report.
    date: str


@dataclass(frozen=True)
class ProgressChart:
    title: str
    subtitle: str
    marks: list[Mark]
    # Each tick's text, and its `y`.
    ticks: dict[str, str]


def progress_chart(report: Report) -> ProgressChart | None:
    progress = report.outlook.progress if report.outlook else None
    if progress is None:
        return None
    factor, unit = (100, "%") if is_in_percent(progress.ranking) else (1, "")
    milestones = progress.milestones
    dots = tuple(Dot("", "", "", factor * milestone.value) for milestone in milestones)
    axis = DotPlot("", "", dots, left_out=0, unit=unit)

    def height(value: float) -> str:
        return f"{100 - float(axis.place(value).removesuffix('%')):.1f}%"

    marks = [
        Mark(
            milestone.result,
            x=f"{100 * (at + 0.5) / len(milestones):.1f}%",
            y=height(factor * milestone.value),
            best_y=height(factor * milestone.best_so_far),
            text=number(factor * milestone.value) + unit,
            date="" if report.options.naming.hides_author else _date(milestone.result),
        )
        for at, milestone in enumerate(milestones)
    ]
    ticks = {axis.tick_text(tick): height(tick) for tick in axis.ticks}
    title = capital(result_name(progress.ranking).replace("`", ""))
    return ProgressChart(f"{title}, run by run", _subtitle(progress, report), marks, ticks)


def _subtitle(progress: Progress, report: Report) -> str:
    ranking = progress.ranking
    facts = [progress.experiment.name] if len(report.experiments) > 1 else []
    if isinstance(ranking, CurveRanking):
        direction = ranking.metric.direction
    else:
        direction = ranking.placed[0].cells[0].measure.direction
    if direction < 0:
        facts.append("lower is better")
    if left_out := len(progress.experiment.results) - len(progress.milestones):
        facts.append(f"{counted(left_out, 'unranked run')} left out")
    return ", ".join(facts)


def _date(result: RunResult) -> str:
    return datetime.fromtimestamp(result.run.started or 0, UTC).date().isoformat()
