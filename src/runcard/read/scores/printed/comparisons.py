"""Scores that are known by their place in a comparison of models, whatever their metric is called."""

from collections import defaultdict
from dataclasses import dataclass, replace

from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import figure_of
from runcard.read.scores.printed import grids, labels, lines, series
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.sifting import FEWEST_ITEMS, trainings_before
from runcard.read.scores.printed.statement import (
    Entry,
    Statement,
    benchmark_titled,
    rounding_of,
    title_of,
)

# More of one measure are printed in a loop, for items or for steps.
_MOST_REPEATS = 8


@dataclass(frozen=True)
class _Comparison:
    """Of several models by one measure."""

    statements: list[Statement]
    title: str = ""
    is_table: bool = False

    @property
    def models(self) -> set[str]:
        return {statement.label.lower() for statement in self.statements}


@dataclass(frozen=True)
class Unread:
    measure: str
    # Advice to name the measure completes it.
    cause: str


def with_comparisons(
    results: list[Statement], stated: list[Statement], output: Output, asked: str = ""
) -> list[Statement]:
    """`results` were known by their metric's name, among all `stated`. The `asked` measure counts."""
    added: list[Statement] = []
    chosen, _ = _sorted_out(output, asked)
    for comparison in sorted(chosen, key=lambda comparison: not comparison.is_table):
        if _is_known(comparison, results, added):
            continue
        # The comparison says more of a figure than the line that first printed it.
        results = [result for result in results if not _is_replaced(result, comparison)]
        added += _with_counts(comparison.statements, stated)
    return sorted([*results, *added], key=lambda statement: statement.start)


def _sorted_out(output: Output, asked: str) -> tuple[list[_Comparison], list[_Comparison]]:
    """Those that count, and those that are printed again with other figures."""
    by_measure: dict[tuple[str, str], list[_Comparison]] = defaultdict(list)
    for comparison in _comparisons(output, asked):
        first = comparison.statements[0]
        by_measure[first.benchmark, first.metric].append(comparison)
    chosen: list[_Comparison] = []
    in_doubt: list[_Comparison] = []
    for repeats in by_measure.values():
        kept = _chosen(repeats, output)
        if not kept and metric_named(asked) == repeats[-1].statements[0].metric:
            return repeats[-1:], []
        chosen += kept
        in_doubt += [] if kept else repeats[-1:]
    # What happens to be the same each time would stand for the whole.
    return [
        comparison
        for comparison in chosen
        if len({said.figure.value for said in comparison.statements}) > 1
        or all(comparison.models != other.models for other in in_doubt)
    ], in_doubt


def unread_in(results: list[Statement], output: Output) -> Unread | None:
    """The last comparison that gave none of `results`."""
    for comparison in reversed(_sorted_out(output, "")[1]):
        if not _is_known(comparison, results, []) and (metric := comparison.statements[0].metric):
            return Unread(
                metric, "it prints one comparison several times, with other figures. To read the last"
            )
    if column := _unread_column(results, output):
        return Unread(column, "it prints a table of scores whose rows may not be models. If they are")
    return None


def _unread_column(results: list[Statement], output: Output) -> str:
    """The heading of scores in the last table that gave none, since its rows may be anything."""
    read = {result.start for result in results}
    for grid in reversed(list(grids.grids_in(output))):
        columns = set(map(spelled, grid.header))
        is_of_parts = "support" in columns or not columns.isdisjoint((*keys.SUBTASK, *keys.TIME, "class"))
        if is_of_parts or not read.isdisjoint(grid.rows) or grids.entries_of(grid):
            continue
        for entry in _as_if_of_models(grid):
            is_score = "%" in entry.written or lines.score_heading(entry.measure)
            if is_score and not any(_is_among(said, results) for said in _statements([entry])):
                return entry.measure
    return ""


def metric_named(measure: str) -> str:
    return spelled(measure) if measure.isascii() else measure.lower()


def _as_if_of_models(grid: grids.Grid) -> list[Entry]:
    return grids.by_rows(grid, grid.of_names[0]) if grid.of_names and len(grid.rows) > 1 else []


def _comparisons(output: Output, asked: str) -> list[_Comparison]:
    found = []
    for grid in grids.grids_in(output):
        entries = grids.entries_of(grid)
        entries = entries or [entry for entry in _as_if_of_models(grid) if entry.measure == asked]
        title = grids.title_above(output, grid.start)
        found += [_Comparison(_statements(alike), title, is_table=True) for alike in _by_measure(entries)]
    for alike in _by_measure(series.entries_in(output)):
        if _is_of_models(alike):
            found.append(_Comparison(_statements(alike), grids.title_above(output, alike[0].start)))
    return [
        comparison
        for comparison in found
        if len(comparison.statements) > 1
        and not any(_is_amiss(said, output) for said in comparison.statements)
    ]


def _is_of_models(entries: list[Entry]) -> bool:
    """Data are counted before and after a filter too."""
    models = [entry.model for entry in entries]
    is_of_training = any(map(labels.is_surely_a_model, models))
    is_plain = labels.sounds_like_a_score(entries[0].measure) or entries[0].start == entries[-1].start
    return labels.are_models(models) and (is_of_training or is_plain)


def _is_amiss(statement: Statement, output: Output) -> bool:
    is_in_training = any(launch.start <= statement.start < launch.end for launch in output.launches)
    is_beyond_a_share = statement.figure.is_percent and not 0 <= statement.figure.value <= 100
    return is_in_training or is_beyond_a_share or (statement.count or FEWEST_ITEMS) < FEWEST_ITEMS


def _by_measure(entries: list[Entry]) -> list[list[Entry]]:
    """A model that comes again begins the next comparison."""
    found: list[list[Entry]] = []
    latest: dict[str, list[Entry]] = {}
    for entry in entries:
        measure = f"{entry.task} {entry.measure}".lower()
        if measure not in latest or any(entry.model == other.model for other in latest[measure]):
            latest[measure] = []
            found.append(latest[measure])
        latest[measure].append(entry)
    return found


def _statements(entries: list[Entry]) -> list[Statement]:
    found = []
    for entry in entries:
        figure = figure_of(entry.written)
        if figure is None:
            continue
        is_percent = figure.is_percent or ("%" in entry.measure and not figure.count)
        statement = Statement(
            metric_named(entry.measure),
            replace(figure, error=None, is_percent=is_percent),
            count=figure.count or entry.count,
            rounding=0 if figure.count else rounding_of(entry.written),
            is_own_metric=True,
            start=entry.start,
        )
        heading = lines.score_heading(entry.measure)
        if heading and not heading.label and not heading.unknown:
            statement = replace(statement, metric=heading.metric, is_own_metric=False)
            statement = lines.under_heading(statement, heading, entry.measure)
        elif benchmark := benchmark_titled(entry.measure):
            statement = replace(statement, metric="", benchmark=benchmark, is_own_metric=False)
        if entry.task:
            statement = replace(statement, benchmark=benchmark_titled(entry.task) or entry.task)
        title = title_of(entry.model)
        if "/" in entry.model and " " not in entry.model:
            statement = replace(statement, model=entry.model)
        else:
            statement = title.given_to(statement) if title else statement
            statement = replace(statement, label=statement.label or entry.model)
        found.append(statement)
    return found


def _chosen(repeats: list[_Comparison], output: Output) -> list[_Comparison]:
    """Of those by one measure: all that a title or a training tells apart, or else the last and widest."""
    if len(repeats) > _MOST_REPEATS and not any(repeat.is_table for repeat in repeats):
        return []
    repeats = sorted(repeats, key=lambda repeat: (len(repeat.statements), repeat.statements[0].start))
    widest = repeats[-1]
    rivals = [
        repeat
        for repeat in repeats[:-1]
        if not _is_draft_of(repeat, repeats)
        and not all(_is_among(said, widest.statements) for said in repeat.statements)
    ]
    kept = [*rivals, widest]
    benchmarks = [_benchmark_in(repeat.title, is_needed=bool(rivals)) for repeat in kept]
    if all(benchmarks) and len(set(benchmarks)) == len(kept):
        return [
            replace(
                repeat,
                statements=[replace(said, benchmark=said.benchmark or name) for said in repeat.statements],
            )
            for repeat, name in zip(kept, benchmarks)
        ]
    places = {trainings_before(repeat.statements[-1], output) for repeat in kept}
    if len(places) == len(kept):
        return kept
    return [widest] if all(len(rival.statements) < len(widest.statements) for rival in rivals) else []


def _is_draft_of(comparison: _Comparison, others: list[_Comparison]) -> bool:
    """One of `others` has more models, on what may be the same questions."""
    benchmark = _benchmark_in(comparison.title, is_needed=False)
    return any(
        comparison.models < other.models and benchmark == _benchmark_in(other.title, is_needed=False)
        for other in others
    )


def _benchmark_in(text: str, *, is_needed: bool) -> str:
    """Any title will do where it is all that tells two comparisons apart."""
    title = title_of(text)
    if title is None:
        return ""
    is_telling = is_needed and not labels.may_be_a_model(title.label)
    return title.benchmark or (title.label.lower() if is_telling else "")


def _is_equal(first: Statement, second: Statement) -> bool:
    return abs(first.share - second.share) <= max(first.share_rounding, second.share_rounding)


def _is_among(statement: Statement, others: list[Statement]) -> bool:
    return any(_is_equal(statement, other) for other in others)


def _is_replaced(result: Statement, comparison: _Comparison) -> bool:
    for said in comparison.statements:
        is_its_own = result.start == said.start or result.label.lower() in ("", said.label.lower())
        is_alike = said.is_own_metric or said.metric in ("", "score", result.metric)
        if is_its_own and is_alike and _is_equal(said, result):
            return True
    return False


def _is_known(comparison: _Comparison, results: list[Statement], added: list[Statement]) -> bool:
    """Whether its figures were read already, here or where they were first printed."""
    statements = comparison.statements
    read = {(result.start, result.label) for result in results}
    if not comparison.is_table and all((said.start, said.label) in read for said in statements):
        return True
    # Lines such as `SFT | task 1: 0.4` are what a closing table sums up.
    in_tables = tuple({f"{said.label} " for said in added})
    is_summed_up = all(said.label.startswith(in_tables) for said in statements)
    if not comparison.is_table and (is_summed_up or all(_is_among(said, added) for said in statements)):
        return True
    by_metric: dict[tuple[str, str], list[Statement]] = defaultdict(list)
    for result in results:
        by_metric[result.benchmark, result.metric].append(result)
    for alike in by_metric.values():
        known = [result for result in alike if _is_among(result, statements)]
        named = [result for result in known if result.label or result.model]
        if len(named) > 1 or all(_is_among(said, known) for said in statements):
            return True
    return False


def _with_counts(statements: list[Statement], stated: list[Statement]) -> list[Statement]:
    """A closing table seldom repeats the number of items with which each of its figures was printed."""
    counted = [said for said in stated if said.count]
    counts = [{other.count for other in counted if _is_equal(said, other)} for said in statements]
    shared = set.intersection(*counts)
    count = shared.pop() if len(shared) == 1 else None
    return [replace(said, count=said.count or count) for said in statements]
