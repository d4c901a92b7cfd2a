"""Figures of benchmark scores: by model, against the base model, and over training."""

from collections.abc import Collection, Mapping
from typing import Any

from runcard.analyse.scores.by_step import ScoresByStep
from runcard.analyse.scores.intervals import Measure
from runcard.analyse.scores.texts import plain, score_text, signed
from runcard.compare.results import RunResult
from runcard.compare.score_results import Gap, Model, ScoreTable
from runcard.model.evaluation import Column
from runcard.present.charts.figures import Figure, Plot, forest_height

Datum = dict[str, Any]
_FEWEST_STEPS = 3


def _shown(value: float, like: Measure) -> float:
    return round(value * (100 if like.is_share else 1), 6)


def _axis_title(measure: Measure) -> str:
    return measure.scores[0].metric + (" (%)" if measure.is_share else "")


def _datum(measure: Measure, label: str, colour: str) -> Datum:
    low, high = measure.interval or (measure.mean, measure.mean)
    interval = f", {plain(low, measure)} to {plain(high, measure)}" if measure.interval else ""
    return {
        "label": label,
        "low": _shown(low, measure),
        "high": _shown(high, measure),
        "colour": colour,
        "text": score_text(measure) + interval,
    }


def _row_label(model: Model, column: Column, columns: list[Column], models: Collection[Model]) -> str:
    if len(columns) == 1:
        return model.name
    return column.label if len(models) == 1 else f"{column.label}: {model.name}"


def by_model(score_table: ScoreTable, columns: list[Column], figure_id: str) -> Figure:
    rows, titles = [], set()
    for column in columns:
        for model in (model for model in score_table.models if column in model.cells):
            measure = model.cells[column].measure
            datum = _datum(
                measure, _row_label(model, column, columns, score_table.models), model.style.colour
            )
            rows.append(datum | {"x": _shown(measure.mean, measure)})
            titles.add(_axis_title(measure))
    baselines = {gap.baseline for gap in score_table.gaps.values() if gap.column in columns}
    references = []
    if len(columns) == len(baselines) == 1:
        measure = baselines.pop().cells[columns[0]].measure
        references.append({"x": _shown(measure.mean, measure)})
    slots = {"@xTitle": titles.pop() if len(titles) == 1 else "Score"}
    plot = Plot("forest", slots, {"points": rows, "zero": references}, forest_height(len(rows)))
    if len(columns) > 1:
        return Figure(figure_id, "Benchmarks", "", (), plot=plot)
    (column,) = columns
    return Figure(
        figure_id, column.label, "", (), subtitle=f"{column.n:,} items" if column.n else "", plot=plot
    )


def against_base(score_table: ScoreTable, figure_id: str) -> Figure | None:
    rows = []
    gaps = [gap for gap in score_table.gaps.values() if gap.contrast.difference.interval]
    columns, models = list({gap.column for gap in gaps}), {gap.other for gap in gaps}
    for gap in gaps:
        difference, like = gap.contrast.difference, gap.other.cells[gap.column].measure
        low, high = difference.interval or (0, 0)
        rows.append(
            {
                "label": _row_label(gap.other, gap.column, columns, models),
                "x": _shown(difference.value, like),
                "low": _shown(low, like),
                "high": _shown(high, like),
                "colour": gap.other.style.colour,
                "text": f"{signed(difference.value, like)}, from {plain(low, like)} to {plain(high, like)}",
            }
        )
    if not rows:
        return None
    in_points = all(gap.other.cells[gap.column].measure.is_share for gap in gaps)
    slots = {"@xTitle": "Difference (points)" if in_points else "Difference"}
    baseline = gaps[0].baseline
    return Figure(
        figure_id,
        "Against the base model" if baseline.is_base else f"Against {baseline.name}",
        "",
        (),
        subtitle=_shared_by_rows(score_table, gaps),
        caption="95% intervals, all at once. One that crosses zero leaves the sign of the difference open.",
        plot=Plot("forest", slots, {"points": rows, "zero": [{"x": 0}]}, forest_height(len(rows))),
    )


def _shared_by_rows(score_table: ScoreTable, gaps: list[Gap]) -> str:
    """What the rows' labels leave out."""
    if len({gap.column for gap in gaps}) == 1:
        return gaps[0].column.label if len(score_table.columns) > 1 else ""
    return gaps[0].other.name if len({gap.other for gap in gaps}) == 1 else ""


def over_steps(score_table: ScoreTable, column: Column, figure_id: str) -> Figure | None:
    models = [
        m for m in score_table.models if column in m.cells and len(m.cells[column].history) >= _FEWEST_STEPS
    ]
    if not models:
        return None
    rows = [row for m in models for row in _stepped(m.cells[column].history, m.name, m.style.colour)]
    gaps = [score_table.gaps.get((model, column)) for model in models]
    bases = {gap.baseline if gap and gap.baseline.is_base else None for gap in gaps}
    base = bases.pop() if len(bases) == 1 else None
    plot = _steps_plot(rows, models[0].cells[column].measure, base.cells[column].measure if base else None, 0)
    legend = {model.name: model.style.colour for model in models}
    return Figure(
        figure_id, f"{column.label} by step", "", (), caption=_about_base(base), plot=plot, legend=legend
    )


def by_step_figure(result: RunResult, benchmark: ScoresByStep, figure_id: str) -> Figure:
    rows = _stepped(benchmark.points, result.run.name, result.style.colour)
    plot = _steps_plot(rows, benchmark.last, benchmark.base, result.run.last_step)
    count = f"{benchmark.last.n:,} items" if benchmark.last.n else ""
    return Figure(
        figure_id, benchmark.label, "", (), caption=_about_base(benchmark.base), subtitle=count, plot=plot
    )


def _about_base(base: object) -> str:
    return "Bars are 95% intervals." + (" The dashed line is the base model." if base else "")


def _stepped(points: Mapping[int, Measure], name: str, colour: str) -> list[Datum]:
    return [
        _datum(measure, name, colour)
        | {"x": step, "y": _shown(measure.mean, measure), "at": f"Step {step:,}"}
        for step, measure in points.items()
    ]


def _steps_plot(rows: list[Datum], like: Measure, base: Measure | None, last_step: int) -> Plot:
    data = {
        "points": rows,
        "base": [{"y": _shown(base.mean, base)}] if base else [],
        # So that its axis is that of the training curves.
        "ends": [{"x": 0}, {"x": last_step}],
    }
    return Plot("steps", {"@xTitle": "Step", "@yTitle": _axis_title(like)}, data)
