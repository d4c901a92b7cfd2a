"""The settings that a run's name spells out, as in `lr3e-5` or `lora_rank/8`."""

import re
from collections.abc import Sequence

from runcard.names.hyperparameters import LISTED, Facts

_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
_ABBREVIATIONS = {
    "lr": "learning_rate",
    "wd": "weight_decay",
    "temp": "temperature",
    "rank": "lora_rank",
    "bs": "batch_size",
    "bsz": "batch_size",
    "batch": "batch_size",
    "ep": "epochs",
    "epoch": "epochs",
}
_PLAIN_WORDS = (
    "beta kl alpha eps epsilon clip lambda gamma rho tau warmup layers entropy dropout epochs temperature"
)
_FULL_NAMES = [name for name in LISTED if "_" in name and "seed" not in name]
_WORDS = sorted({*_ABBREVIATIONS, *_PLAIN_WORDS.split(), *_FULL_NAMES}, key=lambda word: (-len(word), word))
# Any other word before a number may as well be a model, a version or a date: `qwen2.5`, `v3`, `a100`.
_KNOWN = re.compile(rf"(?<![a-z\d])({'|'.join(map(re.escape, _WORDS))})[-_/]?({_NUMBER})(?![a-z\d]|\.\d)")
_ASSIGNED = re.compile(rf"([a-z]+)=(?:({_NUMBER})(?![a-z\d]|\.\d)|([a-z\d][a-z\d.+-]*))")
_NUMBERED_FOLDER = re.compile(r"(?:.*/)?([^/]+)/(\d+)")
_OF_A_QUANTITY = re.compile(
    r"(.*[-_ ])?(size|rank|len|length|dim|width|depth|count|k|n|\w*steps)|(num|n|max)[-_].+"
)
_NOT_SETTINGS = {"seed", "run", "trial", "id", "version", "job"}
# A larger number in a name is a date or an id.
_LARGEST = 1e7


def settings_in(name: str) -> Facts:
    name = name.lower()
    found: Facts = {}
    for word, digits in _KNOWN.findall(name):
        if float(digits) < _LARGEST:
            found[_ABBREVIATIONS.get(word, word)] = float(digits)
    for word, digits, text in _ASSIGNED.findall(name):
        if word not in _NOT_SETTINGS:
            found[_ABBREVIATIONS.get(word, word)] = float(digits) if digits else text
    if (folder := _NUMBERED_FOLDER.fullmatch(name)) and _names_a_setting(folder[1]):
        found.setdefault(_ABBREVIATIONS.get(folder[1], folder[1]), float(folder[2]))
    return found


def is_swept(names: Sequence[str]) -> bool:
    """Whether folders that are called by a bare number hold the values of a setting, and not seeds."""
    folders = [folder for name in names if (folder := _NUMBERED_FOLDER.fullmatch(name.lower()))]
    if len(folders) < len(names) or "seed" in folders[0][1]:
        return False
    numbers = [int(folder[2]) for folder in folders]
    doubling = max(numbers) > 2 and all(number.bit_count() == 1 for number in numbers)
    return doubling or _names_a_setting(folders[0][1])


def _names_a_setting(folder: str) -> bool:
    return folder in _WORDS or bool(_OF_A_QUANTITY.fullmatch(folder))
