"""One run for each training, however many files hold it, under a name of its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from glob import escape

from runcard.config.settings import Settings
from runcard.link.runs.declared import declared_runs
from runcard.link.runs.joining import Joining
from runcard.model.decision import NOBODY, Decision
from runcard.model.run import Run
from runcard.names.identifiers import distinct


@dataclass(frozen=True)
class DistinctRuns:
    runs: list[Run]
    # For each record, the name of the run that it is counted as.
    name_of: dict[Run, str]


def distinct_runs(records_by_source: Sequence[Sequence[Run]], settings: Settings) -> DistinctRuns:
    """A run that has several records stands where the one stood whose name it has."""
    records = [record for of_source in records_by_source for record in of_source]
    # What each record is called when nothing is joined. `same_as` goes by these names.
    labels = _told_apart(records)
    joining = Joining(records_by_source, declared_runs(settings.same_as, labels))
    heads = [record for record in records if joining.head_of(record) is record]
    of_wholes = _told_apart([joining.whole(head) for head in heads])
    names = {head: of_wholes[joining.whole(head)] for head in heads}
    name_of = {record: names[joining.head_of(record)] for record in records}
    decisions: dict[str, list[Decision]] = defaultdict(list)
    for record in records:
        decisions[name_of[record]] += [replace(one, answer=name_of[record]) for one in record.decisions]
    for record, decision in joining.decisions.items():
        likeliest = decision.rivals[0] if decision.answer is None else decision.answer
        other = labels[joining.head_of(records[int(likeliest)])] if likeliest else NOBODY
        named = decision.renamed(lambda key: key and name_of[records[int(key)]])
        fix = {"runs": {escape(labels[record]): {"same_as": other}}}
        decisions[name_of[record]].append(replace(named, fix=fix))
    return DistinctRuns(
        [
            replace(joining.whole(head), name=names[head], decisions=tuple(decisions[names[head]]))
            for head in heads
        ],
        name_of,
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
