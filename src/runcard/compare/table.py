"""A results table as text cells, for the page and for every export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.common.palette import Style
from runcard.common.wording import listed, number
from runcard.compare.columns import USUAL, Notation, NumberColumn, number_column
from runcard.compare.labels import setting_text
from runcard.compare.results import Experiment, Group, GroupLevel, Lead, Ranking, RunResult, Varied
from runcard.compare.sentences import method

_SHORT_NAME = 20
_MOST_SETTING_COLUMNS, _MOST_SETTINGS_NAMED = 4, 30
# Here the first row is not the best, so a number would mislead.
_WITHOUT_ORDER = (Lead.NO_DIRECTION, Lead.SCALED_BY_BETA)


@dataclass(frozen=True)
class Row:
    group: Group | None
    cells: tuple[str, ...]
    # The position of the cell to set in bold, if this row has a real lead.
    bold: int | None = None
    # A line of small print for each cell, if any has one.
    under: tuple[str, ...] = ()
    # For a row that has no group.
    style: Style | None = None
    # Its place, in a table that is numbered. Empty for a row that has none.
    rank: str | None = None


@dataclass(frozen=True)
class Table:
    """The first column holds the group's name."""

    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    caption: str
    # The same results as numbers.
    records: tuple[dict[str, object], ...]


def results_table(experiment: Experiment, notation: Notation = USUAL) -> Table:
    main, columns = experiment.rankings[0], setting_columns(experiment)
    # Totals on different scales would share a heading, and seem comparable.
    rankings = {r.metric.label: r for r in experiment.rankings if len(r.rows) == len(main.rows)}
    if equal := experiment.at_equal_budget:
        rankings[f"At {equal.point.words}"] = equal
    scores = [number_column(ranking, notation) for ranking in rankings.values()]
    headings = [
        "Group" if any(group.has_seeds for group in experiment.groups) else "Run",
        *(setting.label for setting in columns),
        "n",
        *(
            f"{notation.label(label)} (%)" if score.in_percent else label
            for label, score in zip(rankings, scores)
        ),
    ]
    rows = [Row(row.group, _cells(row, columns, scores)) for row in main.rows]
    if len(main.rows) > 1:
        baseline = notation.label(main.baseline.group.name)
        other = baseline if len(baseline) <= _SHORT_NAME else _role(main)
        unit = " (points)" if scores[0].in_percent else ""
        headings.append(f"{notation.label(main.metric.label)} against {other}{unit}")
    caption = method(main)
    if main.clear_lead:
        rows[0] = replace(rows[0], bold=2 + len(columns))
        caption += " Bold marks a lead over every other row that passes the same test."
    if main.set_aside:
        caption += " Runs that failed or stopped early are counted in n, but not in the mean."
    varied = experiment.differences.varied
    if further := [setting.name for setting in varied if setting not in columns]:
        caption += f" The runs also differ in {listed(further, _MOST_SETTINGS_NAMED)}."
    every = filter(None, (*experiment.rankings, experiment.at_equal_budget))
    records = [_record(row, ranking, varied) for ranking in every for row in ranking.rows]
    return Table(tuple(headings), tuple(rows), caption, tuple(records))


def ranked_table(experiment: Experiment) -> Table:
    """The results for a screen, which may be narrow: numbered, with the scores beside the names."""
    table, main = results_table(experiment), experiment.rankings[0]
    count_column = 1 + len(setting_columns(experiment))
    scores = range(count_column + 1, len(table.headings))
    order = [0, *scores, count_column, *range(1, count_column)]
    is_numbered = len(main.placed) > 1 and main.lead not in _WITHOUT_ORDER
    rows = [
        Row(
            row.group,
            tuple(row.cells[column] for column in order),
            bold=None if row.bold is None else order.index(row.bold),
            rank=_rank(ranked, main) if is_numbered else None,
        )
        for row, ranked in zip(table.rows, main.rows)
    ]
    caption = table.caption
    if is_numbered and not main.clear_lead:
        caption += " The numbers give the order of the first score, and do not say that a gap is real."
    return Table(tuple(table.headings[column] for column in order), tuple(rows), caption, table.records)


def _rank(row: GroupLevel, ranking: Ranking) -> str:
    """Equal scores share a place."""
    if not row.levels:
        return ""
    return str([other.mean for other in ranking.placed].index(row.mean) + 1)


def setting_columns(experiment: Experiment) -> list[Varied]:
    differences = experiment.differences
    if len(differences.varied) <= _MOST_SETTING_COLUMNS:
        return list(differences.varied)
    return differences.independent[:_MOST_SETTING_COLUMNS]


def settings_table(experiment: Experiment) -> Table:
    """Every setting that differs, for where the results table has no room for all."""
    varied = experiment.differences.varied
    rows = [
        Row(group, (group.name, *(setting_text(setting.by_group.get(group.id)) for setting in varied)))
        for group in experiment.groups
    ]
    return Table(("Run", *(setting.label for setting in varied)), tuple(rows), "", ())


def _cells(row: GroupLevel, columns: list[Varied], scores: list[NumberColumn]) -> tuple[str, ...]:
    group, main = row.group, scores[0].ranking
    count = str(len(group.members))
    if len(row.levels) < len(group.members):
        count = f"{len(row.levels)} of {count}"
    cells = [
        group.name,
        *(setting_text(setting.by_group.get(group.id)) for setting in columns),
        f"{count} ({row.failed} failed)" if row.failed else count,
        *(_level(score.ranking.row_of(group), score) for score in scores),
    ]
    if len(main.rows) > 1:
        cells.append(_difference(row, scores[0]))
    return tuple(cells)


def _record(row: GroupLevel, ranking: Ranking, varied: tuple[Varied, ...]) -> dict[str, object]:
    difference = row.against_baseline
    low, high = (difference and difference.interval) or (None, None)
    return {
        "group": row.group.name,
        **{setting.label: setting.by_group.get(row.group.id) for setting in varied},
        "metric": ranking.metric.key,
        "mean": row.mean,
        "sd": row.deviation,
        "n": len(row.levels),
        "failed": row.failed,
        "difference": difference and difference.value,
        "low": low,
        "high": high,
        "counted": len(row.levels),
        "at": ranking.point.text,
        "seeds": len(row.group.members),
    }


def runs_table(results: Sequence[RunResult]) -> Table:
    """Each run on its own headline metric, unranked."""
    rows, records = [], []
    for result in results:
        key, verdict = result.summary.headline or "", result.diagnosis.qualified_verdict
        metric = result.summary.metrics.get(key)
        early, late = (metric.early.value, metric.late.value) if metric else (None, None)
        rows.append(
            Row(result.alone, (result.run.name, verdict, key, number(early), number(late), result.steps_done))
        )
        values = (result.run.name, verdict, key, early, late, result.run.last_step)
        records.append(dict[str, object](zip(("run", "verdict", "metric", "early", "late", "steps"), values)))
    caption = (
        "Each row is one run (n = 1), so there is no uncertainty between seeds. Early and late are means "
        "over the first and last tenth of its log: up to a fifth of a short log, and less where the curve "
        "moves fast."
    )
    return Table(("Run", "Verdict", "Metric", "Early", "Late", "Steps"), tuple(rows), caption, tuple(records))


def _level(row: GroupLevel | None, column: NumberColumn) -> str:
    if row is None or row.mean is None:
        return "–"
    spread = "" if row.deviation is None else f" ± {column.text(row.deviation, 2)}"
    return column.text(row.mean) + spread


def _role(ranking: Ranking) -> str:
    return "baseline" if ranking.has_true_baseline else "reference"


def _difference(row: GroupLevel, column: NumberColumn) -> str:
    difference, ranking = row.against_baseline, column.ranking
    if difference is None:
        return _role(ranking) if row is ranking.baseline else "–"
    text = column.text(difference.value, 2)
    if difference.value > 0:
        text = f"+{text}"
    if difference.interval:
        low, high = difference.interval
        text += f" ({column.text(low, 2)} to {column.text(high, 2)})"
    return text
