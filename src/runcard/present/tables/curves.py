"""Tables of runs and their curves: `results_table`, `ranked_table`, `settings_table` and `runs_table`."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.wording import capital, listed, number
from runcard.compare.results import CurveRanking, Experiment, GroupLevel, RunResult, Varied
from runcard.compare.scales import orders_its_curves
from runcard.model.point import Where
from runcard.present.prose.labels import MOST_SETTINGS_NAMED, Names, measure, setting_text
from runcard.present.tables.cells import Row, Table
from runcard.present.tables.numbers import USUAL, Notation, NumberColumn, number_column

_SHORT_NAME = 20
_MOST_SETTING_COLUMNS = 4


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
    caption = _method(main)
    if main.clear_lead:
        rows[0] = replace(rows[0], bold=2 + len(columns))
        caption += " Bold marks a lead over every other row that passes the same test."
    if main.on_other_data:
        caption += " Runs on other data have no level here."
    if len(main.set_aside) > sum(len(group.members) for group in main.on_other_data):
        caption += " Runs that failed or stopped early are counted in n, but not in the mean."
    varied = experiment.differences.varied
    if further := [setting.name for setting in varied if setting not in columns]:
        caption += f" The runs also differ in {listed(further, MOST_SETTINGS_NAMED)}."
    every = filter(None, (*experiment.rankings, experiment.at_equal_budget))
    records = [_record(row, ranking, varied) for ranking in every for row in ranking.rows]
    return Table(tuple(headings), tuple(rows), caption, tuple(records))


def ranked_table(experiment: Experiment) -> Table:
    """The results for a screen, which may be narrow: numbered, with the scores beside the names."""
    table, main = results_table(experiment), experiment.rankings[0]
    count_column = 1 + len(setting_columns(experiment))
    scores = range(count_column + 1, len(table.headings))
    has_order = orders_its_curves(experiment)
    if main.unlike and not main.on_other_data:
        # The last is the difference, which would rank them.
        scores = scores[:-1]
    order = [0, *scores, count_column, *range(1, count_column)]
    names = Names(experiment)
    rows = [
        Row(
            row.group,
            (names.plain(row.cells[0]), *(row.cells[column] for column in order[1:])),
            bold=None if row.bold is None else order.index(row.bold),
            rank=str(main.place_of(ranked) or "") if has_order else None,
        )
        for row, ranked in zip(table.rows, main.rows)
    ]
    if not has_order:
        places: dict[object, int] = {group: at for at, group in enumerate(experiment.groups)}
        rows.sort(key=lambda row: places[row.group])
    caption = table.caption
    if main.is_reward_assumed:
        caption += " That the runs share a reward is inferred: they began at one level."
    if has_order and not main.clear_lead:
        caption += " The numbers give the order of the first score, and do not say that a gap is real."
    baseline = main.baseline.group.name
    headings = [table.headings[column] for column in order]
    headings = [
        text.replace(f" against {baseline}", f" against {names.plain(baseline)}") for text in headings
    ]
    return Table(tuple(headings), tuple(rows), caption, table.records)


def _method(ranking: CurveRanking) -> str:
    text = f"{capital(measure(ranking).replace('`', ''))} is {_how_measured(ranking)}."
    if any(row.seeds > 1 for row in ranking.rows):
        text += " Each of the n runs is one sample, and ± is the standard deviation between them."
    tested = sum(bool(row.against_baseline and row.against_baseline.interval) for row in ranking.rows)
    if tested:
        text += " Intervals are 95%, by Welch's method"
        text += ", widened (Bonferroni) so that all hold together." if tested > 1 else "."
    return text


def _how_measured(ranking: CurveRanking) -> str:
    if ranking.point.where == Where.BEST:
        best = "evaluation" if ranking.metric.split else "mean over a tenth of its steps (up to a fifth)"
        return f"a run's best {best}, which flatters a noisy run"
    windows = {(level.first_step, level.last_step) for row in ranking.rows for level in row.levels.values()}
    if len(windows) == 1:
        ((first, last),) = windows
        return (
            f"the value at step {last:,}" if first == last else f"the mean over steps {first:,} to {last:,}"
        )
    until = "of its log" if ranking.point.where == Where.END else "until then"
    return f"a run's mean over the last tenth {until} (more of a short log, less where it moves fast)"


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


def _record(row: GroupLevel, ranking: CurveRanking, varied: tuple[Varied, ...]) -> dict[str, object]:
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


def _role(ranking: CurveRanking) -> str:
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
