"""The formats of logs. A file each declares all that is special about it."""

from runcard.read.logs import (
    console,
    events,
    json_history,
    json_lines,
    mlflow_files,
    notebook,
    record,
    sqlite,
    tables,
    trackio_inbox,
    trainer_state,
    wandb,
)
from runcard.read.logs.format import Format

# Of two equally full logs of one run, the earlier format is the more exact.
FORMATS: tuple[Format, ...] = (
    record.FORMAT,
    trainer_state.FORMAT,
    wandb.FORMAT,
    mlflow_files.FORMAT,
    sqlite.FORMAT,
    trackio_inbox.FORMAT,
    json_lines.FORMAT,
    json_history.FORMAT,
    events.FORMAT,
    tables.FORMAT,
    console.FORMAT,
    notebook.FORMAT,
    console.OWN_LINES,
    console.ANY_PAIRS,
)
