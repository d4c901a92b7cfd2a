"""Figures as SVG, PDF and PNG."""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree import ElementTree

from runcard.analyse.curves import Curve, Points
from runcard.compare.results import Report, RunResult
from runcard.present.authored.blocks import FigureBlock
from runcard.present.charts import converter
from runcard.present.charts.curves import MOST_POINTS_PER_METRIC, group_curves, metric_curve, run_axes
from runcard.present.charts.figures import Figure, Line
from runcard.present.charts.overlays import HEADLINES
from runcard.present.charts.panels import narrowed
from runcard.present.charts.rows import Trace
from runcard.present.charts.run_figures import metric_figure, topics
from runcard.present.charts.slots import Spec
from runcard.present.charts.specs import vega_lite_version
from runcard.present.charts.standalone import standalone
from runcard.present.pages.experiment_view import experiment_view
from runcard.present.pages.score_view import score_figures

# In points: 3.25 and 6.75 inches, as in most two-column templates.
_WIDTHS = {"column": 234, "full": 486}
_PNG_PIXELS_PER_INCH = 300
_WIDTH_ON_SCREEN, _SCREEN_PIXELS_PER_INCH = 360, 144
_CLIP_PATH = re.compile(r'(id="|url\(#)clip(\d+)')
_PDF_RESOURCES = re.compile(rb"(?m)(?:^ +/[a-z]{2}\d+ \d+ 0 R\n)+")


class Traces:
    """Works out only the curves that a figure's lines refer to."""

    def __init__(self, report: Report) -> None:
        self._run_results = {result.id: result for result in report.results}
        self._groups = {group.id: group for group in report.groups}
        self._group_curves = cache(group_curves)

    def of(self, figure: Figure) -> list[Trace]:
        axis = figure.charts[0].view.axis
        traces = []
        for line in dict.fromkeys(figure.lines):
            curve = self._curve(line)
            points = None if axis == "step" else self._axes(line).get(axis)
            if curve and (points or axis == "step"):
                traces.append(Trace(line, curve, points))
        return traces

    def _axes(self, line: Line) -> dict[str, Points]:
        if line.pack in self._groups:
            return self._group_curves(self._groups[line.pack]).axes
        result = self._run_results[line.pack]
        return run_axes(result.run, result.shown)

    def _curve(self, line: Line) -> Curve | None:
        if line.pack in self._groups:
            return self._group_curves(self._groups[line.pack]).curves.get(line.key)
        if line.pack == HEADLINES:
            result = self._run_results[line.key]
            return _run_curve(result, result.shown.headline)
        return _run_curve(self._run_results[line.pack], line.key)


def _run_curve(result: RunResult, key: str | None) -> Curve | None:
    if key is None:
        return None
    return metric_curve(result.run.series[key], result.shown.vocabulary.meanings[key], MOST_POINTS_PER_METRIC)


def figure_files(report: Report, blocks: list[FigureBlock], width: str) -> dict[str, str | bytes]:
    traces = Traces(report)
    files: dict[str, str | bytes] = {}
    for block in blocks:
        svg = _fitted_svg(block.figure, traces.of(block.figure), _WIDTHS[block.width or width])
        files[f"figures/{block.name}.svg"] = svg
        files[f"figures/{block.name}.pdf"] = _pdf(svg)
        files[f"figures/{block.name}.png"] = converter.svg_to_png(svg, ppi=_PNG_PIXELS_PER_INCH)
    return files


def printed_spec(report: Report, block: FigureBlock, width: float) -> Spec:
    return standalone(block.figure, Traces(report).of(block.figure), width)


def png_files(report: Report, figures: dict[str, Figure]) -> dict[str, bytes]:
    """For a screen, by path."""
    traces = Traces(report)
    files = {}
    for path, figure in figures.items():
        svg = _svg(standalone(figure, traces.of(figure), _WIDTH_ON_SCREEN))
        files[path] = converter.svg_to_png(svg, ppi=_SCREEN_PIXELS_PER_INCH)
    return files


def usual_figures(report: Report) -> Iterator[FigureBlock]:
    """Each experiment's comparison, and the headline of each run that is in none."""
    is_only_one = len(report.experiments) == len(report.tasks) == 1
    for experiment in report.experiments:
        for figure in experiment_view(experiment).figures:
            name = figure.id.removeprefix(f"{experiment.id}--")
            if figure.lines or figure.plot:
                yield FigureBlock(name if is_only_one else f"{experiment.id}-{name}", figure)
    for result in report.uncompared:
        if headline := headline_figure(result):
            yield FigureBlock(result.id, headline)
    for score_table in report.benchmarks.tables:
        yield from (
            FigureBlock(figure.id.replace("--", "-"), figure) for figure in score_figures(score_table)
        )


def headline_figure(result: RunResult) -> Figure | None:
    summary = result.shown
    if summary.headline is None:
        return None
    meanings = topics(summary)[summary.vocabulary.meanings[summary.headline].topic]
    return metric_figure(result, meanings, result.id)


def _fitted_svg(figure: Figure, traces: list[Trace], width: float) -> str:
    spec = standalone(figure, traces, width)
    svg = _svg(spec)
    if not figure.panels:
        return svg
    drawn_width = float(ElementTree.fromstring(svg).attrib["width"])
    return _svg(narrowed(spec, drawn_width - width))


def _svg(spec: Spec) -> str:
    """Vega numbers its clip paths through the whole process; equal input must give equal bytes."""
    svg = converter.vegalite_to_svg(spec, vl_version=vega_lite_version())
    numbers: dict[str, int] = {}

    def renumbered(match: re.Match[str]) -> str:
        number = numbers.setdefault(match[2], len(numbers))
        return f"{match[1]}clip{number}"

    return _CLIP_PATH.sub(renumbered, svg)


def _pdf(svg: str) -> bytes:
    """svg2pdf lists a page's resources in a random order. Sorting them moves no object."""

    def in_order(match: re.Match[bytes]) -> bytes:
        return b"".join(sorted(match[0].splitlines(keepends=True)))

    return _PDF_RESOURCES.sub(in_order, converter.svg_to_pdf(svg))
