"""Tell a run that was copied into several tables, or logged twice, from separate trainings with one curve."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from runcard.link.runs.agreement import shared_values
from runcard.link.runs.lookalikes import lookalikes
from runcard.model.run import Run
from runcard.names.hyperparameters import Fact, comparable
from runcard.names.metrics.spelling import closing_keys
from runcard.read.logs import FORMATS

# Different values that must agree in one metric and in all together: runs of one seed begin alike.
_PROOF_IN_ONE, _PROOF_IN_ALL = 5, 8
_PROOF_FOR_NAMESAKES = 3
# An evaluation may end somewhat before the training does.
_SAME_LENGTH = 0.9
# A console rounds settings and totals to four digits.
_SAME_NUMBER = 1e-3
# Such a run keeps the name that its tracker gave it, unless it lies in another log's folder.
_TRACKER_FOLDERS = {known.title for known in FORMATS if known.stores_name}
_SEED = re.compile(r"(?:seed[-_= ]?|(?<![a-z\d])s)(\d{1,18})(?!\.?\d)", re.I)


@dataclass(frozen=True, eq=False)
class _Record:
    """A run as one file has it."""

    run: Run
    position: int
    # Its source's position and its path: two roots may hold the same path.
    file: tuple[int, str]
    # Its file is a table of several runs, which was probably put together from their logs.
    collected: bool

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[a-z]+|\d+", self.run.name.lower()))

    @cached_property
    def seed(self) -> Fact:
        named = _SEED.search(self.run.name)
        return int(named[1]) if named else self.run.all_settings.get("seed")

    @cached_property
    def numbers(self) -> dict[str, float]:
        """What two records of one training cannot differ in. Text may, since it is often a label."""
        run = self.run
        facts = comparable(run.all_settings) | {key: run.totals[key] for key in closing_keys(run.totals)}
        return {name: value for name, value in facts.items() if isinstance(value, int | float)}


def find_copies(runs_by_source: Sequence[Sequence[Run]]) -> list[list[Run]]:
    """Sets of two or more records of one training, each in the order given."""
    records = _records(runs_by_source)
    one_file = len({record.file for record in records.values()}) < 2
    all_own_logs = len({run.log_format for run in records}) < 2 and not any(run.in_table for run in records)
    if one_file or all_own_logs:
        return []
    pairs = []
    for run, alike in lookalikes(list(records)).items():
        for other in alike:
            first, second = records[run], records[other]
            if first.position < second.position and _may_be_one(first, second):
                pairs.append((first, second))
    sets = {record: [record] for record in records.values()}
    for first, second in sorted(pairs, key=lambda pair: _remoteness(*pair)):
        if sets[first] is not sets[second] and _fit(sets[first], sets[second]) and _is_proven(first, second):
            _unite(sets, [first, second])
    for namesakes in _split_by_metric(records.values()):
        members = list({member: None for record in namesakes for member in sets[record]})
        if all(_fit([member], members[:at]) for at, member in enumerate(members)):
            _unite(sets, namesakes)
    return [[each.run for each in own] for record, own in sets.items() if len(own) > 1 and own[0] is record]


def _unite(sets: dict[_Record, list[_Record]], records: list[_Record]) -> None:
    members = {member for record in records for member in sets[record]}
    whole = sorted(members, key=lambda member: member.position)
    sets |= dict.fromkeys(whole, whole)


def _split_by_metric(records: Iterable[_Record]) -> Iterator[list[_Record]]:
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


def _records(runs_by_source: Sequence[Sequence[Run]]) -> dict[Run, _Record]:
    records: dict[Run, _Record] = {}
    for number, runs in enumerate(runs_by_source):
        names: dict[str, set[str]] = {}
        for run in runs:
            if run.in_table and not run.training:
                names.setdefault(run.source, set()).add(run.name)
        for run in runs:
            collected = len(names.get(run.source, ())) > 1
            records[run] = _Record(run, len(records), (number, run.source), collected)
    return records


def _remoteness(first: _Record, second: _Record) -> tuple[bool, float, bool, int, int]:
    """If a record fits several trainings, it goes to the one that it is named like."""
    shared_words = len(first.words & second.words) / max(len(first.words | second.words), 1)
    return (
        first.run.name != second.run.name,
        -shared_words,
        first.run.last_step != second.run.last_step,
        first.position,
        second.position,
    )


def _may_be_one(first: _Record, second: _Record) -> bool:
    """A training writes one log of each format, and stands once in each table."""
    if first.file == second.file:
        return False
    if first.collected or second.collected:
        return True
    formats = {first.run.log_format, second.run.log_format}
    if len(formats) > 1:
        return formats.isdisjoint(_TRACKER_FOLDERS)
    return first.run.in_table and second.run.in_table and first.run.name == second.run.name


def _fit(ours: list[_Record], theirs: list[_Record]) -> bool:
    pairs = [(first, second) for first in ours for second in theirs]
    if not all(_may_be_one(first, second) and _same_numbers(first, second) for first, second in pairs):
        return False
    return all(shared_values(first.run, second.run) is not None for first, second in pairs)


def _same_numbers(first: _Record, second: _Record) -> bool:
    if None not in (first.seed, second.seed) and first.seed != second.seed:
        return False
    ours, theirs = first.numbers, second.numbers
    return all(math.isclose(ours[name], theirs[name], rel_tol=_SAME_NUMBER) for name in ours.keys() & theirs)


def _is_proven(first: _Record, second: _Record) -> bool:
    counts = shared_values(first.run, second.run) or [0]
    if first.run.name == second.run.name:
        return max(counts) >= _PROOF_FOR_NAMESAKES
    return max(counts) >= _PROOF_IN_ONE and sum(count for count in counts if count > 1) >= _PROOF_IN_ALL
