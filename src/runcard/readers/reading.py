"""Read the logs of one source into runs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from runcard.errors import RuncardError
from runcard.model import Run, Skipped
from runcard.readers.checkpoints import checkpoint_step, longest_history
from runcard.readers.files import cause
from runcard.readers.formats import EVENTS, FORMATS, MLFLOW_FILES, TRAINER_STATE, WANDB, Format
from runcard.readers.launches import joined
from runcard.readers.merging import Reading, merged
from runcard.readers.sidecars import with_sidecars
from runcard.readers.source import Source
from runcard.wording import printable


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    """The source's own run comes first, if it has one."""
    failures: dict[Path, str] = {}
    single: list[Reading] = []
    several: list[Reading] = []
    for known in FORMATS:
        paths = [path for path, own in source.logs if own is known]
        for readings in _read(known, paths, source, failures) if paths else ():
            (several if readings[1:] else single).extend(readings)
    runs = [_placed(reading, source, own=not at) for at, reading in enumerate(merged(single))]
    runs += [_placed(reading, source, own=False) for reading in several]
    # A launch that died before it logged anything is no loss, if another got going.
    quiet = {
        path
        for path, known in source.logs
        if runs and known is EVENTS and "no scalars" in failures.get(path, "")
    }
    return runs, [
        Skipped(source.relative(path), reason) for path, reason in failures.items() if path not in quiet
    ]


def settings_folders(source: Source) -> list[Path]:
    """The run's folder, and its newest checkpoint: the Trainer saves its arguments only there."""
    if source.folder is None:
        return []
    saved = [path.parent for path, _ in source.logs if checkpoint_step(path.parent) is not None]
    return list(dict.fromkeys([source.folder, *sorted(saved, key=lambda f: checkpoint_step(f) or 0)[-1:]]))


def _read(
    known: Format, paths: list[Path], source: Source, failures: dict[Path, str]
) -> Iterator[list[Reading]]:
    """Per log, the runs that it holds."""
    if known is TRAINER_STATE and (states := [p for p in paths if p.name.lower() == "trainer_state.json"]):
        run, chosen, unread = longest_history(states)
        failures |= unread
        if run and chosen:
            yield [Reading(chosen, run)]
        paths = [path for path in paths if path not in states]
    logs = []
    # The names of event files and W&B folders start with the time of the launch.
    for path in sorted(paths, key=lambda path: path.name if known is EVENTS else str(path)):
        try:
            logs.append([Reading(path, run) for run in _runs_in(path, known)])
        except (RuncardError, OSError) as error:
            failures[path] = cause(error)
    if known is EVENTS and logs:
        logs = [[Reading(logs[0][0].path, joined([readings[0].run for readings in logs]))]]
    yield from logs


def _runs_in(path: Path, known: Format) -> list[Run]:
    runs = [run for run in known.read(path) if run.series or run.totals]
    if not runs:
        raise RuncardError("it holds no metrics with a step")
    return runs


def _placed(reading: Reading, source: Source, *, own: bool) -> Run:
    run, path = reading.run, reading.path
    formats = {known for _, known in source.logs}
    # A tracker's folder is named by an id, so the name that it stores is better.
    stored = printable(run.name).replace("\n", " ")
    if not own:
        name = stored or source.name_of(path)
        return replace(run, name=name, source=source.relative(path))
    if source.folder:
        run = with_sidecars(
            run, [*([path.parent] if TRAINER_STATE in formats else []), *settings_folders(source)]
        )
    by_tracker = source.folder is None or (
        bool(formats & {WANDB, MLFLOW_FILES}) and path.parent == source.folder
    )
    return replace(run, name=(by_tracker and stored) or source.name, source=source.relative(source.place))
