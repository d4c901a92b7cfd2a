"""A results table as text cells, for the page and for every export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.comparison.sentences import digits, method
from runcard.hyperparameters import Setting
from runcard.results import Entry, Group, Ranking, Standing, Task, Varied
from runcard.wording import number

_SHORT_NAME = 20


@dataclass(frozen=True)
class Row:
    group: Group
    cells: tuple[str, ...]
    # The position of the cell to set in bold, if this row has a real lead.
    bold: int | None = None


@dataclass(frozen=True)
class Table:
    """The first column holds the group's name."""

    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    caption: str
    # The same results as numbers.
    records: tuple[dict[str, object], ...]


def results_table(task: Task) -> Table:
    ranking, varied = task.rankings[0], task.varied
    level_column = 2 + len(varied)
    rows = [Row(standing.group, _cells(task, standing)) for standing in ranking.standings]
    caption = method(ranking)
    if ranking.clear_lead:
        rows[0] = replace(rows[0], bold=level_column)
        caption += " Bold marks a lead over every other row that passes the same test."
    records = []
    for each in task.rankings:
        records += [_record(standing, each, varied) for standing in each.standings]
    return Table(_headings(task), tuple(rows), caption, tuple(records))


def _headings(task: Task) -> tuple[str, ...]:
    headings = [
        "Group" if any(group.has_seeds for group in task.groups) else "Run",
        *(setting.label for setting in task.varied),
        "n",
        *(ranking.metric.label for ranking in task.rankings),
    ]
    if len(task.groups) > 1:
        baseline = task.rankings[0].baseline.group.name
        headings.append(f"Against {baseline}" if len(baseline) <= _SHORT_NAME else "Against baseline")
    return tuple(headings)


def _cells(task: Task, standing: Standing) -> tuple[str, ...]:
    group = standing.group
    failed = f" ({standing.failed} failed)" if standing.failed else ""
    cells = [
        group.name,
        *(setting_text(setting.by_group.get(group.id)) for setting in task.varied),
        f"{len(group.members)}{failed}",
        *(_level(ranking.standing_of(group), digits(ranking)) for ranking in task.rankings),
    ]
    if len(task.groups) > 1:
        cells.append(_difference(standing, task.rankings[0]))
    return tuple(cells)


def _record(standing: Standing, ranking: Ranking, varied: tuple[Varied, ...]) -> dict[str, object]:
    difference = standing.against_baseline
    low, high = (difference and difference.interval) or (None, None)
    return {
        "group": standing.group.name,
        **{setting.label: setting.by_group.get(standing.group.id) for setting in varied},
        "metric": ranking.metric.key,
        "mean": standing.mean,
        "sd": standing.deviation,
        "n": len(standing.levels),
        "failed": standing.failed,
        "difference": difference and difference.value,
        "low": low,
        "high": high,
    }


def runs_table(entries: Sequence[Entry]) -> Table:
    """Each run on its own headline metric, unranked."""
    rows, records = [], []
    for entry in entries:
        key, verdict = entry.summary.headline or "", entry.diagnosis.qualified_verdict
        metric = entry.summary.metrics.get(key)
        early, late = (metric.early.value, metric.late.value) if metric else (None, None)
        rows.append(
            Row(entry.alone, (entry.run.name, verdict, key, number(early), number(late), entry.steps_done))
        )
        values = (entry.run.name, verdict, key, early, late, entry.run.last_step)
        records.append(dict[str, object](zip(("run", "verdict", "metric", "early", "late", "steps"), values)))
    caption = (
        "Each row is one run (n = 1), so there is no uncertainty between seeds. Early and late are means "
        "over the first and last tenth of its log: up to a fifth of a short log, and less where the curve "
        "moves fast."
    )
    return Table(("Run", "Verdict", "Metric", "Early", "Late", "Steps"), tuple(rows), caption, tuple(records))


def setting_text(value: Setting | None) -> str:
    if isinstance(value, float):
        return number(value) if 0 < abs(value) < 1e-3 else f"{value:.6g}"
    return "–" if value is None else str(value)


def _level(standing: Standing, places: int) -> str:
    spread = "" if standing.deviation is None else f" ± {number(standing.deviation, 2)}"
    return number(standing.mean, places) + spread


def _difference(standing: Standing, ranking: Ranking) -> str:
    difference = standing.against_baseline
    if difference is None:
        return "baseline" if standing is ranking.baseline else "–"
    text = number(difference.value, 2)
    if difference.value > 0:
        text = f"+{text}"
    if difference.interval:
        low, high = difference.interval
        text += f" ({number(low, 2)} to {number(high, 2)})"
    return text
