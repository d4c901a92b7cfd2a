"""Which files may be configs, and which of them lie with one run. Nothing is opened here."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import TypeVar

from runcard.read.configs import sidecars
from runcard.read.file_names import without_suffixes
from runcard.read.files import stamp
from runcard.read.source import Source

P = TypeVar("P", bound=PurePath)
# Subfolders in which a run keeps further logs of itself.
LOG_FOLDERS = {"runs", "logs", "log", "tb", "tensorboard", "wandb", "files"}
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
# Where Hydra and W&B save theirs.
_HYDRA, _WANDB = ".hydra/config.yaml", "files/config.yaml"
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


def with_configs_beside(sources: Sequence[Source], files: Iterable[Path]) -> list[Source]:
    """`files` have a config's suffix, and are no logs. A folder that holds two runs is neither's own."""
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    by_stem: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        by_folder[file.parent].append(file)
        if file.suffix.lower() != ".json" or may_be_config(PurePath(file.name)):
            stem = re.sub(rf"[._-]{_CONFIG_WORD}$", "", file.stem, flags=re.I)
            by_stem[file.parent / stem].append(file)
    runs_within = Counter(folder for source in sources for folder in _folders_around(source))
    found = []
    for source in sources:
        own = [folder for folder in _folders_around(source) if runs_within[folder] == 1]
        namesakes = [] if source.folder else by_stem.get(without_suffixes(source.place), [])
        configs = namesakes or _in_own_folders(source, own, by_folder) or _saved_by_hydra(own)
        found.append(replace(source, configs=tuple(configs)))
    return found


def _in_config_folder(file: PurePath) -> bool:
    return any(map(_CONFIG_FOLDER.fullmatch, file.parts[:-1]))


def _folders_around(source: Source) -> list[Path]:
    """From the innermost to the root."""
    folder = source.folder or source.place.parent
    return [folder, *folder.parents][: len(folder.parts) - len(source.root.parts) + 1]


def _in_own_folders(source: Source, own: list[Path], by_folder: dict[Path, list[Path]]) -> list[Path]:
    for folder in own:
        files = by_folder.get(folder, [])
        if folder == source.folder:
            files = [file for file in files if file.name not in sidecars.NAMES]
        files_of_wandb = [file for file in by_folder.get(folder / "files", []) if file == folder / _WANDB]
        if usual := [file for file in files if has_usual_name(file)] + files_of_wandb:
            return _saved_by_hydra([folder]) + usual
        # A copy of the config under its own name. At the root, it may be that of any run to come.
        copies = [file for file in files if file.suffix.lower() != ".json"]
        if len(copies) == 1 and folder != source.root:
            return _saved_by_hydra([folder]) + copies
        if folder.name not in LOG_FOLDERS:
            break
    return []


def _saved_by_hydra(folders: list[Path]) -> list[Path]:
    return [folder / _HYDRA for folder in folders if stamp(folder / _HYDRA)][:1]
