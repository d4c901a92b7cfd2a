"""What to write in place of a name that means no run."""

from collections.abc import Collection, Sequence

from runcard.common.errors import suggest
from runcard.config.settings import SETTINGS_FILE, settings_error
from runcard.config.writing import toml_text
from runcard.model.run import Run
from runcard.names.identifiers import matches
from runcard.names.name import seed_stem


def require_run(pattern: str, runs: Sequence[Run], known: Collection[str], what: str) -> None:
    """For `runcard.toml`. `known` are all the names that may stand in that place."""
    if not any(matches(name, pattern) for name in known):
        raise settings_error(f"no {what} matches '{pattern}'. {hint(pattern, runs, known)}")


def hint(pattern: str, runs: Sequence[Run], known: Collection[str]) -> str:
    seeds = [run.name for run in runs if seed_stem(run.name) == pattern]
    if len(seeds) > 1:
        lines = toml_text({"groups": {pattern: seeds}}).rstrip()
        return f"Its runs are not taken for seeds. If they are, write this in {SETTINGS_FILE}:\n{lines}"
    for run in runs:
        if any(matches(name, pattern) for name in run.other_names):
            return f"It is a copy of a run, and is counted once. Write '{run.name}'."
    table = pattern.partition(" (training ")[0]
    labelled = [f"'{run.name}'" for run in runs if run.table_name and matches(run.table_name, table)]
    if labelled:
        return f"That table holds several runs. Write {' or '.join(labelled)}."
    return suggest(pattern, known)
