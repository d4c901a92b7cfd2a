"""Records that each hold a part of one training, its validation or its resumption, and their joining."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.link.runs import copy_clues
from runcard.link.runs.copy_clues import Record
from runcard.link.runs.merging import completed
from runcard.model.decision import Clue, Strength
from runcard.model.run import Run
from runcard.names.metrics import is_evaluation, role_of
from runcard.names.metrics.roles import Role
from runcard.names.metrics.spelling import held_out_key, marked_split
from runcard.names.words import pieces_in
from runcard.read.rows.trainings import is_finished, resumed, rows_in, trained_in_both, usual_gap

_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl")
_ONLY_IN_TRAINING = (Role.LEARNING_RATE, Role.GRAD_NORM)
# A training's first row comes within this many gaps between rows.
_FIRST_GAPS = 2
_RESUMING = re.compile(r"(?:resum|restart|continu)[a-z]*")
# What a log is called when it is put aside for the next launch, as in `train.pre_resume_100`.
_PUT_ASIDE = re.compile(
    r"(?<=[^/])[._ -]+(?:(?:pre|before)[._ -]?(?:resum|restart|crash)|crashed|interrupted|preempted)[^/]*$",
    re.I,
)

_NAMED_AS_SPLITS = Clue(
    "named-as-splits", Strength.NAMED, "they are named as its training and its validation"
)
_GOES_ON = Clue("goes-on", Strength.PLACED, "it begins where that run broke off")
_NAMED_AS_RESUMED = Clue("named-as-resumed", Strength.NAMED, "it is named as that run resumed")
BRANCHES = Clue("branches", Strength.STATED, "another log goes on from that run too", against=True)


def split_of(run: Run) -> str:
    """Which held-out set a table is named after: `eval`, `test`, or none."""
    file = PurePosixPath(run.source)
    splits = {marked_split(word) for word in pieces_in(file.stem)} - {None}
    if file.suffix.lower() not in _TABLE_SUFFIXES or len(splits) != 1:
        return ""
    if any(role_of(key) in _ONLY_IN_TRAINING for key in run.series):
        return ""
    return splits.pop() or ""


def begins_late(run: Run) -> bool:
    trained = [series for key, series in run.series.items() if not is_evaluation(key)]
    if not trained or run.in_table or run.training:
        return False
    longest = max(trained, key=len)
    return len(longest) > 1 and bool(longest.steps[0] > _FIRST_GAPS * usual_gap(longest))


def clues_for(part: Record, whole: Record) -> list[Clue]:
    """That `part` belongs to `whole`, which lies in the same folder."""
    if part.run.step_name != whole.run.step_name or part.file == whole.file:
        return []
    if split_of(part.run):
        return _of_validation(part.run, whole.run)
    found = _of_resumption(part.run, whole.run)
    if found and (objection := copy_clues.objection_to_resuming(whole, part)):
        found.append(objection)
    return found


def _of_validation(held_out: Run, training: Run) -> list[Clue]:
    same_label = held_out.in_table == training.in_table and (
        not held_out.in_table or held_out.name == training.name
    )
    if not same_label or held_out.training or training.training or split_of(training):
        return []
    # Training may count from 0, or log less often than every step.
    slack = max(map(usual_gap, training.series.values()), default=0)
    fits = held_out.last_step <= training.last_step + slack and rows_in(held_out) <= rows_in(training) + 1
    return [_NAMED_AS_SPLITS] if fits and _other_words(held_out) == _other_words(training) else []


def _other_words(run: Run) -> list[str]:
    return [word for word in pieces_in(PurePosixPath(run.source).stem) if marked_split(word) is None]


def _of_resumption(later: Run, earlier: Run) -> list[Clue]:
    shared = trained_in_both(earlier, later)
    if not shared or earlier.in_table or earlier.training or later.log_format != earlier.log_format:
        return []
    old, new = earlier.series[shared[0]], later.series[shared[0]]
    meets = old.steps[0] < new.steps[0] <= old.steps[-1] + _FIRST_GAPS * usual_gap(new)
    if not meets or later.last_step <= earlier.last_step:
        return []
    plain = _plain_name(earlier)
    ours, theirs = (pieces_in(PurePosixPath(name).name) for name in (later.name, plain))
    is_named = (plain != earlier.name or any(map(_RESUMING.fullmatch, ours))) and set(theirs) <= set(ours)
    # It goes back to the last checkpoint, which is seldom in the first half of what was trained.
    goes_back_far = new.steps[0] <= old.steps[-1] / 2
    if goes_back_far and (not is_named or is_finished(earlier)):
        return []
    same_plan = earlier.planned_steps is not None and earlier.planned_steps == later.planned_steps
    # Jobs of one script differ in their numbers.
    same_words = set(filter(str.isalpha, theirs)) <= set(ours)
    if is_named:
        return [_NAMED_AS_RESUMED, _GOES_ON]
    return [_GOES_ON] if same_plan and same_words and not is_finished(earlier) else []


def _plain_name(run: Run) -> str:
    return _PUT_ASIDE.sub("", run.name)


def with_validation(run: Run, held_out: Run) -> Run:
    test = split_of(held_out) == "test"
    series = {
        key if is_evaluation(key) else held_out_key(key, test=test): values
        for key, values in held_out.series.items()
    }
    return completed(run, replace(held_out, series=series))


def with_resumption(earlier: Run, later: Run) -> Run:
    whole = resumed(earlier, later)
    return replace(
        earlier,
        name=_plain_name(earlier),
        series=whole.series,
        epochs=whole.epochs,
        last_step=whole.last_step,
        planned_steps=whole.planned_steps,
        all_settings=whole.all_settings,
        configs=whole.configs,
        totals=whole.totals,
        checkpoints=tuple(sorted({*earlier.checkpoints, *later.checkpoints})),
        seams=whole.seams,
        crash=whole.crash,
        reward_changes=whole.reward_changes,
        stated_status=whole.stated_status,
        started=whole.started,
        resumed=whole.resumed,
        warnings=whole.warnings,
        private=whole.private,
        completions=earlier.completions or later.completions,
    )
