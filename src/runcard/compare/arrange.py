"""Give the planned runs and groups their order, names and colours."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from runcard.analyse.summary import without_metrics
from runcard.common.palette import DASHES, Style, nth_style
from runcard.compare.plan import PlannedGroup, PlannedTask
from runcard.compare.results import Entry, Group, Result
from runcard.config.settings import Settings
from runcard.diagnose.account import account_of
from runcard.names.identifiers import distinct, matches, slugs


def in_order(
    results: Sequence[Result], aliases: Mapping[str, set[str]], order: Sequence[str]
) -> list[Result]:
    """By the first pattern of `order` that matches any name that a run goes by; the rest come after."""

    def place(result: Result) -> int:
        for position, pattern in enumerate(order):
            if any(matches(alias, pattern) for alias in aliases[result.run.name]):
                return position
        return len(order)

    return sorted(results, key=place)


class Arrangement:
    """The runs of a report, in their order, as entries; and any plan of them, as groups."""

    def __init__(
        self, results: Sequence[Result], plan: Collection[PlannedTask], settings: Settings, *, anonymous: bool
    ) -> None:
        self._settings = settings
        self._anonymous = anonymous
        self._positions = {result.run.name: position for position, result in enumerate(results)}
        names = self._run_names()
        styles = self._run_styles(plan)
        self.entries: dict[str, Entry] = {}
        for result, slug in zip(results, slugs(list(names.values()))):
            own_name = result.run.name
            self.entries[own_name] = Entry(
                run=replace(result.run, name=names[own_name]),
                summary=result.summary,
                diagnosis=result.diagnosis,
                shown=without_metrics(result.summary, settings.hidden_metrics),
                account=account_of(result.diagnosis, result.run.last_step, settings.muted, names),
                id=f"run-{slug}",
                style=styles[own_name],
                original_name=own_name,
            )

    def groups_by_task(self, plan: Collection[PlannedTask], id_prefix: str) -> list[list[Group]]:
        styles = self._group_styles(plan)
        names = distinct([self._group_name(group, number) for number, group in enumerate(styles, 1)])
        groups = {}
        for planned, name, slug in zip(styles, names, slugs(names)):
            members = tuple(self.entries[member] for member in self._members(planned))
            groups[planned] = Group(
                f"{id_prefix}-{slug}", name, members, styles[planned], planned.name, planned.guessed_from
            )
        tasks = [sorted(task.groups, key=self._position) for task in plan]
        tasks.sort(key=lambda task: self._position(task[0]))
        return [[groups[planned] for planned in task] for task in tasks]

    def _position(self, group: PlannedGroup) -> int:
        return min(self._positions[member] for member in group.members)

    def _members(self, group: PlannedGroup) -> list[str]:
        return sorted(group.members, key=lambda member: self._positions[member])

    def _run_names(self) -> dict[str, str]:
        names = []
        for number, own_name in enumerate(self._positions, 1):
            default = f"Run {number}" if self._anonymous else own_name
            names.append(self._settings.appearance_of(own_name).name or default)
        return dict(zip(self._positions, distinct(names)))

    def _group_name(self, group: PlannedGroup, number: int) -> str:
        if len(group.members) == 1 and not group.declared:
            return self.entries[group.members[0]].run.name
        default = f"Group {number}" if self._anonymous and not group.declared else group.name
        return self._settings.appearance_of(group.name).name or default

    def _group_styles(self, plan: Collection[PlannedTask]) -> dict[PlannedGroup, Style]:
        """In the order of the report, across tasks."""
        groups = sorted((group for task in plan for group in task.groups), key=self._position)
        return {group: self._recoloured(nth_style(at), group.name) for at, group in enumerate(groups)}

    def _run_styles(self, plan: Collection[PlannedTask]) -> dict[str, Style]:
        """Seeds share their group's colour, and differ in dash."""
        styles = {}
        for group, style in self._group_styles(plan).items():
            for seed, member in enumerate(self._members(group)):
                dash = DASHES[seed % len(DASHES)] if len(group.members) > 1 else style.dash
                styles[member] = self._recoloured(Style(style.colour, dash), member)
        return styles

    def _recoloured(self, style: Style, name: str) -> Style:
        return replace(style, colour=self._settings.appearance_of(name).colour or style.colour)
