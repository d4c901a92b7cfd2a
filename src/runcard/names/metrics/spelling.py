"""How the Trainer and its trackers spell keys, for the readers that must undo or apply it."""

import re
from collections.abc import Collection, Iterable, Sequence

from runcard.names.metrics import is_evaluation, is_known, role_of, vocabulary_of
from runcard.names.metrics.roles import Role

_EVALUATION = "eval_"
_RUNTIME_OF_SET = re.compile(r"(eval_(?:.+_)?)runtime")
_TRACKER_PREFIXES = {"train/": "", "eval/": _EVALUATION, "test/": "test_"}
# They count training's progress, whichever row they stand in.
_PROGRESS_ROLES = (None, Role.TOKENS, Role.LEARNING_RATE)
_CLOSING_RUNTIME, _CLOSING_LOSS = "train_runtime", "train_loss"
_OF_LEARNING = ("loss", "ppl", "perplexity", "bleu")
_VALIDATION_LOSS = "Validation Loss"
_TABLE_TITLES = {"Training Loss": "loss", _VALIDATION_LOSS: "eval_loss"}
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), ""),
    **dict.fromkeys(("val", "valid", "validation", "dev", "eval", "evaluation"), "eval"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_TOTALS = {
    _CLOSING_RUNTIME,
    "train_samples_per_second",
    "train_steps_per_second",
    "train_tokens_per_second",
    "total_flos",
}


def evaluation_key(key: str) -> str:
    return _EVALUATION + key


def held_out_key(key: str, *, test: bool) -> str:
    """For a key whose row is marked as held out. One that says so itself stays."""
    if key.startswith(("eval", "val", "test")):
        return key
    return f"test_{key}" if test else evaluation_key(key)


def is_sign_of_training(key: str) -> bool:
    """Other programs count steps too, and print an error or a precision at each."""
    return role_of(key) not in _PROGRESS_ROLES or (is_known(key) and key.lower().endswith(_OF_LEARNING))


def later_key(key: str, keys: Collection[str]) -> str:
    """Older verl leaves `val/` off the keys of its evaluation at step 0. This is the later key."""
    return f"val/{key}" if f"val/{key}" in keys and is_evaluation(key) else key


def marked_split(word: str) -> str | None:
    """What a word in a printed line says of the values after it: "" is training, and None nothing."""
    return _SPLIT_WORDS.get(word.lower())


def with_split(key: str, split: str) -> str:
    """For a key on a line that is marked so. The epoch and the learning rate are training's anywhere."""
    of_training = key == "epoch" or key.lower().startswith("train") or role_of(key) == Role.LEARNING_RATE
    if not split or of_training or is_evaluation(key):
        return key
    return held_out_key(key, test=split == "test")


def keys_of_table(titles: Sequence[str]) -> list[str]:
    """Undo the headings of the Trainer's table in a notebook.

    With evaluation on, it writes a row per evaluation, and every further column is of that evaluation.
    """
    evaluated = _VALIDATION_LOSS in titles
    keys = []
    for title in titles:
        key = title.replace(" / ", "/")
        if title in _TABLE_TITLES:
            key = _TABLE_TITLES[title]
        elif evaluated or title[:1].isupper():
            key = evaluation_key(key.lower().replace(" ", "_").removeprefix(_EVALUATION))
        keys.append(key)
    return keys


def is_closing_row(keys: Collection[str]) -> bool:
    """The Trainer ends with one row about the whole run."""
    return _CLOSING_LOSS in keys


def total_keys(keys: Collection[str]) -> set[str]:
    """Those that are facts about the whole run, and no points of a curve."""
    totals = _TOTALS | {_CLOSING_LOSS} if _CLOSING_RUNTIME in keys else _TOTALS
    return totals.intersection(keys)


def closing_keys(keys: Collection[str]) -> set[str]:
    """The totals, if the Trainer evidently wrote them."""
    return total_keys(keys) if _CLOSING_RUNTIME in keys else set()


def is_tracked_trainer(keys: Collection[str]) -> bool:
    """Other libraries use `train/` too, but not for the epoch."""
    return "train/epoch" in keys


def without_tracker_prefix(key: str) -> str:
    for tracked, plain in _TRACKER_PREFIXES.items():
        if key.startswith(tracked):
            return plain + key.removeprefix(tracked)
    return key


def keys_with_set_name(row: tuple[str, ...]) -> dict[str, str]:
    """TRL leaves the set's name off its own keys in an evaluation row, and in 0.14 the `eval_` too."""
    names = {key: key for key in row}
    prefixes = _set_prefixes(row)
    if len(prefixes) != 1 or "loss" in row or is_closing_row(row):
        return names
    (prefix,) = prefixes
    for key, meaning in vocabulary_of(row).meanings.items():
        from_trl = key.startswith(_EVALUATION) or (
            meaning.role not in _PROGRESS_ROLES and not meaning.guessed
        )
        if from_trl and not key.startswith(prefix):
            names[key] = prefix + key.removeprefix(_EVALUATION)
    return names


def keys_of_mixed_sets(keys: Collection[str]) -> list[str]:
    """TRL logs its own keys for every set under one name, and a tracker keeps no trace of which is which."""
    prefixes = _set_prefixes(keys)
    if len(prefixes) < 2 or _EVALUATION in prefixes:
        return []
    return [key for key in keys if key.startswith(_EVALUATION) and not key.startswith(prefixes)]


def _set_prefixes(keys: Iterable[str]) -> tuple[str, ...]:
    """The Trainer times each evaluation set under the set's own prefix."""
    timed = map(_RUNTIME_OF_SET.fullmatch, keys)
    return tuple(match[1] for match in timed if match)
