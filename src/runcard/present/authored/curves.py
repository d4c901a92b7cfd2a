"""An author's chart of training curves: its panels, its legend and its axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runcard.common.errors import RuncardError, suggest
from runcard.common.palette import DASHES, nth_dash, nth_style
from runcard.common.wording import capital, listed
from runcard.compare.results import Group, Report, RunResult
from runcard.compare.sweep import differences
from runcard.model.run import Series
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role
from runcard.present.authored.lookup import find_metric, share_a_scale, shown_names
from runcard.present.authored.options import (
    AUTO,
    Options,
    check_distinct,
    choice,
    is_on,
    label_pairs,
    limits,
    new_labels,
    one_of,
    per_panel,
)
from runcard.present.charts.curves import run_axes
from runcard.present.charts.figures import SMOOTHING, Figure, Limits, View, in_panels
from runcard.present.charts.overlays import FAINT_SEEDS, HEADLINES, overlay
from runcard.present.charts.rows import along
from runcard.present.charts.run_figures import finding_spans
from runcard.present.prose.labels import setting_text

# On one axis, a curve this many times smaller than another lies flat.
_UNLIKE_SIZE = 10


def curve_figure(report: Report, groups: list[Group], names: list[str], options: Options) -> Figure:
    metrics = [find_metric(groups, name) for name in names] or [find_metric(groups, None)]
    arrangement = choice(options, "panels", ("metric", "experiment", "off"))
    if arrangement is None:
        arrangement = "off" if _are_alike(groups, metrics) else "metric"
    groups, legend_title = _in_legend(report, groups, options)
    if arrangement == "experiment":
        panels = _by_experiment(report, groups, metrics, options)
    elif arrangement == "metric":
        panels = [replace(_chart(groups, [metric]), y_title=metric.label) for metric in metrics]
    else:
        panels = [_chart(groups, metrics)]
    if legend_title:
        panels = [_dashed_in_order(panel, groups) for panel in panels]
    panels = _with_axes(panels, groups, options)
    figure = panels[0]
    if len(panels) > 1:
        title = listed([metric.label for metric in metrics])
        figure = in_panels(title, panels, shares_legend=arrangement != "experiment")
    if arrangement != "experiment" and not share_a_scale(report, groups, metrics):
        figure = replace(
            figure, caption=f"These runs are of different tasks, on different scales. {figure.caption}"
        )
    return replace(figure, legend_title=legend_title)


def _series(results: Sequence[RunResult], metric: Meaning) -> list[Series]:
    keys = {result: result.shown.vocabulary.counterpart(metric) for result in results}
    return [result.run.series[key] for result, key in keys.items() if key]


def _members(groups: Sequence[Group]) -> list[RunResult]:
    return [member for group in groups for member in group.members]


def _are_alike(groups: list[Group], metrics: list[Meaning]) -> bool:
    """One metric in training and evaluation is, and so are rewards of about one size."""
    if len({metric.topic for metric in metrics}) == 1:
        return True
    if not all(metric.role in (Role.REWARD, Role.FUNCTION) for metric in metrics):
        return False
    sizes = []
    for metric in metrics:
        size = max(
            np.abs(series.finite().values).max(initial=0) for series in _series(_members(groups), metric)
        )
        if size > 0:
            sizes.append(size)
    return not sizes or bool(max(sizes) / _UNLIKE_SIZE <= min(sizes))


def _in_legend(report: Report, groups: list[Group], options: Options) -> tuple[list[Group], str]:
    """The groups under the names and in the order of the legend, and its title."""
    title = options.get("legend", "")
    if "legend" in options:
        groups = _named_by_setting(report, groups, title)
    names = [group.name for group in groups]
    experiments = [experiment.name for experiment in report.experiments]
    labels = new_labels(options, [*names, *filter(None, [title]), *experiments], shown_names(report))
    check_distinct(names, labels)
    renamed = [replace(group, name=labels.get(group.name, group.name)) for group in groups]
    return renamed, labels.get(title, title)


def _named_by_setting(report: Report, groups: list[Group], name: str) -> list[Group]:
    differing = report.options.naming.settings(differences(groups))
    settings = {setting.name: setting.by_group for setting in differing.varied}
    if name not in settings:
        raise RuncardError(f"these runs do not differ in a setting '{name}'. {suggest(name, settings)}")
    values = settings[name]
    named: dict[str, Group] = {}
    for group in groups:
        if group.id not in values:
            raise RuncardError(f"the {name} of {group.name} is not known.")
        text = setting_text(values[group.id])
        if text in named:
            raise RuncardError(f"{named[text].name} and {group.name} have the same {name}, {text}.")
        named[text] = group
    groups = [replace(group, name=text) for text, group in named.items()]
    if all(isinstance(value, int | float) for value in values.values()):
        groups.sort(key=lambda group: float(values[group.id]))
    return groups


def _dashed_in_order(figure: Figure, groups: list[Group]) -> Figure:
    """Runs that were picked from many may have like colours and the same dash."""
    dashes = {group.label: nth_dash(position) for position, group in enumerate(groups)}
    lines = [replace(line, dash=dashes.get(line.label, line.dash)) for line in figure.lines]
    return replace(figure, lines=tuple(lines))


def _by_experiment(
    report: Report, groups: list[Group], metrics: list[Meaning], options: Options
) -> list[Figure]:
    if not _are_alike(groups, metrics):
        raise RuncardError("panels=experiment takes one metric, or metrics of like scale.")
    titles = label_pairs(options)
    parts = []
    for experiment in report.experiments:
        members = [group for group in groups if group.members[0] in experiment.results]
        # A run that serves in several experiments should not bring each of them along.
        if len(members) > 1:
            parts.append((titles.get(experiment.name, experiment.name), members))
    if not parts:
        raise RuncardError("no two of these runs are in one experiment.")
    if rest := [group for group in groups if not any(group in members for _, members in parts)]:
        parts.append(("Other runs", rest))
    panels = [replace(_chart(members, metrics), title=title) for title, members in parts]
    if len(metrics) == 1:
        panels = [replace(panel, y_title=metrics[0].label) for panel in panels]
    return [panel for panel in panels if panel.lines]


def _chart(groups: list[Group], metrics: list[Meaning]) -> Figure:
    figures = [overlay(groups, metric, "") for metric in metrics]
    figure = figures[0]
    if len(figures) > 1:
        lines = [
            replace(
                line,
                label=metric.label
                if len(groups) == 1 and not line.faint
                else f"{line.label}, {metric.label}",
                colour=nth_style(at).colour if len(groups) == 1 else line.colour,
                dash=DASHES[at % len(DASHES)],
            )
            for at, (metric, part) in enumerate(zip(metrics, figures))
            for line in part.lines
        ]
        same = len({metric.topic for metric in metrics}) == 1 or len({part.y_title for part in figures}) == 1
        title = listed([metric.label for metric in metrics])
        figure = replace(figure, title=title, y_title=figure.y_title if same else "value", lines=tuple(lines))
    if len(groups) == 1 and not groups[0].has_seeds:
        return replace(figure, spans=finding_spans(groups[0].members[0], {metric.key for metric in metrics}))
    return figure


def _with_axes(panels: list[Figure], groups: list[Group], options: Options) -> list[Figure]:
    results = {result.id: result for result in _members(groups)}
    axis = choice(options, "x", ("step", "epoch", "tokens")) or "step"
    panels = [_against(panel, axis, results) for panel in panels]
    x_limits = limits("xlim", options.get("xlim", AUTO))
    first, last = _extent(panels, axis, results)
    if x_limits and (x_limits[1] < first or x_limits[0] > last):
        raise RuncardError(f"nothing is logged within xlim: these runs go from {first:g} to {last:g}.")
    # Experiments differ in length, so each has an axis of its own.
    if x_limits is None and len(panels) > 1 and options.get("panels") != "experiment":
        x_limits = (min(first, 0), max(last, 0) or 1)
    smoothing = SMOOTHING.index(choice(options, "smoothing", SMOOTHING) or "medium")
    view = View(axis, smoothing, raw=is_on(options, "raw", default=True), x_limits=x_limits)
    wishes = (per_panel(options, name, len(panels)) for name in ("scale", "ylim"))
    panels = [
        _scaled(replace(panel, view=view), scale, limits("ylim", y_limits), results)
        for panel, scale, y_limits in zip(panels, *wishes)
    ]
    return panels if view.raw else [_without_seeds(panel) for panel in panels]


def _drawn(figure: Figure, results: dict[str, RunResult]) -> list[tuple[RunResult, Series]]:
    """The series behind its lines. A mean is made of these too."""
    drawn = []
    for line in figure.lines:
        if line.pack == HEADLINES:
            result = results[line.key]
            drawn.append((result, result.run.series[result.shown.headline or ""]))
        elif line.pack in results:
            drawn.append((results[line.pack], results[line.pack].run.series[line.key]))
    return drawn


def _against(figure: Figure, axis: str, results: dict[str, RunResult]) -> Figure:
    if axis == "step":
        return figure
    for result, _ in _drawn(figure, results):
        if axis not in run_axes(result.run, result.shown):
            raise RuncardError(f"x={axis} needs a rising count of it, and {result.run.name} logs none.")
    # The set of headlines has no other axes.
    lines = [
        replace(line, pack=line.key, key=results[line.key].shown.headline or "")
        if line.pack == HEADLINES
        else line
        for line in figure.lines
    ]
    return replace(figure, lines=tuple(lines), x_title=capital(axis))


def _extent(panels: list[Figure], axis: str, results: dict[str, RunResult]) -> Limits:
    ends = []
    for panel in panels:
        for result, series in _drawn(panel, results):
            points = None if axis == "step" else run_axes(result.run, result.shown)[axis]
            ends += along(points, series.steps[[0, -1]].astype(float)).tolist()
    return min(ends), max(ends)


def _without_seeds(figure: Figure) -> Figure:
    lines = tuple(line for line in figure.lines if not line.faint)
    return replace(figure, lines=lines, caption=figure.caption.replace(FAINT_SEEDS, ""))


def _scaled(figure: Figure, scale: str, y_limits: Limits | None, results: dict[str, RunResult]) -> Figure:
    one_of("scale", scale, (AUTO, "linear", "log"))
    if scale == "log":
        if y_limits and y_limits[0] <= 0:
            raise RuncardError("on a log scale, ylim must start above zero.")
        for result, series in _drawn(figure, results):
            values = series.finite().values
            if (values < 0).any() or not values.any():
                raise RuncardError(
                    f"a log scale needs values above zero: see {figure.title} of {result.run.name}."
                )
    elif y_limits and y_limits[0] <= 0:
        scale = "linear"
    return replace(figure, view=replace(figure.view, scale=scale, y_limits=y_limits))
