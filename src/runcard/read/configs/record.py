"""The record that `ReportCallback` leaves in a run's folder."""

from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.run import Run
from runcard.names.usual_settings import differing_numbers
from runcard.read.configs.fields import with_fields

RECORD_FILE = "runcard-record.json"
RECORD_FORMAT = 1
# As TRL's model card calls it.
_LIBRARY_NAMES = {"torch": "pytorch"}


def with_record(run: Run, record: dict[str, Any]) -> Run:
    """The run's other files win."""
    version = record.get("format")
    if type(version) is not int:
        raise RuncardError("it has no `format` number")
    if version > RECORD_FORMAT:
        raise RuncardError(f"it was written by a newer runcard, in format {version}; upgrade runcard")
    code, versions = _table(record, "code"), _table(record, "versions")
    further = {f"{_LIBRARY_NAMES.get(name, name)}_version": value for name, value in versions.items()}
    further |= {f"code.reward.{name}": digest for name, digest in _table(code, "rewards").items()}
    further |= {"code.commit": code.get("commit"), "code.dirty": code.get("dirty")}
    further["data.fingerprint"] = _table(record, "data").get("fingerprint")
    fields = _table(record, "settings") | {
        name: value for name, value in further.items() if value is not None
    }
    if _is_of_another_training(run, with_fields(Run(), fields)):
        raise RuncardError("its settings are those of another training in this folder")
    return with_fields(run, fields)


def _is_of_another_training(run: Run, recorded: Run) -> bool:
    """Only what was saved counts: a schedule of one's own may give any learning rate."""
    return bool(differing_numbers(run.all_settings, recorded.all_settings))


def _table(fields: dict[str, Any], key: str) -> dict[str, Any]:
    table = fields.get(key, {})
    if not isinstance(table, dict):
        raise RuncardError(f"its `{key}` is not a JSON object")
    return table
