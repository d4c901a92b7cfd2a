"""Give runs and groups their order, their shown names and their colours. Other parts call `arranged`."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.analyse.summary import without_metrics
from runcard.common.palette import DASHES, Style, free_style
from runcard.compare.naming import Naming
from runcard.compare.results import AnalysedRun, Group, RunResult
from runcard.config.settings import Settings
from runcard.diagnose.account import account_of
from runcard.model.project import RunId, SeedGroup
from runcard.model.run import Run, first_start
from runcard.names.identifiers import distinct, matches, slugs


def arranged(
    analysed_runs: Sequence[AnalysedRun], planned: Sequence[SeedGroup], settings: Settings, naming: Naming
) -> tuple[list[RunResult], dict[SeedGroup, Group]]:
    """Both in the order of the report."""
    group_of = {run: group for group in planned for run in group.runs}
    analysed_runs = sorted(
        analysed_runs, key=lambda analysed: _place(analysed.run.name, group_of, settings.order)
    )
    members: dict[SeedGroup, list[RunId]] = {}
    for analysed in analysed_runs:
        members.setdefault(group_of[analysed.run.name], []).append(analysed.run.name)
    styles = _lasting_styles(members, {analysed.run.name: analysed.run for analysed in analysed_runs}, naming)
    group_styles = {group: _recoloured(styles[group], group.name, settings) for group in members}
    run_styles = {}
    for group, style in group_styles.items():
        # Seeds share their group's colour, and differ in dash.
        for seed, run in enumerate(members[group]):
            dash = DASHES[seed % len(DASHES)] if len(group.runs) > 1 else style.dash
            run_styles[run] = _recoloured(Style(style.colour, dash), run, settings)
    results = _run_results(analysed_runs, run_styles, settings, naming)

    names = []
    for number, group in enumerate(members, 1):
        if len(group.runs) == 1 and not group.is_declared:
            names.append(results[group.runs[0]].run.name)
        else:
            default = group.name if group.is_declared else naming.group(group.name, number)
            names.append(settings.appearance_of(group.name).name or default)
    names = distinct(names)
    groups = {}
    for group, name, slug in zip(members, names, slugs(names)):
        seeds = tuple(results[run] for run in members[group])
        groups[group] = Group(
            f"group-{slug}", name, seeds, group_styles[group], group.name, group.guessed_from
        )
    return list(results.values()), groups


def _lasting_styles(
    members: dict[SeedGroup, list[RunId]], runs: dict[RunId, Run], naming: Naming
) -> dict[SeedGroup, Style]:
    """So that a new run recolours no other: in the order in which they began, or without times, by name."""
    starts = {group: first_start(*(runs[run] for run in seeds)) for group, seeds in members.items()}
    styles: dict[SeedGroup, Style] = {}
    for group in sorted(members, key=lambda group: starts[group] or 0):
        # A colour that follows from a name would tell something of a name that is hidden.
        goes_by_name = starts[group] is None and not naming.hides_author
        styles[group] = free_style(styles.values(), group.name if goes_by_name else "")
    return styles


def _place(run: RunId, group_of: dict[RunId, SeedGroup], order: Sequence[str]) -> int:
    """By the first pattern that matches the run or its group. The rest come after."""
    for position, pattern in enumerate(order):
        if matches(run, pattern) or matches(group_of[run].name, pattern):
            return position
    return len(order)


def _run_results(
    analysed_runs: Sequence[AnalysedRun], styles: dict[RunId, Style], settings: Settings, naming: Naming
) -> dict[RunId, RunResult]:
    ids = [analysed.run.name for analysed in analysed_runs]
    wanted = [
        settings.appearance_of(run).name or naming.run(run, number) for number, run in enumerate(ids, 1)
    ]
    names = dict(zip(ids, distinct(wanted)))
    results = {}
    for run, analysed, slug in zip(ids, analysed_runs, slugs(list(names.values()))):
        results[run] = RunResult(
            run=replace(analysed.run, name=names[run]),
            summary=analysed.summary,
            diagnosis=analysed.diagnosis,
            shown=without_metrics(analysed.summary, settings.hidden_metrics),
            account=account_of(analysed.diagnosis, analysed.run.last_step, settings.muted, names),
            id=f"run-{slug}",
            style=styles[run],
            original_name=run,
        )
    return results


def _recoloured(style: Style, name: str, settings: Settings) -> Style:
    return replace(style, colour=settings.appearance_of(name).colour or style.colour)
