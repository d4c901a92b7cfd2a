"""What the path of a file of completions tells: its step, its run, and whether it is from evaluation."""

import re
from pathlib import Path, PurePath

TRL_FOLDER, SWIFT_FILE = "completions", "completions.jsonl"
TRL_FILE = re.compile(r"completions_(\d{1,15})\.parquet")
# W&B adds its own counter, which is no step, and a hash.
WANDB_FILE = re.compile(r"(.+)_(\d{1,15})_[0-9a-f]+\.table\.json")

_OF_COMPLETIONS = {"completion", "completions", "rollout", "rollouts", "generation", "generations"}
_OF_EVALUATION = {"val", "valid", "validation", "eval", "evals", "evaluation", "test", "dev", "heldout"}
# Words that say what a file or folder holds, and not which run it is of.
_COMMON = {
    *_OF_COMPLETIONS,
    *_OF_EVALUATION,
    *("sample", "samples", "response", "responses", "output", "outputs", "trajectories", "dump", "dumps"),
    *("train", "training", "data", "dir", "log", "logs", "metrics", "history", "files", "media", "table"),
}
_STEP = re.compile(
    r"(?<![a-z])(?:global_)?(?:step|iter|iteration|checkpoint|ckpt)[-_=]?(\d{1,15})(?!\d)", re.I
)
_BARE_NUMBER = re.compile(r"(?:^|(?<=[-_]))(\d{1,15})$")
_PROCESS = re.compile(r"(?<![a-z])(?:rank|proc|process|worker|gpu|shard)[-_]?(\d+)", re.I)


def is_meant_as_completions(name: str) -> bool:
    """Whatever the file turns out to hold."""
    return name.lower().rpartition(".")[0] == "completions" or bool(TRL_FILE.fullmatch(name))


def speaks_of_completions(path: PurePath) -> bool:
    return not _OF_COMPLETIONS.isdisjoint(_words(f"{path.parent.name} {path.stem}"))


def speaks_of_evaluation(text: str) -> bool:
    return not _OF_EVALUATION.isdisjoint(_words(text))


def is_of_evaluation(path: PurePath) -> bool:
    """By its name, and by the folders between it and its run."""
    names = [_stem(path)]
    for folder in path.parents:
        if not is_container(folder):
            break
        names.append(folder.name)
    return speaks_of_evaluation(" ".join(names))


def is_container(folder: PurePath) -> bool:
    """Whether it is a run's place for such files, and so no run itself."""
    is_wandb_key = folder.parent.parts[-2:] == ("media", "table")
    return is_wandb_key or (bool(folder.name) and not label(folder.name))


def way_home(folder: Path, root: Path) -> list[Path]:
    """The folder and those above it, up to the first that may be a run's own."""
    way = [folder]
    while way[-1] != root and root in way[-1].parents and is_container(way[-1]):
        way.append(way[-1].parent)
    return way


def label(name: str) -> str:
    """What is left of a name to tell runs apart: `lr3` of `lr3_val_completions`."""
    bare = _PROCESS.sub("", _STEP.sub("", name))
    return "_".join(word for word in _words(bare) if word not in _COMMON)


def label_of_file(path: PurePath) -> str:
    return "" if WANDB_FILE.fullmatch(path.name) else label(_stem(path))


def step_in_name(path: PurePath) -> int | None:
    if WANDB_FILE.fullmatch(path.name):
        return None
    stem = _PROCESS.sub("", path.stem).strip("-_.")
    found = _STEP.search(stem) or _bare_step(stem) or _STEP.fullmatch(path.parent.name)
    return int(found[1]) if found else None


def series_name(path: PurePath) -> str:
    """The same for the files that one writer saved, step after step or process by process."""
    if WANDB_FILE.fullmatch(path.name):
        return f"{path.parent.name}/{_stem(path)}.table.json"
    folder = path.parent.parent if _STEP.fullmatch(path.parent.name) else path.parent
    return f"{folder.as_posix()}/{_stem(path)}{path.suffix}"


def process_of(path: PurePath) -> str:
    found = _PROCESS.search(path.stem)
    return found[1] if found else ""


def _stem(path: PurePath) -> str:
    """Without the numbers of its step and its process."""
    if table := WANDB_FILE.fullmatch(path.name):
        return table[1]
    stem = _STEP.sub("", _PROCESS.sub("", path.stem)).strip("-_.")
    number = _bare_step(stem)
    return stem[: number.start()].strip("-_.") if number else stem


def _bare_step(stem: str) -> re.Match[str] | None:
    """The number in `40` or `rollouts_40`, but not that in `rollouts_seed_1`."""
    number = _BARE_NUMBER.search(stem)
    if number is None:
        return None
    before = _words(stem[: number.start()])
    return number if not before or before[-1] in _COMMON else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
