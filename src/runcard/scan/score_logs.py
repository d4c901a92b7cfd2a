"""A table of scores by step can also be read as a log. It is one only where a report depends on that."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.names.identifiers import matches
from runcard.read.authors_files import read_manuscript, read_settings
from runcard.read.logs.format import read_each
from runcard.read.source import Log, relative

_DIRECTIVE = re.compile(r"\{\{(.*?)\}\}", re.S)
_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'|([^\s"'=,]+)""")


def logs_among(tables: Sequence[Log], others: Sequence[Log], root: Path) -> list[Log]:
    """Those with curves: all if the folder has no `others`, or else those that the author names."""
    named = authors_names(root) if tables and others else []
    if others and not named:
        return []
    taken = {name for log in others for name in _names_by_place(log, root)}
    folders = {log.path.parent for log in others}
    kept = []
    for log in tables:
        runs = read_each(log.format.read, [log.path]).runs.get(log.path, [])
        names = ({run.name for run in runs if run.name} | _names_by_place(log, root)) - taken
        # In a run's folder, it adds its metrics to that run.
        if log.path.parent in folders:
            names.update(key for run in runs for key in run.series)
        if runs and (not others or is_any_named(names, taken, named)):
            kept.append(log)
    return kept


def _names_by_place(log: Log, root: Path) -> set[str]:
    places = [log.path.with_suffix(""), log.path.parent]
    return {name for place in places for name in (relative(place, root), place.name)}


def is_any_named(names: set[str], taken: set[str], patterns: Sequence[str]) -> bool:
    """A pattern that another run matches does not depend on it."""
    own = [pattern for pattern in patterns if not any(matches(name, pattern) for name in taken)]
    return any(matches(name, pattern) for name in names for pattern in own)


def authors_names(root: Path) -> list[str]:
    """Of runs and metrics. A fault in the author's files is reported where they are used."""
    names: list[str] = []
    with suppress(RuncardError):
        own = read_settings([root])
        names += [*own.hidden_runs, *own.order, *own.appearances, *own.hidden_metrics]
        names += [name for names in (*own.groups.values(), *own.experiments.values()) for name in names]
        names += [assignment.pattern for assignment in own.assignments]
        names += filter(None, (own.baseline, own.headline.metric))
    with suppress(RuncardError):
        manuscript = read_manuscript([root])
        for directive in _DIRECTIVE.findall(manuscript.text if manuscript else ""):
            names += ["".join(argument) for argument in _ARGUMENT.findall(directive)[1:]]
    return names
