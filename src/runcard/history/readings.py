"""What a report takes from logs, in a form that tells whether a slimmer copy gives the same."""

from collections.abc import Sequence
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.model.run import Run
from runcard.names.hyperparameters import comparable, shown
from runcard.read.logs.format import Format, read_each
from runcard.read.source import Log

# Bytes that may be read again in the search for what can go, about two minutes' worth.
MOST_READ = 1_000_000_000


def refuse_long_search(bytes_read: int) -> None:
    """What has not been tried would stay in a copy that is meant to be published."""
    if bytes_read >= MOST_READ:
        raise RuncardError("it is too large to tell what a report needs of it from what may be private")


def runs_in(logs: Sequence[Log]) -> list[object]:
    by_format: dict[str, tuple[Format, list[Path]]] = {}
    for log in logs:
        by_format.setdefault(log.format.title, (log.format, []))[1].append(log.path)
    found: list[object] = []
    for known, paths in by_format.values():
        readings = known.read_together(paths) if known.read_together else read_each(known.read, paths)
        found += [_essence(run) for runs in readings.runs.values() for run in runs]
    return found


def _essence(run: Run) -> object:
    """Of a setting that is only compared, it is enough that it is there."""
    curves = {key: (s.steps.tobytes(), s.values.tobytes()) for key, s in run.series_with_epoch.items()}
    all_facts = (run.all_settings, *(config.facts for config in run.configs))
    settings = [(shown(facts), sorted(comparable(facts))) for facts in all_facts]
    course = (run.last_step, run.planned_steps, run.step_name, run.seams, run.training, run.started)
    ending = (run.totals, run.crash, run.stated_status)
    return curves, repr((run.name, run.table_name, settings, course, ending, run.stated_kind, run.warnings))
