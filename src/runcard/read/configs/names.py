"""Which files may be configs, by their paths alone."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath
from typing import TypeVar

from runcard.names.words import words_in

P = TypeVar("P", bound=PurePath)
SUFFIXES = (".yaml", ".yml", ".json")
# The last word of a folder of configs, and of a config's name.
_OF_FOLDERS = {
    "conf",
    "config",
    "configs",
    "configuration",
    "configurations",
    "cfg",
    "cfgs",
    "recipe",
    "recipes",
}
_OF_FILES = {
    "config",
    "cfg",
    "args",
    "arguments",
    "hparams",
    "hyperparams",
    "hyperparameters",
    "params",
    "settings",
}
_ANY_WORD = re.compile("conf|cfg|recipe|args|arguments|param|settings")
# What may stand before and after that word in the name of a run's own config. Not `tokenizer` or
# `generation`, whose configs say nothing of the training.
_BEFORE = {
    "train",
    "training",
    "run",
    "exp",
    "experiment",
    "resolved",
    "used",
    "final",
    "sft",
    "dpo",
    "grpo",
    "ppo",
}
_AFTER = {"resolved", "used", "snapshot"}
# Beyond these, files are taken for data.
_MOST_IN_A_FOLDER, _MOST_IN_ALL = 100, 2000


def passes_for_config(path: str, suffix: str) -> bool:
    """A quick test. Without it, a file is no config by any of the others here."""
    if suffix == ".json":
        return bool(_ANY_WORD.search(path.lower()))
    return suffix in SUFFIXES


def may_be_config(file: PurePath) -> bool:
    """`file` is relative to the root. JSON is mostly data, so its name or its folder must say otherwise."""
    if file.suffix.lower() == ".json":
        return _in_config_folder(file) or _last_word(file.stem) in _OF_FILES
    return file.suffix.lower() in SUFFIXES


def has_usual_name(file: PurePath) -> bool:
    """Such as `config.yaml` or `train_args.json`, under which any run may save its settings."""
    words = words_in(file.stem)
    if len(words) > 1 and words[0] in _BEFORE:
        words.pop(0)
    if len(words) > 1 and words[-1] in _AFTER:
        words.pop()
    return file.suffix.lower() in SUFFIXES and len(words) == 1 and words[0] in _OF_FILES


def run_stem(file: PurePath) -> str:
    """`ours` of `ours.yaml` and of `ours_config.json`."""
    word = _last_word(file.stem)
    before = file.stem[: -len(word)] if word in _OF_FILES else ""
    return before[:-1] or file.stem


def worth_opening(files: Iterable[P]) -> list[P]:
    """Of files relative to the root. Those in a folder of configs come first."""
    candidates = [file for file in files if may_be_config(file)]
    crowds = Counter(file.parent for file in candidates)
    kept = [f for f in candidates if _in_config_folder(f) or crowds[f.parent] <= _MOST_IN_A_FOLDER]
    return sorted(kept, key=lambda file: (not _in_config_folder(file), file))[:_MOST_IN_ALL]


def _in_config_folder(file: PurePath) -> bool:
    return any(_last_word(folder) in _OF_FOLDERS for folder in file.parts[:-1])


@lru_cache(maxsize=4096)
def _last_word(name: str) -> str:
    return "".join(words_in(name)[-1:])
