"""Benchmarks in the directives of `report.md`."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.errors import RuncardError, suggest
from runcard.common.wording import listed
from runcard.compare.results import Report
from runcard.compare.scores.results import Board, Model
from runcard.compare.scores.table import score_numbers
from runcard.model.evaluation import Column
from runcard.names.identifiers import matches
from runcard.present.authored.options import Options, choice
from runcard.present.charts.figures import Figure, in_panels
from runcard.present.charts.score_figures import against_base, by_model, over_steps

EVERY_BENCHMARK, _PREFIX = "benchmarks", "benchmark:"
# An interval is written as two of the numbers that the macros have.
_INTERVALS = {"interval": ("low", "high"), "mean_interval": ("mean-low", "mean-high")}
_STATISTICS = ("mean", "sd", "difference", "seeds", "items", *_INTERVALS)


def means_benchmarks(report: Report, names: Sequence[str]) -> bool:
    """A logged metric of the same name comes first."""
    if not report.benchmarks.boards:
        return False
    if not names:
        return not report.entries
    name = names[0]
    if any(entry.shown.vocabulary.find(name) for entry in report.entries):
        return False
    known = any(_called(board.columns, name) for board in report.benchmarks.every_board)
    return known or name == EVERY_BENCHMARK or name.startswith(_PREFIX) or not report.entries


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


def find_board(report: Report, names: Sequence[str], patterns: Sequence[str]) -> Board:
    """Cut from one of the overview's tables, so that its numbers and tests are the same."""
    names = [name for name in names if name != EVERY_BENCHMARK]
    boards = report.benchmarks.every_board if names else list(report.benchmarks.boards)
    for name in names:
        if not any(_called(board.columns, name) for board in boards):
            known = [column.label for board in boards for column in board.columns]
            raise RuncardError(f"there is no metric or benchmark '{name}'. {suggest(name, known)}")
    for pattern in patterns:
        if not any(_named(board.models, pattern) for board in boards):
            known = [model.name for board in boards for model in board.models]
            raise RuncardError(f"no model called '{pattern}' has benchmark scores. {suggest(pattern, known)}")
    for board in boards:
        if all(_called(board.columns, n) for n in names) and all(_named(board.models, p) for p in patterns):
            return _cut(board, names, patterns)
    raise RuncardError("these models and benchmarks do not stand in one table of the overview.")


def _cut(board: Board, names: Sequence[str], patterns: Sequence[str]) -> Board:
    columns = [column for name in names for column in _called(board.columns, name)] or board.columns
    chosen = [model for pattern in patterns for model in _named(board.models, pattern)] or board.models
    gaps = {key: gap for key, gap in board.gaps.items() if gap.other in chosen and gap.column in columns}
    baselines = [gap.baseline for gap in gaps.values() if gap.baseline not in chosen]
    models = [
        model for model in dict.fromkeys([*baselines, *chosen]) if not model.cells.keys().isdisjoint(columns)
    ]
    if not models:
        raise RuncardError("these models have no scores on these benchmarks.")
    return replace(board, models=tuple(models), columns=tuple(dict.fromkeys(columns)), gaps=gaps)


def score_figure(board: Board, verb: str, options: Options) -> Figure:
    x = choice(options, "x", ("step",))
    panels = choice(options, "panels", ("benchmark", "off")) or ("benchmark" if x else "off")
    if panels == "off" or len(board.columns) == 1:
        return _one_chart(board, verb, x)
    charts = []
    for column in board.columns:
        gaps = {key: gap for key, gap in board.gaps.items() if gap.column == column}
        chart = _one_chart(replace(board, columns=(column,), gaps=gaps), verb, x)
        charts.append(replace(chart, title=column.label))
    if x:
        charts = _over_the_same_steps(charts)
    return in_panels("Benchmarks", charts)


def _over_the_same_steps(charts: list[Figure]) -> list[Figure]:
    plots = [chart.plot for chart in charts if chart.plot]
    last = max(point["x"] for plot in plots for point in plot.data["points"])
    ends = {"ends": [{"x": 0}, {"x": last}]}
    return [replace(chart, plot=replace(plot, data=plot.data | ends)) for chart, plot in zip(charts, plots)]


def _one_chart(board: Board, verb: str, x: str | None) -> Figure:
    if verb == "differences":
        figure = against_base(board, "")
        if figure is None:
            raise RuncardError("differences need a base model or a baseline, and a count of items.")
        return figure
    if x is None:
        figure = by_model(board, list(board.columns), "")
        return replace(figure, caption="Bars are 95% intervals.")
    figure = over_steps(board, board.columns[0], "") if len(board.columns) == 1 else None
    if figure is None:
        raise RuncardError(
            "x=step needs a panel per benchmark, and in each a model with scores at three steps or more."
        )
    return figure


def score_value(report: Report, model_name: str, benchmark: str, statistic: str) -> str:
    board = find_board(report, [benchmark], [model_name])
    models, columns = _named(board.models, model_name), board.columns
    if len(models) != 1 or len(columns) != 1:
        several = [column.label for column in columns] if len(columns) > 1 else [m.name for m in models]
        raise RuncardError(
            f"name one of {listed(several)}." if several else f"{model_name} has no score on {benchmark}."
        )
    if statistic not in _STATISTICS:
        raise RuncardError(f"a benchmark has no statistic '{statistic}'. {suggest(statistic, _STATISTICS)}")
    (model,), (column,) = models, columns
    texts = score_numbers(model.cells[column], board.gaps.get((model, column)))
    keys = _INTERVALS.get(statistic, (statistic,))
    if keys[0] not in texts:
        raise RuncardError(f"{model.name} has no {statistic} on {column.label}.")
    return " to ".join(texts[key] for key in keys)
