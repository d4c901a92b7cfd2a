"""`training_args.bin`, and what stands in for it in a repository: the same comparisons, no hidden text."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.hyperparameters import Fact, Facts, comparable, showable
from runcard.read.configs.fields import with_fields
from runcard.read.files import MAX_SIDECAR_BYTES, read_bytes
from runcard.read.syntax.inert_pickle import Record, read_object

COPY_FILE = "runcard-arguments.json"
ARGUMENTS_FILE = "training_args.bin"
WORKFLOW_FILE = ".github/workflows/runcard-pages.yml"
_SETTINGS_NOT_COMMITTED = Code(
    "settings-not-committed",
    "The settings in {subject} are missing, since git does not take that file. Run `runcard init "
    "--pages` again where the run lies, and commit.",
)


def training_arguments(path: Path) -> dict[str, Any]:
    """The fields of a `training_args.bin`, which is not unpickled."""
    arguments = read_object(read_bytes(path, MAX_SIDECAR_BYTES))
    fields = {**arguments.state, "config_class": arguments.name}
    distributed = fields.pop("distributed_state", None)
    if isinstance(distributed, Record) and isinstance(distributed.state, dict):
        fields["num_processes"] = distributed.state.get("num_processes")
    return fields


def copy_text(fields: dict[str, Any]) -> str:
    """The JSON that stands in for these arguments in a repository."""
    facts = with_fields(Run(), fields).all_settings
    nested = {f"{name}.{key}" for name, fact in facts.items() if isinstance(fact, tuple) for key in fact}
    top = [name for name in facts if name not in nested]
    return json.dumps(_table("", top, facts, comparable(facts)), indent=1, sort_keys=True) + "\n"


def _table(prefix: str, keys: Sequence[str], facts: Facts, compared: Facts) -> dict[str, object]:
    """What may be shown stays. What is only compared becomes a digest, and the rest is left out."""
    table: dict[str, object] = {}
    for key in keys:
        name = prefix + key
        fact = facts.get(name)
        shown = showable(name, fact)
        if isinstance(fact, tuple):
            # The keys of a table that is bookkeeping may be private too.
            if name in compared:
                table[key] = _table(f"{name}.", fact, facts, compared)
        elif fact is None or fact == shown:
            table[key] = fact
        elif name in compared:
            digest = digest_of(compared[name])
            # Of a path only the last part is shown, but all of it is compared.
            table[key] = digest if shown is None else f"/{digest[:16]}/{shown}"
    return table


def digest_of(compared: Fact) -> str:
    """What stands for a setting that is compared, and not shown."""
    return hashlib.sha256(repr(compared).encode()).hexdigest()


def is_trainers(folders: Sequence[Path]) -> bool:
    """Whether the Trainer wrote to one of these folders."""
    return any((folder / "trainer_state.json").is_file() for folder in folders)


def warned_of_missing_copy(run: Run, folders: Sequence[Path]) -> Run:
    """A run that was committed after `init --pages` has lost its settings on the way."""
    if not is_trainers(folders):
        return run
    if any((folder / name).is_file() for folder in folders for name in (ARGUMENTS_FILE, COPY_FILE)):
        return run
    place = folders[0].absolute()
    if not any((parent / WORKFLOW_FILE).is_file() for parent in (place, *place.parents)):
        return run
    return warned(
        run,
        _SETTINGS_NOT_COMMITTED.notice(ARGUMENTS_FILE),
    )
