"""The first screen of the overview: the lead with its links, and the one figure that shows it."""

from dataclasses import dataclass, field, replace

from runcard.compare.results import Experiment, Report, RunResult
from runcard.compare.score_results import Model, ScoreTable
from runcard.diagnose.verdict import Verdict
from runcard.model.claim import ClaimKind
from runcard.model.evaluation import Column
from runcard.present.charts.dot_plots import DotPlot, score_dots
from runcard.present.charts.figures import Figure
from runcard.present.charts.overlays import headline_figure, overlay
from runcard.present.pages.experiment_view import overlay_of
from runcard.present.pages.page import Links
from runcard.present.prose.labels import curve_name
from runcard.present.prose.lead import Passage
from runcard.present.prose.short_names import short_names

# What fits under the lead, on a phone too.
_MOST_ROWS, _MOST_ROWS_IN_ALL, _MOST_PANELS = 7, 9, 3
_FIGURE_ID = "index--lead"


@dataclass(frozen=True)
class Opening:
    """Either dot plots or charts."""

    dot_plots: list[DotPlot] = field(default_factory=list)
    charts: list[Figure] = field(default_factory=list)
    # What it shows, so that the page need not show it again.
    table: ScoreTable | None = None
    experiment: Experiment | None = None
    lone_runs: tuple[RunResult, ...] = ()
    # The one file that holds its scores, in a project with several.
    source: str = ""


def linked(passage: Passage, report: Report, link: Links) -> list[tuple[str, str]]:
    """Each piece's text and address. The address is empty where it is no name."""
    pieces = []
    for piece in passage.pieces:
        tables = [table for table in report.benchmarks.tables if piece.model in table.models]
        if tables and not piece.runs:
            pieces.append((piece.text, link("index", tables[0].id)))
        else:
            pieces.append((piece.text, address_of(piece.runs, report, link)))
    return pieces


def address_of(runs: tuple[RunResult, ...], report: Report, link: Links) -> str:
    """A run's page; for several runs, the experiment that lists them."""
    if len(runs) < 2:
        return link(runs[0].id) if runs else ""
    holders = [experiment for experiment in report.experiments if set(runs) <= set(experiment.results)]
    return link("index", holders[0].id) if holders else link("compare")


def opening(lead: Passage, report: Report) -> Opening:
    shown = lead.figure
    if shown.table:
        plots = _score_plots(shown.table, shown.columns or shown.table.columns, lead, report)
        return Opening(dot_plots=plots, table=shown.table, source=_source(shown.columns, report))
    if shown.experiment:
        experiment = shown.experiment
        figure = overlay_of(experiment, _FIGURE_ID)
        if len(report.experiments) > 1:
            figure = replace(figure, subtitle=experiment.name)
        return Opening(charts=[figure] if figure.lines else [], experiment=experiment)
    if shown.panels:
        drawn = [(run, key) for run, key in shown.panels if key in run.shown.metrics]
        return Opening(charts=[_panel(run, key, report) for run, key in drawn])
    named = [run for piece in lead.pieces for run in piece.runs]
    if len(shown.runs) == 1 < len(report.results) and shown.runs[0] not in named:
        # The lead is about no one curve, so any run stands for the rest: best one that it counts or names.
        improved = [run for run in report.results if run.diagnosis.verdict == Verdict.IMPROVED]
        if other := next(iter([*improved, *named]), None):
            return _of_runs((other,), other.shown.headline, report)
    return _of_runs(shown.runs, shown.metric, report) if shown.runs else Opening()


def _source(columns: tuple[Column, ...], report: Report) -> str:
    """A row called `grpo` may be any of a project's runs, and its folder says which."""
    files = {scored.score.source for column in columns for scored in column.evaluations}
    shown = report.benchmarks.shown_sources
    return shown[files.pop()] if len(files) == 1 < len(shown) else ""


def _panel(run: RunResult, key: str, report: Report) -> Figure:
    metric = run.shown.vocabulary.meanings[key]
    figure = overlay([run.alone], metric, f"{_FIGURE_ID}-{run.id}")
    name = short_names(report.groups)[run.run.name]
    return replace(figure, title=name, subtitle=curve_name(metric).replace("`", ""))


def _score_plots(
    table: ScoreTable, columns: tuple[Column, ...], lead: Passage, report: Report
) -> list[DotPlot]:
    named, most_rows = _named_models(table, lead, report), _MOST_ROWS
    for claim in lead.claims:
        # It changes how the first score reads.
        if claim.kind in (ClaimKind.WEAK_SPOT, ClaimKind.WIDEST_PART):
            columns, most_rows = (columns[0], claim.evidence[0]), _MOST_ROWS_IN_ALL // 2
    plots: list[DotPlot] = []
    for column in columns[:_MOST_PANELS]:
        plot = score_dots(table, column, report, most_rows, named)
        if plots and sum(len(other.dots) for other in (*plots, plot)) > _MOST_ROWS_IN_ALL:
            break
        plots.append(plot)
    return plots


def _named_models(table: ScoreTable, lead: Passage, report: Report) -> set[Model]:
    """Those that the first claim speaks of, and any other that the lead names."""
    ids = {subject.id for claim in report.opening.claims[:1] for subject in (*claim.subjects, *claim.against)}
    ids |= {piece.model.id for piece in lead.pieces if piece.model}
    return {model for model in table.models if model.id in ids or model.group_id in ids}


def _of_runs(runs: tuple[RunResult, ...], key: str | None, report: Report) -> Opening:
    """On one chart only if they are on one scale."""
    first = runs[0]
    metric = first.shown.vocabulary.meanings.get(key or "")
    is_one_task = any(set(runs) <= set(task.results) for task in report.tasks)
    is_lone_headline = len(runs) == 1 and key == first.shown.headline
    if metric and is_one_task and not is_lone_headline:
        figure = overlay([run.alone for run in runs], metric, _FIGURE_ID)
        return Opening(charts=[replace(figure, subtitle=first.run.name if len(runs) == 1 else "")])
    drawn = [(run, run.shown.headline) for run in runs if run.shown.headline][:_MOST_PANELS]
    charts = [headline_figure(run, headline) for run, headline in drawn]
    return Opening(charts=charts, lone_runs=tuple(run for run, _ in drawn))
