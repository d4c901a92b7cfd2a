"""Read the logs of one source into runs."""

from dataclasses import replace
from pathlib import Path

from runcard.errors import cause
from runcard.model import Run, Skipped
from runcard.readers.completions import completions_in
from runcard.readers.formats import FORMATS
from runcard.readers.formats.format import Format, NothingLogged, Readings, read_each
from runcard.readers.joining.checkpoints import checkpoint_step
from runcard.readers.joining.merging import Reading, merged
from runcard.readers.settings.sidecars import with_sidecars
from runcard.readers.source import Source
from runcard.wording import printable


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    """The source's own run comes first, if it has one."""
    failures: dict[Path, Exception] = {}
    # A file of one run may be another view of the source's own run. A file of several never is.
    views: list[Reading] = []
    guests: list[Reading] = []
    for known in FORMATS:
        readings = _read(known, [log.path for log in source.logs if log.format == known])
        failures |= readings.failures
        for path, found in readings.runs.items():
            if len(found) == 1:
                views.append(Reading(path, known, found[0]))
            else:
                guests += [Reading(path, known, run) for run in found]
    distinct = merged(views)
    runs = [_own_run(reading, source) for reading in distinct[:1]]
    runs += [_guest_run(reading, source) for reading in distinct[1:] + guests]
    if runs:
        failures = {path: error for path, error in failures.items() if not isinstance(error, NothingLogged)}
    return runs, [Skipped(source.relative(path), cause(error)) for path, error in failures.items()]


def settings_folders(source: Source) -> list[Path]:
    """The run's folder, and its newest checkpoint: the Trainer saves its arguments only there."""
    if source.folder is None:
        return []
    checkpoints = [log.path.parent for log in source.logs if checkpoint_step(log.path.parent) is not None]
    newest = sorted(checkpoints, key=lambda folder: checkpoint_step(folder) or 0)[-1:]
    return list(dict.fromkeys([source.folder, *newest]))


def _read(known: Format, paths: list[Path]) -> Readings:
    if known.read_together:
        return known.read_together(paths)
    return read_each(known.read, sorted(paths, key=str))


def _own_run(reading: Reading, source: Source) -> Run:
    run, name = reading.run, source.name
    if source.folder is None or (reading.format.stores_name and reading.path.parent == source.folder):
        name = _stored_name(run) or name
    if source.folder:
        beside = [reading.path.parent] if reading.format.settings_beside else []
        run = with_sidecars(run, beside + settings_folders(source))
        run = replace(run, completions=completions_in(source.folder))
    return replace(run, name=name, source=source.relative(source.place))


def _guest_run(reading: Reading, source: Source) -> Run:
    name = _stored_name(reading.run) or source.name_of(reading.path)
    return replace(reading.run, name=name, source=source.relative(reading.path))


def _stored_name(run: Run) -> str:
    return printable(run.name).replace("\n", " ")
