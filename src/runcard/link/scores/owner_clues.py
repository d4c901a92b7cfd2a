"""The clues to which run a row of scores is of. To add one, write a function and list it at the end."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.link.scores.names import is_called_base, mentions_baseline
from runcard.link.scores.rows import Row
from runcard.link.scores.runs import RunIndex, is_spelled_by, model_words
from runcard.model.decision import NOBODY, Clue, Strength
from runcard.names.models import is_published
from runcard.names.named_settings import settings_in
from runcard.names.paths import last_name, parts_in, telling_parts
from runcard.names.training import (
    METHODS,
    PREFERENCE,
    REINFORCEMENT,
    SUPERVISED,
    Phase,
    is_only_training,
    naming_words,
    phase_of,
)
from runcard.names.words import words_in

# Among names: what a file says of its row counts before what the file itself is called.
_OF_COPY, _OF_WEIGHTS, _OF_ROW, _OF_MODEL, _OF_FILE = (5,), (4,), (3,), (2,), (1,)
# A checkpoint may be saved a little after the last logged row.
_BEYOND_THE_LOG = 1.1

COPY = Clue("copy", Strength.NAMED, "it is a copy of a score that is tied", _OF_COPY)
_MODEL_PATH = Clue("model-path", Strength.STATED, "the model path in the file is the run's")
_MODEL_NAME = Clue("model-name", Strength.NAMED, "the model in the file is named like the run", _OF_WEIGHTS)
_ROW_NAME = Clue("row-name", Strength.NAMED, "the file gives the run's name", _OF_ROW)
_SAME_SETTINGS = Clue("same-settings", Strength.NAMED, "its row gives the run's settings", _OF_MODEL)
_CALLED_BASE = Clue("called-base", Strength.NAMED, "it is called like a base model", _OF_MODEL)
_PUBLISHED = Clue("published", Strength.NAMED, "it is called like a published model", _OF_MODEL)
_FILE_NAME = Clue("file-name", Strength.NAMED, "its file or folder is named like the run", _OF_FILE)
_IN_FOLDER = Clue("in-folder", Strength.PLACED, "it is in the run's folder")
_NEAREST_NAMESAKE = Clue("nearest-namesake", Strength.PLACED, "it is the nearest run of that name")
_CALLED_BEFORE = Clue("called-before", Strength.NAMED, "it is called the model before training", _OF_MODEL)
CALLED_AFTER = Clue("called-after", Strength.PLACED, "it is called trained, and that run is the nearest")
_SAME_METHOD = Clue("same-method", Strength.NAMED, "it is called after the run's method", _OF_FILE)
_SAME_WORD = Clue("same-word", Strength.NAMED, "its name has a word that only that run has", _OF_FILE)
_PRINTED_BEFORE = Clue("printed-before", Strength.PLACED, "it was printed before any training")
_PRINTED_AFTER = Clue("printed-after", Strength.PLACED, "it was printed after that training")
CONTESTED = Clue(
    "contested", Strength.STATED, "a model of another name has other scores for that run", against=True
)
_OTHER_EXPERIMENT = Clue("other-experiment", Strength.NAMED, "it lies in another experiment", against=True)
_OTHER_METHOD = Clue("other-method", Strength.NAMED, "it is called after another method", against=True)
_NEVER_REACHED = Clue("never-reached", Strength.STATED, "the run never reached its step", against=True)
_ANOTHER_MODEL = Clue("another-model", Strength.NAMED, "the file names another model", against=True)

# Runs by their names, or `NOBODY`, each with a clue that speaks for it.
Found = Iterator[tuple[str, Clue]]


def owner_candidates(row: Row, runs: RunIndex) -> dict[str, list[Clue]]:
    candidates: dict[str, list[Clue]] = defaultdict(list)
    for find in _CLUES:
        for name, clue in find(row, runs):
            candidates[name].append(clue)
    namesakes = [name for name, clues in candidates.items() if _is_named_like(clues)]
    beside = set(namesakes).intersection(runs.nearest(row.source))
    if len(namesakes) > 1 and len(beside) == 1:
        candidates[beside.pop()].append(_NEAREST_NAMESAKE)
    for name in candidates.keys() - {NOBODY}:
        candidates[name] += filter(None, (objection(row, runs, name) for objection in _OBJECTIONS))
    return candidates


def _is_named_like(clues: list[Clue]) -> bool:
    return any(clue.kind in (_ROW_NAME.kind, _MODEL_NAME.kind) for clue in clues)


def _model_path(row: Row, runs: RunIndex) -> Found:
    """A bare name, unlike a path, may be used again in another experiment."""
    for name in runs.named_by(row.subject.model):
        yield name, _MODEL_PATH if len(parts_in(row.subject.model)) > 1 else _MODEL_NAME


def _row_name(row: Row, runs: RunIndex) -> Found:
    """Its label counts before its group's name, and either with its seed before the label alone."""
    subject = row.subject
    labels = [subject.label, subject.group]
    if subject.seed is not None:
        labels = [*(f"{label} seed{subject.seed}" for label in labels if label), subject.label]
    for place, label in enumerate(labels):
        for name in runs.named_by(label):
            yield name, replace(_ROW_NAME, closeness=(*_OF_ROW, -place))


def _same_settings(row: Row, runs: RunIndex) -> Found:
    """A row of a sweep, such as `lambda=1`."""
    if "=" in row.stated_name:
        for name in runs.with_settings(settings_in(row.stated_name)):
            yield name, _SAME_SETTINGS


def _only_method(row: Row, runs: RunIndex) -> Found:
    """`Qwen DPO` beside `Qwen SFT` is of the one run near it that is called after that method."""
    if row.is_sole_model or not row.task_words or not is_only_training(row.title, row.task_words):
        return
    named = _methods_in(row.title)
    of_method = [name for name in runs.nearest(row.source) if named & _methods_in(name)]
    if len(of_method) == 1 and _methods_in(of_method[0]) == _methods_in(row.title.partition("(")[0]):
        yield of_method[0], _SAME_METHOD


def _part_of_name(row: Row, runs: RunIndex) -> Found:
    """`trained_aux` in the folder of `aux_reward`, or `star` for the notebook `3_star_implementation`."""
    words = naming_words(row.stated_name)
    if not words or runs.named_by(row.name) or _is_among_trainings(row):
        return
    if is_published(row.stated_name) or is_called_base(row.name) or mentions_baseline(row.name):
        return
    around = runs.around(row.source) if row.is_sole_model else []
    holders = [name for name in runs.by_name if words <= set(words_in(last_name(name)))]
    inside = [name for name in holders if around == [name]]
    # A notebook's name tells what it does, so its further words make it no other model.
    notebooks = [name for name in holders if runs.by_name[name].source == f"{name}.ipynb"]
    for name in inside or (notebooks if len(holders) == 1 else ()):
        if _methods_in(last_name(name)) == _methods_in(row.stated_name) or (inside and not words & METHODS):
            yield name, _SAME_WORD


def _untrained_by_name(row: Row, runs: RunIndex) -> Found:
    """People keep the base model's scores in the folder of a run that they compare it with."""
    if row.step is not None or row.phase is Phase.AFTER or row.has_reused_name:
        return
    if is_called_base(row.name):
        if not _is_of_a_run_called_so(row, runs):
            yield NOBODY, _CALLED_BASE
    elif row.phase is Phase.BEFORE:
        yield NOBODY, _CALLED_BEFORE
    elif is_published(row.stated_name):
        yield NOBODY, _PUBLISHED


def _is_of_a_run_called_so(row: Row, runs: RunIndex) -> bool:
    """`base` alone may still mean the untrained model, unless it lies in that run's folder."""
    namesakes = runs.named_by(row.name)
    is_bare = len(words_in(row.name)) == 1
    return bool(namesakes) and (not is_bare or runs.around(row.source) == namesakes)


def _called_after(row: Row, runs: RunIndex) -> Found:
    """As `X/results/post_rl.json` for the run in `X/output`."""
    if row.phase is not Phase.AFTER or row.follows or runs.named_by(row.name):
        return
    nearest = runs.nearest(row.source)
    in_file_name = set(words_in(last_name(row.place))) if row.is_sole_model else set()
    for name in nearest:
        yield name, CALLED_AFTER
        of_others = [runs.words_of(other) for other in nearest if other != name]
        if of_others and (in_file_name & runs.words_of(name)).difference(METHODS, *of_others):
            yield name, _SAME_WORD
        if not _methods_in(row.name).isdisjoint(runs.words_of(name)):
            yield name, _SAME_METHOD


def _printed(row: Row, runs: RunIndex) -> Found:
    """Where some trainings of the file became no run, a place among them does not tell which."""
    printed = row.scores[0].printed
    if printed is None or row.follows is None or not printed.trainings:
        return
    trainings = runs.in_file(row.source)
    if row.follows == 0:
        yield NOBODY, _PRINTED_BEFORE
    elif len(trainings) == printed.trainings:
        yield trainings[row.follows - 1], _PRINTED_AFTER
    elif len(trainings) > 1 or row.follows == printed.trainings:
        yield from ((name, _PRINTED_AFTER) for name in trainings)


def _file_name(row: Row, runs: RunIndex) -> Found:
    for name in _named_by_file(row, runs):
        yield name, _FILE_NAME


def _in_folder(row: Row, runs: RunIndex) -> Found:
    """With no step, a file that is named otherwise than the run may be of any model."""
    for name in runs.around(row.source) if row.is_sole_model and not _is_among_trainings(row) else ():
        if row.step is not None or _is_nameless(row) or name in _named_by_file(row, runs):
            yield name, _IN_FOLDER


def _never_reached(row: Row, runs: RunIndex, name: str) -> Clue | None:
    run = runs.by_name[name]
    furthest = max(run.last_step * _BEYOND_THE_LOG, run.planned_steps or 0)
    if row.step is None or row.step <= furthest or run.step_name != "Step":
        return None
    # The log may be cut short, and nothing else is there that the file could be of.
    is_only_owner = _is_nameless(row) and runs.around(row.source) == [name]
    return None if is_only_owner else _NEVER_REACHED


def _another_model(row: Row, runs: RunIndex, name: str) -> Clue | None:
    """The file speaks of a model that is neither the run nor what it was trained from."""
    model, known = row.subject.model, runs.words_of(name)
    if is_published(model) or phase_of(row.stated_name):
        return None
    fitting = (*_same_settings(row, runs), *_only_method(row, runs), *_part_of_name(row, runs))
    if any(name == run for run, _ in fitting):
        return None
    # A label of a printed score is free text, which cannot be expected to spell the log's name.
    if row.follows and "/" not in model and name in runs.in_file(row.source):
        return _ANOTHER_MODEL if mentions_baseline(row.stated_name) else None
    if "/" in model or not model:
        is_another = not is_spelled_by(last_name(model or row.subject.label), known)
    else:
        # Free text, such as "Qwen + SFT", must at least mention the run.
        is_another = bool(last_name(model)) and known.isdisjoint(model_words(model))
    return _ANOTHER_MODEL if is_another else None


def _other_experiment(row: Row, runs: RunIndex, name: str) -> Clue | None:
    """A bare name means a run of the experiment in whose folder it stands."""
    folder = runs.experiment_around(row.source)
    if folder is None or len(parts_in(row.subject.label)) > 1:
        return None
    run = runs.by_name[name]
    is_inside = any(
        PurePosixPath(source).is_relative_to(folder) for source in (run.source, *run.other_sources)
    )
    return None if is_inside else _OTHER_EXPERIMENT


def _other_method(row: Row, runs: RunIndex, name: str) -> Clue | None:
    """`after_sft` is not of a run called `grpo`, though `post_rl` may be."""
    if row.phase is not Phase.AFTER:
        return None
    for kind in (SUPERVISED, PREFERENCE, REINFORCEMENT):
        of_run = METHODS & runs.words_of(name)
        if kind & _methods_in(row.name) and of_run and not kind & of_run:
            return _OTHER_METHOD
    return None


def _methods_in(name: str) -> frozenset[str]:
    return METHODS.intersection(words_in(name))


def _is_among_trainings(row: Row) -> bool:
    """Then its file is named after the run, whichever model was measured."""
    printed = row.scores[0].printed
    return printed is not None and printed.trainings > 0


def _named_by_file(row: Row, runs: RunIndex) -> list[str]:
    if not row.is_sole_model or _is_among_trainings(row):
        return []
    return (
        runs.named_by(row.place)
        or runs.named_by(row.place, row.benchmark_words)
        or runs.named_by(row.place, row.benchmark_words | row.task_words)
    )


def _is_nameless(row: Row) -> bool:
    return not telling_parts(row.place, row.benchmark_words)


_CLUES: tuple[Callable[[Row, RunIndex], Found], ...] = (
    _model_path,
    _row_name,
    _same_settings,
    _only_method,
    _part_of_name,
    _untrained_by_name,
    _file_name,
    _in_folder,
    _called_after,
    _printed,
)
_OBJECTIONS: tuple[Callable[[Row, RunIndex, str], Clue | None], ...] = (
    _never_reached,
    _another_model,
    _other_experiment,
    _other_method,
)
