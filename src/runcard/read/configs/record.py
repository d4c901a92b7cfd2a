"""The settings in a record of `ReportCallback`. In format 1 they are all that it holds."""

from dataclasses import replace
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.run import Run
from runcard.names.hyperparameters import Facts, showable
from runcard.names.usual_settings import differing_numbers
from runcard.read.configs.fields import with_fields

FIRST_RECORD_FILE = "runcard-record.json"
REWARD_PREFIX, DATA = "code.reward.", "data.fingerprint"
# As TRL's model card calls it.
_LIBRARY_NAMES = {"torch": "pytorch"}


def with_first_record(run: Run, record: dict[str, Any]) -> Run:
    """The run's other files win."""
    version = record.get("format")
    if type(version) is not int:
        raise RuncardError("it has no `format` number")
    if version > 1:
        raise RuncardError(f"it was written by a newer runcard, in format {version}; upgrade runcard")
    fields = recorded_fields(record)
    if _is_of_another_training(run, with_fields(Run(), fields)):
        raise RuncardError("its settings are those of another training in this folder")
    return with_fields(run, fields)


def recorded_fields(record: dict[str, Any]) -> dict[str, Any]:
    code, versions = _table(record, "code"), _table(record, "versions")
    further = {f"{_LIBRARY_NAMES.get(name, name)}_version": value for name, value in versions.items()}
    further |= {REWARD_PREFIX + name: digest for name, digest in _table(code, "rewards").items()}
    further |= {"code.commit": code.get("commit"), "code.dirty": code.get("dirty")}
    further[DATA] = _table(record, "data").get("fingerprint")
    return _table(record, "settings") | {name: value for name, value in further.items() if value is not None}


def with_settings_in_full(run: Run, saved: Facts) -> Run:
    """A record has a path without its folders. Runs are compared by the whole, where a file has it."""
    recorded = run.all_settings
    whole = {name: value for name, value in saved.items() if isinstance(value, str) and name in recorded}
    same = {name: value for name, value in whole.items() if showable(name, value) == recorded[name]}
    return replace(run, all_settings=recorded | same)


def _is_of_another_training(run: Run, recorded: Run) -> bool:
    """Only what was saved counts: a schedule of one's own may give any learning rate."""
    return bool(differing_numbers(run.all_settings, recorded.all_settings))


def _table(fields: dict[str, Any], key: str) -> dict[str, Any]:
    table = fields.get(key, {})
    if not isinstance(table, dict):
        raise RuncardError(f"its `{key}` is not a JSON object")
    return table
