"""Benchmarks in the directives of `report.md`."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.errors import RuncardError, suggest
from runcard.common.wording import listed
from runcard.compare.results import Report
from runcard.compare.score_results import Model, ScoreTable
from runcard.model.evaluation import Column
from runcard.names.identifiers import matches
from runcard.present.authored.options import Options, choice
from runcard.present.charts.figures import Figure, in_panels
from runcard.present.charts.score_figures import against_base, by_model, over_steps
from runcard.present.tables.scores import score_numbers

EVERY_BENCHMARK, _PREFIX = "benchmarks", "benchmark:"
# An interval is written as two of the numbers that the macros have.
_INTERVALS = {"interval": ("low", "high"), "mean_interval": ("mean-low", "mean-high")}
_STATISTICS = ("mean", "sd", "difference", "seeds", "items", *_INTERVALS)


def means_benchmarks(report: Report, names: Sequence[str]) -> bool:
    """A logged metric of the same name comes first."""
    if not report.benchmarks.tables:
        return False
    if not names:
        return not report.results
    name = names[0]
    if any(result.shown.vocabulary.find(name) for result in report.results):
        return False
    known = any(_called(score_table.columns, name) for score_table in report.benchmarks.every_table)
    return known or name == EVERY_BENCHMARK or name.startswith(_PREFIX) or not report.results


def _called(columns: Sequence[Column], name: str) -> list[Column]:
    pattern = name.removeprefix(_PREFIX).lower()
    found = [column for column in columns if matches(column.label.lower(), pattern)]
    return found or [
        column for column in columns if column.is_main and column.example.benchmark.lower() == pattern
    ]


def _named(models: Sequence[Model], pattern: str) -> list[Model]:
    return [
        model for model in models if matches(model.name, pattern) or matches(model.original_name, pattern)
    ]


def find_score_table(report: Report, names: Sequence[str], patterns: Sequence[str]) -> ScoreTable:
    """Cut from one of the overview's tables, so that its numbers and tests are the same."""
    names = [name for name in names if name != EVERY_BENCHMARK]
    score_tables = report.benchmarks.every_table if names else list(report.benchmarks.tables)
    for name in names:
        if not any(_called(score_table.columns, name) for score_table in score_tables):
            known = [column.label for score_table in score_tables for column in score_table.columns]
            raise RuncardError(f"there is no metric or benchmark '{name}'. {suggest(name, known)}")
    for pattern in patterns:
        if not any(_named(score_table.models, pattern) for score_table in score_tables):
            known = [model.name for score_table in score_tables for model in score_table.models]
            raise RuncardError(f"no model called '{pattern}' has benchmark scores. {suggest(pattern, known)}")
    for score_table in score_tables:
        if all(_called(score_table.columns, n) for n in names) and all(
            _named(score_table.models, p) for p in patterns
        ):
            return _cut(score_table, names, patterns)
    raise RuncardError("these models and benchmarks do not stand in one table of the overview.")


def _cut(score_table: ScoreTable, names: Sequence[str], patterns: Sequence[str]) -> ScoreTable:
    columns = [
        column for name in names for column in _called(score_table.columns, name)
    ] or score_table.columns
    chosen = [
        model for pattern in patterns for model in _named(score_table.models, pattern)
    ] or score_table.models
    gaps = {
        key: gap for key, gap in score_table.gaps.items() if gap.other in chosen and gap.column in columns
    }
    baselines = [gap.baseline for gap in gaps.values() if gap.baseline not in chosen]
    models = [
        model for model in dict.fromkeys([*baselines, *chosen]) if not model.cells.keys().isdisjoint(columns)
    ]
    if not models:
        raise RuncardError("these models have no scores on these benchmarks.")
    return replace(score_table, models=tuple(models), columns=tuple(dict.fromkeys(columns)), gaps=gaps)


def score_figure(score_table: ScoreTable, verb: str, options: Options) -> Figure:
    x = choice(options, "x", ("step",))
    panels = choice(options, "panels", ("benchmark", "off")) or ("benchmark" if x else "off")
    if panels == "off" or len(score_table.columns) == 1:
        return _one_chart(score_table, verb, x)
    charts = []
    for column in score_table.columns:
        gaps = {key: gap for key, gap in score_table.gaps.items() if gap.column == column}
        chart = _one_chart(replace(score_table, columns=(column,), gaps=gaps), verb, x)
        charts.append(replace(chart, title=column.label))
    if x:
        charts = _over_the_same_steps(charts)
    return in_panels("Benchmarks", charts)


def _over_the_same_steps(charts: list[Figure]) -> list[Figure]:
    plots = [chart.plot for chart in charts if chart.plot]
    last = max(point["x"] for plot in plots for point in plot.data["points"])
    ends = {"ends": [{"x": 0}, {"x": last}]}
    return [replace(chart, plot=replace(plot, data=plot.data | ends)) for chart, plot in zip(charts, plots)]


def _one_chart(score_table: ScoreTable, verb: str, x: str | None) -> Figure:
    if verb == "differences":
        figure = against_base(score_table, "")
        if figure is None:
            raise RuncardError("differences need a base model or a baseline, and a count of items.")
        return figure
    if x is None:
        figure = by_model(score_table, list(score_table.columns), "")
        return replace(figure, caption="Bars are 95% intervals.")
    figure = over_steps(score_table, score_table.columns[0], "") if len(score_table.columns) == 1 else None
    if figure is None:
        raise RuncardError(
            "x=step needs a panel per benchmark, and in each a model with scores at three steps or more."
        )
    return figure


def score_value(report: Report, model_name: str, benchmark: str, statistic: str) -> str:
    score_table = find_score_table(report, [benchmark], [model_name])
    models, columns = _named(score_table.models, model_name), score_table.columns
    if len(models) != 1 or len(columns) != 1:
        several = [column.label for column in columns] if len(columns) > 1 else [m.name for m in models]
        raise RuncardError(
            f"name one of {listed(several)}." if several else f"{model_name} has no score on {benchmark}."
        )
    if statistic not in _STATISTICS:
        raise RuncardError(f"a benchmark has no statistic '{statistic}'. {suggest(statistic, _STATISTICS)}")
    (model,), (column,) = models, columns
    texts = score_numbers(model.cells[column], score_table.gaps.get((model, column)))
    keys = _INTERVALS.get(statistic, (statistic,))
    if keys[0] not in texts:
        raise RuncardError(f"{model.name} has no {statistic} on {column.label}.")
    return " to ".join(texts[key] for key in keys)
