"""Which files may be configs, by their paths alone."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import TypeVar

P = TypeVar("P", bound=PurePath)
SUFFIXES = (".yaml", ".yml", ".json")
_CONFIG_FOLDER = re.compile(r"(.*[_-])?(conf|configs?|configurations?|cfgs?|recipes?)", re.I)
_CONFIG_WORD = r"(config|cfg|args|arguments|hparams|hyperparam(eter)?s|params|settings)"
_ANY_CONFIG_WORD = re.compile("conf|cfg|recipe|args|arguments|param|settings")
# Not `tokenizer_config` or `generation_config`, which say nothing of the training.
_USUAL_STEM = re.compile(
    rf"((train(ing)?|run|exp(eriment)?|resolved|used|final|sft|dpo|grpo|ppo)[_-])?{_CONFIG_WORD}"
    r"([_-](resolved|used|snapshot))?",
    re.I,
)
# Beyond these, files are taken for data.
_MOST_IN_A_FOLDER, _MOST_IN_ALL = 100, 2000


def has_config_suffix(file: PurePath) -> bool:
    return file.suffix.lower() in SUFFIXES


def has_config_word(path: str) -> bool:
    """Without one, a JSON file is no config by any of the tests here."""
    return bool(_ANY_CONFIG_WORD.search(path.lower()))


def may_be_config(file: PurePath) -> bool:
    """`file` is relative to the root. JSON is mostly data, so its name or its folder must say otherwise."""
    if file.suffix.lower() == ".json":
        return _in_config_folder(file) or bool(re.search(rf"(^|[._-]){_CONFIG_WORD}$", file.stem, re.I))
    return has_config_suffix(file)


def has_usual_name(file: PurePath) -> bool:
    return has_config_suffix(file) and bool(_USUAL_STEM.fullmatch(file.stem))


def worth_opening(files: Iterable[P]) -> list[P]:
    """Of files relative to the root. Those in a folder of configs come first."""
    candidates = [file for file in files if may_be_config(file)]
    crowds = Counter(file.parent for file in candidates)
    kept = [f for f in candidates if _in_config_folder(f) or crowds[f.parent] <= _MOST_IN_A_FOLDER]
    return sorted(kept, key=lambda file: (not _in_config_folder(file), file))[:_MOST_IN_ALL]


def _in_config_folder(file: PurePath) -> bool:
    return any(map(_CONFIG_FOLDER.fullmatch, file.parts[:-1]))
