"""The clues that two records are of one training, and those against it."""

import math
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from runcard.link.runs.agreement import shared_values
from runcard.model.decision import Clue, Strength
from runcard.model.run import Run
from runcard.names.hyperparameters import Fact, comparable
from runcard.names.metrics.spelling import closing_keys
from runcard.names.name import parse
from runcard.names.words import pieces_in
from runcard.read.logs import FORMATS
from runcard.read.logs.recognising import SUFFIXES
from runcard.read.rows.trainings import is_finished

# Different values that must agree in one metric and in all together: runs of one seed begin alike.
_PROOF_IN_ONE, _PROOF_IN_ALL = 5, 8
_PROOF_FOR_NAMESAKES = 3
# A console rounds settings and totals to four digits.
_SAME_NUMBER = 1e-3
_TIMED = re.compile(r"step_time$|time_per_step$|^timing_s/|_per_second$")
# They say how long a launch goes on, how it begins, and when it saves or evaluates.
_OF_LAUNCH = re.compile(r"(steps|epochs|before_train|on_start|(save|test|eval)_freq)$|resume")
# Such a run keeps the name that its tracker gave it, unless it lies in another log's folder.
_TRACKER_FOLDERS = {known.title for known in FORMATS if known.stores_name}
_COPIED_FORMATS = {known.title for known in FORMATS if known.gets_copied}

SAME_VALUES = Clue("same-values", Strength.STATED, "they hold the same values")
TABLE_PER_METRIC = Clue("table-per-metric", Strength.NAMED, "they have one name, one folder and one length")
FIRST_OF_EQUALS = Clue("first-of-equals", Strength.PLACED, "it is the first run that fits", (0,))
_SAME_NAME = Clue("same-name", Strength.NAMED, "they have the same name", (2,))
_SHARED_WORDS = Clue("shared-words", Strength.NAMED, "their names share the most words")
_SAME_END = Clue("same-end", Strength.PLACED, "they end at the same step", (1,))
_LOGGED_ALREADY = Clue("logged-already", Strength.STATED, "that run already has such a log", against=True)
_OTHER_SEED = Clue("other-seed", Strength.STATED, "their seeds differ", against=True)
_OTHER_NUMBERS = Clue("other-numbers", Strength.STATED, "their settings differ", against=True)
_OTHER_VALUES = Clue("other-values", Strength.STATED, "their values differ", against=True)


@dataclass(frozen=True, eq=False)
class Record:
    """A run as one file has it."""

    run: Run
    position: int
    # Its source's position and its path: two roots may hold the same path.
    file: tuple[int, str]
    # Its file is a table of several runs, which was probably put together from their logs.
    collected: bool

    @cached_property
    def words(self) -> set[str]:
        return set(pieces_in(self.run.name))

    @cached_property
    def seed(self) -> Fact:
        named = parse(self.run.name).seed
        return self.run.all_settings.get("seed") if named is None else named

    @cached_property
    def origins(self) -> set[Hashable]:
        """Two logs of one format may be of one training only if they share one of these."""
        run = self.run
        found: set[Hashable] = set(_COPIED_FORMATS & {run.log_format})
        if seconds := run.totals.get("train_runtime"):
            found.add((seconds, PurePosixPath(run.source).name))
        if run.planned_steps and parse(PurePosixPath(run.name).name).step == run.last_step:
            found.add((run.name.replace(str(run.last_step), ""), run.planned_steps))
        return found

    @cached_property
    def shelf(self) -> Hashable:
        """Loose logs of one format in one folder have the same. None for a run's folder or a table."""
        run, file = self.run, PurePosixPath(self.run.source)
        is_loose = file.suffix.lower() in SUFFIXES and not run.in_table and not run.training
        return (file.parent, run.log_format) if is_loose else None

    @cached_property
    def numbers(self) -> dict[str, float]:
        """What two records of one training cannot differ in. Text may, since it is often a label."""
        run = self.run
        facts = comparable(run.all_settings) | {key: run.totals[key] for key in closing_keys(run.totals)}
        return {name: value for name, value in facts.items() if isinstance(value, int | float)}


def records_of(runs_by_source: Sequence[Sequence[Run]]) -> dict[Run, Record]:
    records: dict[Run, Record] = {}
    for number, runs in enumerate(runs_by_source):
        names: dict[str, set[str]] = {}
        for run in runs:
            if run.in_table and not run.training:
                names.setdefault(run.source, set()).add(run.name)
        for run in runs:
            collected = len(names.get(run.source, ())) > 1
            records[run] = Record(run, len(records), (number, run.source), collected)
    return records


def likeness(first: Record, second: Record) -> list[Clue]:
    """If a record's values fit several trainings, these say which it is of."""
    clues = []
    if first.run.name == second.run.name:
        clues.append(_SAME_NAME)
    elif shared := first.words & second.words:
        clues.append(replace(_SHARED_WORDS, closeness=(len(shared) / len(first.words | second.words),)))
    if first.run.last_step == second.run.last_step:
        clues.append(_SAME_END)
    return clues


def have_same_values(first: Record, second: Record) -> bool:
    counts = shared_values(first.run, second.run) or [0]
    if first.run.name == second.run.name or (first.origins & second.origins) - _COPIED_FORMATS:
        return max(counts) >= _PROOF_FOR_NAMESAKES
    return max(counts) >= _PROOF_IN_ONE and sum(count for count in counts if count > 1) >= _PROOF_IN_ALL


def objection(ours: Sequence[Record], theirs: Sequence[Record]) -> Clue | None:
    """The first that any of our records has to any of theirs."""
    pairs = [(first, second) for first in ours for second in theirs]
    for clue, holds in _OBJECTIONS.items():
        if any(holds(first, second) for first, second in pairs):
            return clue
    return None


def objection_to_resuming(earlier: Record, later: Record) -> Clue | None:
    """A resumed run may be given more steps, and has totals of its own."""
    if _seeds_differ(earlier, later):
        return _OTHER_SEED
    ours, theirs = _fixed_settings(earlier.run), _fixed_settings(later.run)
    return _OTHER_NUMBERS if any(ours[name] != theirs[name] for name in ours.keys() & theirs) else None


def _fixed_settings(run: Run) -> dict[str, Fact]:
    facts = {name: value for config in run.configs for name, value in config.facts.items()} | run.all_settings
    return {
        name: value
        for name, value in comparable(facts).items()
        if isinstance(value, int | float) and not _OF_LAUNCH.search(name)
    }


def are_of_one_kind(first: Record, second: Record) -> bool:
    """A training writes one log of each format, and stands once in each table."""
    if first.file == second.file:
        return True
    if first.collected or second.collected:
        return False
    formats = {first.run.log_format, second.run.log_format}
    if len(formats) > 1:
        return not formats.isdisjoint(_TRACKER_FOLDERS)
    if first.origins & second.origins or _may_be_excerpt(first, second) or _may_be_excerpt(second, first):
        return False
    return not (first.run.in_table and second.run.in_table and first.run.name == second.run.name)


def _may_be_excerpt(excerpt: Record, log: Record) -> bool:
    """People save a log while it grows, or only some of its lines, beside the whole."""
    part, whole = excerpt.run, log.run
    if excerpt.shelf is None or excerpt.shelf != log.shelf or part.step_name != whole.step_name:
        return False
    if part.first_step < whole.first_step or part.last_step > whole.last_step:
        return False
    # Separate trainings may repeat a curve, but not how long each step took.
    if any(map(_TIMED.search, part.series.keys() & whole.series.keys())):
        return True
    if part.last_step == whole.last_step:
        return part.first_step > whole.first_step
    plans = {part.planned_steps, whole.planned_steps} - {None}
    return len(plans) < 2 and not is_finished(part)


def _seeds_differ(first: Record, second: Record) -> bool:
    return None not in (first.seed, second.seed) and first.seed != second.seed


def _numbers_differ(first: Record, second: Record) -> bool:
    ours, theirs = first.numbers, second.numbers
    return not all(
        math.isclose(ours[name], theirs[name], rel_tol=_SAME_NUMBER) for name in ours.keys() & theirs
    )


def _values_differ(first: Record, second: Record) -> bool:
    return shared_values(first.run, second.run) is None


# The costliest comes last.
_OBJECTIONS: dict[Clue, Callable[[Record, Record], bool]] = {
    _LOGGED_ALREADY: are_of_one_kind,
    _OTHER_SEED: _seeds_differ,
    _OTHER_NUMBERS: _numbers_differ,
    _OTHER_VALUES: _values_differ,
}
