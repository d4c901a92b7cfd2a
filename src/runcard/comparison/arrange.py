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


def arrange(
    results: list[Result], settings: Settings, *, anonymous: bool
) -> tuple[list[Entry], list[list[Group]]]:
    """The entries in the order of `results`, and the groups of each task."""
    plans = _plan(results, settings)
    flat = sorted((group for plan in plans for group in plan), key=lambda group: group[1][0])
    originals = [result.run.name for result in results]
    looks = [_look(name, settings) for name in originals]
    defaults = [f"Run {at + 1}" for at in range(len(results))] if anonymous else originals
    names = distinct([look.name or default for look, default in zip(looks, defaults)])
    runs = [(replace(result.run, name=name), result.summary) for result, name in zip(results, names)]
    diagnoses = with_duplicates(runs, [result.diagnosis for result in results], settings)
    ids, labels = slugs(names), _labels(flat, names, settings, anonymous)
    entries: dict[int, Entry] = {}
    groups: dict[int, Group] = {}
    for position, ((name, members), label, slug) in enumerate(zip(flat, labels, slugs(labels))):
        style = nth_style(position)
        style = replace(style, colour=_look(name, settings).colour or style.colour)
        for seed, at in enumerate(members):
            dash = DASHES[seed % len(DASHES)] if members[1:] else style.dash
            own = Style(looks[at].colour or style.colour, dash)
            entries[at] = Entry(
                *runs[at], diagnoses[at], results[at].curves, f"run-{ids[at]}", own, originals[at]
            )
        groups[members[0]] = Group(f"group-{slug}", label, tuple(entries[at] for at in members), style, name)
    tasks = [[groups[members[0]] for _, members in plan] for plan in plans]
    return [entries[at] for at in range(len(results))], tasks


def _labels(plan: Plan, run_names: list[str], settings: Settings, anonymous: bool) -> list[str]:
    labels = []
    for position, (name, members) in enumerate(plan, 1):
        if name in settings.groups:
            labels.append(_look(name, settings).name or name)
        elif members[1:]:
            labels.append(_look(name, settings).name or (f"Group {position}" if anonymous else name))
        else:
            labels.append(run_names[members[0]])
    return distinct(labels)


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


def names_of(group: Group) -> list[str]:
    return [group.name, group.original_name, *(member.original_name for member in group.members)]


def baseline_of(groups: list[Group], pattern: str | None) -> Group:
    chosen = (g for g in groups if pattern and any(matches(name, pattern) for name in names_of(g)))
    usual = ("(.*/)?(baseline|control)", "(.*/)?baseline.*")
    called_so = (g for name in usual for g in groups if re.fullmatch(name, g.original_name, re.I))
    return next(chosen, None) or next(called_so, None) or groups[0]
