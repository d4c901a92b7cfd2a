"""A results table as text cells, for the page and for every export."""

from dataclasses import dataclass

from runcard.comparison.sentences import digits, method
from runcard.model import Setting
from runcard.results import Group, Ranking, Standing, Task
from runcard.wording import number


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


def results_table(task: Task, *, settings: bool = True) -> Table:
    ranking, varied = task.rankings[0], task.varied if settings else ()
    seeds, several = any(group.members[1:] for group in task.groups), bool(task.groups[1:])
    headings = [
        "Group" if seeds else "Run",
        *(setting.label for setting in varied),
        "n",
        *(each.metric.label for each in task.rankings),
        *["Against baseline"] * several,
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
    bold = " Bold marks a lead over every other row that passes the same test." if ranking.clear_lead else ""
    return Table(tuple(headings), tuple(rows), method(ranking) + bold)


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
