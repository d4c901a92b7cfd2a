"""What `same_as` in runcard.toml says of the records."""

from collections.abc import Mapping

from runcard.common.errors import suggest
from runcard.config.settings import settings_error
from runcard.model.run import Run
from runcard.names.identifiers import matches


def declared_runs(same_as: Mapping[str, str], labels: Mapping[Run, str]) -> dict[Run, Run | None]:
    """For each record that is named, the one that it belongs to. None keeps it apart."""
    declared: dict[Run, Run | None] = {}
    if not labels:
        return declared
    for pattern, other in same_as.items():
        target = _only_one(other, labels) if other else None
        records = [record for record in _matching(pattern, labels) if record is not target]
        if not records:
            raise settings_error(f"the run '{pattern}' cannot be the same as itself.")
        declared |= dict.fromkeys(records, target)
    for record in declared:
        _require_no_circle(record, declared, labels)
    return declared


def _matching(pattern: str, labels: Mapping[Run, str]) -> list[Run]:
    exact = [record for record, label in labels.items() if label == pattern]
    found = exact or [record for record, label in labels.items() if matches(label, pattern)]
    if not found:
        raise settings_error(f"no run matches '{pattern}'. {suggest(pattern, sorted(labels.values()))}")
    return found


def _only_one(pattern: str, labels: Mapping[Run, str]) -> Run:
    first, *others = _matching(pattern, labels)
    if others:
        raise settings_error(f"`same_as` needs one run, and '{pattern}' matches {len(others) + 1}.")
    return first


def _require_no_circle(start: Run, declared: Mapping[Run, Run | None], labels: Mapping[Run, str]) -> None:
    record = declared[start]
    for _ in declared:
        if record is start:
            raise settings_error(f"`same_as` leads from '{labels[start]}' back to itself. Leave one out.")
        record = None if record is None else declared.get(record)
