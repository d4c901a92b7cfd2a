"""Say what happened in a run: first the facts (`diagnosis`), then what is shown of them (`account`)."""
