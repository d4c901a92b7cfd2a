"""Give runs their place in the report: hidden or shown, ordered, named, grouped and coloured."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from runcard.comparison.seeds import seed_groups
from runcard.comparison.tasks import split_by_task
from runcard.errors import suggest
from runcard.findings import with_duplicates
from runcard.naming import distinct, matches, slugs
from runcard.palette import DASHES, Style, nth_style
from runcard.results import Entry, Group, Result
from runcard.settings import Look, Settings, settings_error

Plan = list[tuple[str, list[int]]]


def shown_in_order(results: Sequence[Result], settings: Settings) -> list[Result]:
    names = distinct([result.run.name for result in results])
    named = [replace(result, run=replace(result.run, name=name)) for result, name in zip(results, names)]
    grouped = [pattern for patterns in settings.groups.values() for pattern in patterns]
    for pattern in (*settings.hidden_runs, *grouped):
        require_match(pattern, names, "run")
    shown = [r for r in named if not any(matches(r.run.name, pattern) for pattern in settings.hidden_runs)]
    if not shown:
        raise settings_error("hide_runs hides every run.")
    plans = _plan(shown, settings)
    group_of = {at: name for plan in plans for name, members in plan for at in members}
    for pattern in (*settings.order, *settings.looks):
        require_match(pattern, [*names, *group_of.values()], "run or group")

    def place(at: int) -> int:
        own = (shown[at].run.name, group_of[at])
        places = (
            n for n, pattern in enumerate(settings.order) if any(matches(name, pattern) for name in own)
        )
        return next(places, len(settings.order))

    return [shown[at] for at in sorted(range(len(shown)), key=place)]


def require_match(pattern: str, names: Collection[str], what: str) -> None:
    if not any(matches(name, pattern) for name in names):
        raise settings_error(f"no {what} matches '{pattern}'. {suggest(pattern, names)}")


def arrange(results: list[Result], settings: Settings) -> tuple[list[Entry], list[list[Group]], list[Group]]:
    """The entries in the order of `results`, the groups of each task, and each task's baseline."""
    plans = _plan(results, settings)
    flat = sorted((group for plan in plans for group in plan), key=lambda group: group[1][0])
    looks = [_look(result.run.name, settings) for result in results]
    names = distinct([look.name or result.run.name for look, result in zip(looks, results)])
    runs = [(replace(result.run, name=name), result.summary) for result, name in zip(results, names)]
    diagnoses = with_duplicates(runs, [result.diagnosis for result in results], settings)
    ids = slugs(names)
    labels = distinct(
        [
            _look(name, settings).name or name
            if members[1:] or name in settings.groups
            else names[members[0]]
            for name, members in flat
        ]
    )
    entries: dict[int, Entry] = {}
    groups: dict[int, Group] = {}
    for position, ((name, members), label, slug) in enumerate(zip(flat, labels, slugs(labels))):
        style = nth_style(position)
        style = replace(style, colour=_look(name, settings).colour or style.colour)
        for seed, at in enumerate(members):
            own = Style(
                looks[at].colour or style.colour, DASHES[seed % len(DASHES)] if members[1:] else style.dash
            )
            entries[at] = Entry(*runs[at], diagnoses[at], results[at].curves, f"run-{ids[at]}", own)
        groups[members[0]] = Group(f"group-{slug}", label, tuple(entries[at] for at in members), style)
    known = {
        groups[members[0]]: (name, groups[members[0]].name, *(results[at].run.name for at in members))
        for name, members in flat
    }
    if settings.baseline:
        require_match(settings.baseline, [name for own in known.values() for name in own], "run or group")
    tasks = [[groups[members[0]] for _, members in plan] for plan in plans]
    baselines = [_baseline({group: known[group] for group in task}, settings.baseline) for task in tasks]
    return [entries[at] for at in range(len(results))], tasks, baselines


def _plan(results: Sequence[Result], settings: Settings) -> list[Plan]:
    """Per task, each group's name and the positions of its runs."""
    tasks = split_by_task(results, [_look(result.run.name, settings).task for result in results])
    plans = []
    for positions in tasks:
        plan: Plan = []
        for name, patterns in settings.groups.items():
            members = [at for at in positions if any(matches(results[at].run.name, p) for p in patterns)]
            positions = [at for at in positions if at not in members]
            plan += [(name, members)] if members else []
        found = seed_groups([results[at] for at in positions])
        plan += [(name, [positions[at] for at in members]) for name, members in found]
        plans.append(sorted(plan, key=lambda group: group[1][0]))
    return plans


def _look(name: str, settings: Settings) -> Look:
    found = [look for pattern, look in settings.looks.items() if matches(name, pattern)][::-1]
    return Look(
        *(next(filter(None, (getattr(look, field) for look in found)), None) for field in vars(Look()))
    )


def _baseline(names: dict[Group, tuple[str, ...]], pattern: str | None) -> Group:
    chosen = (
        group for group, own in names.items() if pattern and any(matches(name, pattern) for name in own)
    )
    called_so = (group for group, own in names.items() if re.search("baseline|control", own[0], re.I))
    return next(chosen, None) or next(called_so, None) or next(iter(names))
