"""Let an author's names for runs hold where one log gives several runs, or several logs give one."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.config.settings import Settings, require_match, settings_error
from runcard.model.run import Run
from runcard.names.identifiers import distinct, matches, matches_any
from runcard.names.name import seed_stem

_DIRECTIVE = re.compile(r"\{\{[^{}]*\}\}")


def named_runs(records: Sequence[Run], wholes: Mapping[Run, Sequence[Run]]) -> dict[Run, Run]:
    """Each run under a name of its own. One of `wholes` stands for its copies, and answers to their names."""
    numbered = _numbered(records)
    whole_of = {copy: whole for whole, copies in wholes.items() for copy in copies}
    named = {}
    for record in records:
        whole = whole_of.get(record)
        if whole is None:
            named[record] = numbered[record]
        elif whole not in named and record.name == whole.name:  # Of namesakes, the first has no number.
            others = [numbered[copy] for copy in wholes[whole] if copy is not record]
            named[whole] = _standing_for(whole, numbered[record], others)
    return dict(zip(named, _with_labels_told_apart(list(named.values()))))


def _numbered(runs: Sequence[Run]) -> dict[Run, Run]:
    """The parts of a joined run are numbered too, as if each were a run. Labels are left for later."""
    names = iter(distinct([name for run in runs for name in _names_to_number(run)]))
    numbered = {}
    for run in runs:
        numbered[run] = replace(
            run,
            name=run.name if run.table_name else next(names),
            part_names=tuple(next(names) for _ in run.part_names),
            unlabelled_names=tuple(next(names) for _ in run.unlabelled_names),
        )
    return numbered


def _names_to_number(run: Run) -> list[str]:
    own = [] if run.table_name else [run.name]
    return [*own, *run.part_names, *run.unlabelled_names]


def _standing_for(whole: Run, main: Run, others: list[Run]) -> Run:
    names = [name for copy in others for name in (copy.name, *copy.part_names, *copy.unlabelled_names)]
    return replace(
        whole,
        name=main.name,
        table_name=main.table_name,
        part_names=tuple(name for name in (*main.part_names, *names) if name != main.name),
        unlabelled_names=main.unlabelled_names,
    )


def _with_labels_told_apart(runs: list[Run]) -> list[Run]:
    """A label such as `fold=1` may come in several tables. Their runs are then named after the table too."""
    uses = Counter(name for run in runs for name in {run.name, *run.unlabelled_names})
    crowded = {run.table_name for run in runs if run.table_name and uses[run.name] > 1}
    taken = [run.name for run in runs if not run.table_name]
    labels = [
        f"{run.table_name}/{run.name}" if run.table_name in crowded else run.name
        for run in runs
        if run.table_name
    ]
    names = iter(distinct(taken + labels)[len(taken) :])
    return [replace(run, name=next(names)) if run.table_name else run for run in runs]


def has_part(run: Run, pattern: str) -> bool:
    """Whether the pattern is another name of the run, such as a joined log's, or a group of such names."""
    names = (*run.part_names, *run.unlabelled_names)
    return any(matches(name, pattern) or seed_stem(name) == pattern for name in names)


def with_given_names(run: Run, settings: Settings) -> Run:
    """It also answers to what the author calls a copy of it."""
    if not run.other_sources:
        return run
    given = filter(None, (settings.appearance_of(name).name for name in run.part_names))
    return replace(run, part_names=(*run.part_names, *given))


def names_in_use(runs: Sequence[Run], settings: Settings, manuscript: str) -> set[str]:
    """The runs of which the author means to show a copy."""
    patterns = [settings.baseline, *settings.order, *settings.appearances]
    patterns += [pattern for own in settings.groups.values() for pattern in own]
    directives = " ".join(_DIRECTIVE.findall(manuscript))
    in_use = set()
    for run in runs:
        shown = [name for name in run.part_names if not matches_any(name, settings.hidden_runs)]
        if run.other_sources and any(name in patterns or name in directives for name in shown):
            in_use.add(run.name)
    return in_use


def with_parts_resolved(settings: Settings, runs: Sequence[Run]) -> Settings:
    """A pattern that matches only parts stands for their runs. To hide a part hides nothing."""

    def wholes(pattern: str) -> list[str]:
        if any(matches(run.name, pattern) or seed_stem(run.name) == pattern for run in runs):
            return [pattern]
        return [run.name for run in runs if has_part(run, pattern)] or [pattern]

    def resolved(patterns: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for pattern in patterns for name in wholes(pattern))

    def to_hide(pattern: str) -> list[str]:
        of_table = [run for run in runs if _names_piece((*run.unlabelled_names, run.table_name), pattern)]
        pieces = [run.name for run in of_table if not _has_shown_copy(run, settings)]
        if any(matches(run.name, pattern) for run in runs):
            return [pattern, *pieces]
        return pieces if of_table or wholes(pattern) != [pattern] else [pattern]

    # What is said of the run itself counts before what is said of a part.
    of_parts = {name: own for pattern, own in settings.appearances.items() for name in wholes(pattern)}
    of_runs = {pattern: own for pattern, own in settings.appearances.items() if wholes(pattern) == [pattern]}
    return replace(
        settings,
        baseline=settings.baseline and wholes(settings.baseline)[0],
        order=resolved(settings.order),
        hidden_runs=tuple(name for pattern in settings.hidden_runs for name in to_hide(pattern)),
        groups={name: resolved(patterns) for name, patterns in settings.groups.items()},
        appearances={name: own for name, own in of_parts.items() if name not in of_runs} | of_runs,
    )


def _names_piece(names: Sequence[str], pattern: str) -> bool:
    """By one of these names, or by that of the log in which it is a further training."""
    logs = [name.partition(" (training ")[0] for name in names]
    return any(matches(name, pattern) for name in (*names, *logs) if name)


def hidden_runs(runs: Sequence[Run], settings: Settings, in_use: set[str]) -> list[str]:
    """A log's name hides every training in it. To hide a run in favour of its copy hides nothing."""
    names = [run.name for run in runs]
    for patterns in (settings.hidden_runs, *settings.groups.values()):
        for pattern in patterns:
            require_match(pattern, names, "run")
    hidden = [
        run.name
        for run in runs
        if matches_any(run.name, settings.hidden_runs)
        or (run.split_from and matches_any(run.split_from, settings.hidden_runs))
    ]
    hidden = [name for name in hidden if name not in in_use]
    if len(hidden) == len(names):
        hidden = [run.name for run in runs if not _has_shown_copy(run, settings)]
    if names and len(hidden) == len(names):
        raise settings_error("hide_runs hides every run.")
    return hidden


def _has_shown_copy(run: Run, settings: Settings) -> bool:
    hidden = [n for n in run.part_names if any(_names_piece([n], own) for own in settings.hidden_runs)]
    return len(hidden) < len(run.other_sources)


def is_meant(run: Run, patterns: Sequence[str]) -> bool:
    """For a list of seeds. A wildcard that fits a log's name does not take in its further trainings."""
    own = [pattern for pattern in patterns if not (run.split_from and matches(run.split_from, pattern))]
    return matches_any(run.name, own)
