"""The overview's sections under its first screen: what each shows at once, and what on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.compare.results import Experiment, Report, RunResult, Task
from runcard.compare.score_results import ScoreRanking
from runcard.present.charts.dot_plots import DotPlot, ranking_dots, score_dots
from runcard.present.charts.figures import Figure, captioned_once
from runcard.present.charts.overlays import headline_figure
from runcard.present.charts.shared_scales import headline_limits, on_scale
from runcard.present.pages.experiment_view import ExperimentView, experiment_view, is_on_headline
from runcard.present.pages.opening import Opening, linked
from runcard.present.pages.page import Links
from runcard.present.pages.score_view import ScoreView, score_view
from runcard.present.prose.lead import line_of

_MOST_ROWS = 6
# Two values say no more than the table does.
_FEWEST_VALUES_CHARTED = 3


@dataclass(frozen=True)
class ExperimentSection:
    view: ExperimentView
    # Pieces of text, each with its address.
    line: list[tuple[str, str]]
    ranking: DotPlot | None
    # None if the first screen has it, or if there is nothing to draw.
    curves: Figure | None
    further: list[Figure]


@dataclass(frozen=True)
class ScoreSection:
    # Without its figures, and without its conclusion if the lead gives it.
    view: ScoreView
    conclusion: str
    further: list[Figure]


def experiment_sections(report: Report, opening: Opening, link: Links) -> list[ExperimentSection]:
    sections = []
    told = {figure.caption for figure in opening.charts}
    for experiment in report.experiments:
        view = experiment_view(experiment)
        curves = None
        # Of runs that are not alike, a side metric on one axis would only mislead.
        is_telling = is_on_headline(experiment) or not experiment.rankings[0].unlike
        if view.overlay.lines and experiment is not opening.experiment and is_telling:
            curves = view.overlay
            if len(report.experiments) > 1 and is_on_headline(experiment):
                curves = _on_scale_of_task(curves, experiment.results, report)
            (curves,) = captioned_once([curves], told)
        sweep = [figure for figure in view.sweep if _values_charted(figure) >= _FEWEST_VALUES_CHARTED]
        further = captioned_once([*filter(None, [view.forest]), *sweep], set())
        line = linked(line_of(experiment), report, link)
        ranking = _ranking(experiment, report)
        sections.append(ExperimentSection(replace(view, sweep=sweep), line, ranking, curves, further))
    return sections


def score_sections(report: Report, opening: Opening) -> list[ScoreSection]:
    sections = []
    for table in report.benchmarks.tables:
        view = score_view(table, report)
        folded = view.conclusion if table is opening.table else ""
        in_view = replace(view, figures=[], conclusion="" if folded else view.conclusion)
        sections.append(ScoreSection(in_view, folded, captioned_once(view.figures, set())))
    return sections


def lone_figures(report: Report, opening: Opening) -> list[Figure]:
    """Of the runs that are in no experiment, and not on the first screen."""
    return [
        _on_scale_of_task(headline_figure(result, result.shown.headline), [result], report)
        for result in report.uncompared
        if result.shown.headline and result not in opening.lone_runs
    ]


def _ranking(experiment: Experiment, report: Report) -> DotPlot | None:
    """By what its conclusion rests on."""
    if experiment.by_scores:
        return _ranking_by_scores(experiment.by_scores, report)
    ranking = experiment.rankings[0]
    if not ranking.has_order:
        return None
    task = _task_of(experiment.results, report)
    peers = [
        other.rankings[0]
        for other in report.experiments
        if task and _task_of(other.results, report) is task and other.rankings[0].metric == ranking.metric
    ]
    levels = tuple(row.mean for peer in peers for row in peer.rows if row.mean is not None)
    return replace(ranking_dots(experiment, _MOST_ROWS), context=levels)


def _ranking_by_scores(ranking: ScoreRanking, report: Report) -> DotPlot | None:
    """None if it goes by a mean of several benchmarks, which the table of scores shows."""
    models = [row.model for row in ranking.rows]
    table = next((table for table in report.benchmarks.tables if set(models) <= set(table.models)), None)
    if table is None or len(ranking.columns) != 1 or not ranking.has_order:
        return None
    gaps = {key: gap for key, gap in table.gaps.items() if gap.other in models and gap.baseline.is_base}
    shown = dict.fromkeys([*(gap.baseline for gap in gaps.values()), *models])
    part = replace(table, models=tuple(shown), gaps=gaps, comparison=ranking)
    return score_dots(part, ranking.columns[0], report, _MOST_ROWS)


def _task_of(results: Sequence[RunResult], report: Report) -> Task | None:
    """One that holds these runs, and others too."""
    return next((task for task in report.tasks if set(results) < set(task.results)), None)


def _on_scale_of_task(figure: Figure, results: Sequence[RunResult], report: Report) -> Figure:
    """A run that failed may go far beyond that scale, so its chart keeps its own."""
    task = _task_of(results, report)
    if task is None or any(result.has_failed for result in results):
        return figure
    limits = headline_limits(task.results)
    return on_scale(figure, limits) if limits else figure


def _values_charted(figure: Figure) -> int:
    return len({point["x"] for point in figure.plot.data["points"]}) if figure.plot else 0
