"""A results table as text cells, for the page and for every export."""

from collections.abc import Sequence
from dataclasses import dataclass

from runcard.comparison.sentences import digits, method
from runcard.model import Setting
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
    seeds, several = any(group.members[1:] for group in task.groups), bool(task.groups[1:])
    reference = ranking.baseline.group.name
    headings = [
        "Group" if seeds else "Run",
        *(setting.label for setting in varied),
        "n",
        *(each.metric.label for each in task.rankings),
        *[f"Against {reference if len(reference) <= _SHORT_NAME else 'baseline'}"] * several,
    ]
    by_group = [{standing.group: standing for standing in each.standings} for each in task.rankings]
    shown = [digits(each) for each in task.rankings]
    rows: list[Row] = []
    for standing in ranking.standings:
        group = standing.group
        cells = [
            group.name,
            *(setting_text(setting.by_group.get(group.id)) for setting in varied),
            f"{len(group.members)}" + (f" ({standing.failed} failed)" if standing.failed else ""),
            *(_level(standings[group], places) for standings, places in zip(by_group, shown)),
            *[_difference(standing, ranking)] * several,
        ]
        leads = ranking.clear_lead and not rows
        rows.append(Row(group, tuple(cells), 2 + len(varied) if leads else None))
    records = tuple(_record(s, each, varied) for each in task.rankings for s in each.standings)
    bold = " Bold marks a lead over every other row that passes the same test." if ranking.clear_lead else ""
    return Table(tuple(headings), tuple(rows), method(ranking) + bold, records)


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
        key, verdict = entry.summary.headline or "", entry.diagnosis.verdict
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
    interval = (
        f" ({number(difference.interval[0], 2)} to {number(difference.interval[1], 2)})"
        if difference.interval
        else ""
    )
    return f"{'+' * (difference.value > 0)}{number(difference.value, 2)}{interval}"
