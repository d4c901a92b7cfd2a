"""Which configs lie with one run. Nothing is opened here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from runcard.link.configs import ConfigFile
from runcard.link.sources.logs import LOG_FOLDERS
from runcard.read.configs import sidecars
from runcard.read.configs.names import has_usual_name, may_be_config, run_stem, worth_opening
from runcard.read.file_names import without_suffixes
from runcard.read.files import stamp
from runcard.read.source import Source

# Where Hydra and W&B save theirs.
_HYDRA, _WANDB = ".hydra/config.yaml", "files/config.yaml"


def with_configs_beside(sources: Sequence[Source], files: Iterable[Path]) -> list[Source]:
    """`files` have a config's suffix, and are no logs. A folder that holds two runs is neither's own."""
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    by_stem: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        by_folder[file.parent].append(file)
        if file.suffix.lower() != ".json" or may_be_config(PurePath(file.name)):
            by_stem[file.parent / run_stem(file)].append(file)
    runs_within = Counter(folder for source in sources for folder in _folders_around(source))
    found = []
    for source in sources:
        own_folders = [folder for folder in _folders_around(source) if runs_within[folder] == 1]
        namesakes = [] if source.folder else by_stem.get(without_suffixes(source.place), [])
        configs = namesakes or _in_own_folders(source, own_folders, by_folder) or _saved_by_hydra(own_folders)
        found.append(replace(source, configs=tuple(configs)))
    return found


def configs_apart(files: list[Path], sources: list[Source], root: Path) -> list[ConfigFile]:
    """What lies in a run's folder is no other run's config."""
    taken = {config for source in sources for config in source.configs}
    run_folders = {source.folder for source in sources} - {root}
    folders = {
        folder for folder in {f.parent for f in files} if run_folders.isdisjoint([folder, *folder.parents])
    }
    apart = (file.relative_to(root) for file in files if file.parent in folders and file not in taken)
    return [ConfigFile(root, root / file) for file in worth_opening(apart)]


def _folders_around(source: Source) -> list[Path]:
    """From the innermost to the root."""
    folder = source.folder or source.place.parent
    return [folder, *folder.parents][: len(folder.parts) - len(source.root.parts) + 1]


def _in_own_folders(source: Source, own_folders: list[Path], by_folder: dict[Path, list[Path]]) -> list[Path]:
    for folder in own_folders:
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
