"""One run for each training, however many files hold it, under a name of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from runcard.link.runs.copies import find_copies
from runcard.link.runs.union import united
from runcard.model.run import Run
from runcard.names.identifiers import distinct


def distinct_runs(records_by_source: Sequence[Sequence[Run]]) -> list[Run]:
    """A run that has copies stands where the one stood whose name it has."""
    whole_of: dict[Run, Run] = {}
    for copies in find_copies(records_by_source):
        whole_of |= dict.fromkeys(copies, united(copies))
    runs: dict[Run, None] = {}
    for records in records_by_source:
        for record in records:
            whole = whole_of.get(record, record)
            if whole.name == record.name:
                runs[whole] = None
    return _told_apart(list(runs))


def _told_apart(runs: list[Run]) -> list[Run]:
    """A label such as `fold=1` may come in several tables. Their runs are then named after the table too."""
    uses = Counter(run.name for run in runs)
    crowded = {run.table_name for run in runs if run.table_name and uses[run.name] > 1}
    # A log keeps its plain name before a label does.
    in_turn = sorted(runs, key=lambda run: bool(run.table_name))
    names = distinct(
        [f"{run.table_name}/{run.name}" if run.table_name in crowded else run.name for run in in_turn]
    )
    name_of = dict(zip(in_turn, names))
    return [replace(run, name=name_of[run]) for run in runs]
