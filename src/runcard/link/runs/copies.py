"""Tell a run that was copied into several tables, or logged twice, from separate trainings with one curve."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from runcard.link.policy import decide, leaders, weight
from runcard.link.runs import copy_clues as clues
from runcard.link.runs.copy_clues import Record, records_of
from runcard.link.runs.lookalikes import lookalikes
from runcard.link.runs.union import derivedness
from runcard.link.subjects import file_subject
from runcard.model.decision import Clue, Decision, Question
from runcard.model.run import Run

# An evaluation may end somewhat before the training does.
_SAME_LENGTH = 0.9


@dataclass(frozen=True)
class Copies:
    # Sets of two or more records of one training, each in the order given.
    sets: list[list[Run]] = field(default_factory=list)
    # One for each record but the most original of its set. Runs have no unique names yet, so a candidate
    # is a key of `candidates`.
    decisions: dict[Run, Decision] = field(default_factory=dict)
    candidates: dict[str, Run] = field(default_factory=dict)


def find_copies(runs_by_source: Sequence[Sequence[Run]]) -> Copies:
    records = records_of(runs_by_source)
    one_file = len({record.file for record in records.values()}) < 2
    formats = {run.log_format for run in records}
    origins = [origin for record in records.values() for origin in record.origins]
    origins += [record.shelf for record in records.values() if record.shelf]
    may_be_copied = any(run.in_table for run in records) or len(set(origins)) < len(origins)
    if one_file or (len(formats) < 2 and not may_be_copied):
        return Copies()
    pairs = []
    for run, alike in lookalikes(list(records)).items():
        for other in sorted((records[other] for other in alike), key=lambda record: record.position):
            if records[run].position < other.position and not clues.are_of_one_kind(records[run], other):
                pairs.append((records[run], other))
    trainings = _Trainings(list(records.values()), pairs)
    # The likeliest first, so that no record takes the place of one that is named like the run.
    for first, second in sorted(pairs, key=lambda pair: weight(clues.likeness(*pair)), reverse=True):
        trainings.join_if_proven(first, second)
    for namesakes in _split_by_metric(records.values()):
        trainings.join_namesakes(namesakes)
    return trainings.copies()


@dataclass(frozen=True)
class _Join:
    """Two sets that became one, each by its most original record."""

    copy: Record
    original: Record
    # All sets that the copy could have joined.
    candidates: dict[Record, list[Clue]]


class _Trainings:
    """The records, in sets that grow."""

    def __init__(self, records: list[Record], pairs: list[tuple[Record, Record]]) -> None:
        self._set_of = {record: [record] for record in records}
        self._partners: dict[Record, list[Record]] = defaultdict(list)
        for first, second in pairs:
            self._partners[first].append(second)
            self._partners[second].append(first)
        self._have_same_values = cache(clues.have_same_values)
        self._joins: list[_Join] = []

    def join_if_proven(self, first: Record, second: Record) -> None:
        ours, theirs = self._set_of[first], self._set_of[second]
        if ours is theirs or clues.objection(ours, theirs) or not self._have_same_values(first, second):
            return
        original, copy = sorted((_head(ours), _head(theirs)), key=_originality)
        self._join(_Join(copy, original, self._candidates(self._set_of[copy])))

    def join_namesakes(self, namesakes: list[Record]) -> None:
        members = list({member: None for record in namesakes for member in self._set_of[record]})
        if any(clues.objection([member], members[:at]) for at, member in enumerate(members)):
            return
        original, *copies = sorted({_head(self._set_of[record]) for record in namesakes}, key=_originality)
        for copy in copies:
            self._join(_Join(copy, original, {original: [clues.TABLE_PER_METRIC]}))

    def copies(self) -> Copies:
        sets = [members for record, members in self._set_of.items() if members[0] is record]
        return Copies(
            [[member.run for member in members] for members in sets if len(members) > 1],
            {join.copy.run: self._decision(join) for join in self._joins},
            {_key(record): record.run for record in self._set_of},
        )

    def _candidates(self, members: list[Record]) -> dict[Record, list[Clue]]:
        """The other sets that hold the same values, each with the clues of its likeliest record."""
        candidates: dict[Record, list[Clue]] = {}
        for member in members:
            for partner in self._partners[member]:
                theirs = self._set_of[partner]
                pair = sorted((member, partner), key=lambda record: record.position)
                if theirs is not members and self._have_same_values(*pair):
                    found, head = [clues.SAME_VALUES, *clues.likeness(*pair)], _head(theirs)
                    candidates[head] = max(candidates.get(head, []), found, key=weight)
        for head, found in candidates.items():
            found += filter(None, [clues.objection(members, self._set_of[head])])
        return candidates

    def _join(self, join: _Join) -> None:
        members = self._set_of[join.copy] + self._set_of[join.original]
        members.sort(key=lambda member: member.position)
        self._set_of |= dict.fromkeys(members, members)
        self._joins.append(join)

    def _decision(self, join: _Join) -> Decision:
        """Made last, since a candidate that has joined the same set since is no rival."""
        candidates = {
            _key(head): list(found)
            for head, found in join.candidates.items()
            if head is join.original or head not in self._set_of[join.original]
        }
        if len(leaders(candidates)) > 1:
            candidates[_key(join.original)].append(clues.FIRST_OF_EQUALS)
        return decide(Question.RUN, subject_of(join.copy.run), candidates)


def subject_of(record: Run) -> str:
    return file_subject(record.source, record.name if record.in_table or record.training else "")


def _key(record: Record) -> str:
    return str(record.position)


def _head(members: list[Record]) -> Record:
    """The one whose name the run gets."""
    return min(members, key=_originality)


def _originality(record: Record) -> tuple[int, ...]:
    return *derivedness(record.run), record.position


def _split_by_metric(records: Iterable[Record]) -> Iterator[list[Record]]:
    """A tracker exports a table per chart. Only name, folder and length tie its curves together."""
    by_name = defaultdict(list)
    for record in records:
        run = record.run
        if run.in_table and not run.training and len(run.series) == 1:
            by_name[run.source.rpartition("/")[0], run.name, run.step_name].append(record)
    for namesakes in by_name.values():
        ends = [record.run.last_step for record in namesakes]
        metrics = {key for record in namesakes for key in record.run.series}
        if len(metrics) > 1 and min(ends) >= _SAME_LENGTH * max(ends):
            yield namesakes
