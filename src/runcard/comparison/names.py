"""Let an author's names for runs hold where one log gives several runs, or several logs give one."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.model import Run
from runcard.naming import distinct, matches, matches_any, without_seed
from runcard.settings import Settings, require_match, settings_error


def with_distinct_names(runs: Sequence[Run]) -> list[Run]:
    """The parts of a joined run are numbered too, as if each were a run."""
    names = iter(distinct([name for run in runs for name in (run.name, *run.part_names)]))
    return [
        replace(run, name=next(names), part_names=tuple(next(names) for _ in run.part_names)) for run in runs
    ]


def has_part(run: Run, pattern: str) -> bool:
    """Whether the pattern names one of the logs that were joined, or a group of such logs."""
    return any(matches(name, pattern) or without_seed(name) == pattern for name in run.part_names)


def with_parts_resolved(settings: Settings, runs: Sequence[Run]) -> Settings:
    """A pattern that matches only parts stands for their runs. To hide a part hides nothing."""

    def wholes(pattern: str) -> list[str]:
        if any(matches(run.name, pattern) or without_seed(run.name) == pattern for run in runs):
            return [pattern]
        return [run.name for run in runs if has_part(run, pattern)] or [pattern]

    def resolved(patterns: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for pattern in patterns for name in wholes(pattern))

    # What is said of the run itself counts before what is said of a part.
    of_parts = {name: own for pattern, own in settings.appearances.items() for name in wholes(pattern)}
    of_runs = {pattern: own for pattern, own in settings.appearances.items() if wholes(pattern) == [pattern]}
    return replace(
        settings,
        baseline=settings.baseline and wholes(settings.baseline)[0],
        order=resolved(settings.order),
        hidden_runs=tuple(pattern for pattern in settings.hidden_runs if wholes(pattern) == [pattern]),
        groups={name: resolved(patterns) for name, patterns in settings.groups.items()},
        appearances={name: own for name, own in of_parts.items() if name not in of_runs} | of_runs,
    )


def hidden_runs(runs: Sequence[Run], settings: Settings) -> list[str]:
    """A log's name hides every training in it."""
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
    if len(hidden) == len(names):
        raise settings_error("hide_runs hides every run.")
    return hidden


def is_meant(run: Run, patterns: Sequence[str]) -> bool:
    """For a list of seeds. A wildcard that fits a log's name does not take in its further trainings."""
    own = [pattern for pattern in patterns if not (run.split_from and matches(run.split_from, pattern))]
    return matches_any(run.name, own)
