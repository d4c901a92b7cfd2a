"""One run for each training, however many files hold it, under a name of its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.link.runs.copies import find_copies
from runcard.link.runs.union import united
from runcard.model.run import Run
from runcard.names.identifiers import distinct


@dataclass(frozen=True)
class DistinctRuns:
    runs: list[Run]
    # For each record, the name of the run that it is counted as.
    name_of: dict[Run, str]


def distinct_runs(records_by_source: Sequence[Sequence[Run]]) -> DistinctRuns:
    """A run that has copies stands where the one stood whose name it has."""
    copies = find_copies(records_by_source)
    whole_of = {record: record for records in records_by_source for record in records}
    for records in copies.sets:
        whole_of |= dict.fromkeys(records, united(records))
    wholes = dict.fromkeys(whole for record, whole in whole_of.items() if whole.name == record.name)
    names = _told_apart(list(wholes))
    decisions = defaultdict(list)
    for decision in copies.decisions:
        named = decision.renamed(lambda key: names[whole_of[copies.candidates[key]]])
        decisions[named.answer].append(named)
    return DistinctRuns(
        [replace(run, name=names[run], decisions=tuple(decisions[names[run]])) for run in wholes],
        {record: names[whole] for record, whole in whole_of.items()},
    )


def _told_apart(runs: list[Run]) -> dict[Run, str]:
    """A label such as `fold=1` may come in several tables. Their runs are then named after the table too."""
    uses = Counter(run.name for run in runs)
    crowded = {run.table_name for run in runs if run.table_name and uses[run.name] > 1}
    # A log keeps its plain name before a label does.
    in_turn = sorted(runs, key=lambda run: bool(run.table_name))
    names = distinct(
        [f"{run.table_name}/{run.name}" if run.table_name in crowded else run.name for run in in_turn]
    )
    return dict(zip(in_turn, names))
