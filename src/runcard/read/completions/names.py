"""What the path of a file of completions tells: its step, its run, and whether it is from evaluation."""

import re
from pathlib import Path, PurePath

from runcard.names.name import parse, process_in, without_process, without_step
from runcard.names.words import COMPLETIONS, EVALUATION, table, words_in
from runcard.read.file_names import unpacked

TRL_FOLDER, SWIFT_FILE = "completions", "completions.jsonl"
TRL_FILE = re.compile(r"completions_(\d{1,15})\.parquet")
# W&B adds its own counter, which is no step, and a hash.
WANDB_FILE = re.compile(r"(.+)_(\d{1,15})_[0-9a-f]+\.table\.json")

# Words for what a trainer writes. A folder `results` or `final` may hold another model's completions.
_OF_CONTENT = table("completions", "evaluation", "written", "dumps")
# Where prime-rl, ART and tinker-cookbook save episodes.
_AGENT_FILES = tuple(
    re.compile(rf"(?:^|/){folders}/{file}\.jsonl(?:\.gz)?$")
    for folders, file in (
        (r"rollouts/step_(?P<step>\d{1,15})/(?:train|eval)/(?:all|effective)", "traces"),
        (r"trajectories/(?:train|val|test)", r"(?P<step>\d{1,15})"),
        (r"iteration_(?P<step>\d{1,15})", r"[^/]*rollout_summaries"),
    )
)
_AGENT_FOLDER = re.compile(
    r"(?:^|/)(?:rollouts/step_\d+/(?:train|eval)(?:/(?:all|effective))?|trajectories/(?:train|val|test)"
    r"|dumped_evals(?:/global_step_\d+_evals)?|iteration_\d{6})$"
)
_SKYRL_STEP = re.compile(r"global_step_(\d{1,15})_evals")
_LAST_NUMBER = re.compile(r"(?:^|(?<=[-_]))(\d{1,15})$")


def is_meant_as_completions(name: str) -> bool:
    """Whatever the file turns out to hold."""
    return name.lower().rpartition(".")[0] == "completions" or bool(TRL_FILE.fullmatch(name))


def is_of_agent_trainer(path: PurePath) -> bool:
    return _agent_file(path) is not None


def _agent_file(path: PurePath) -> re.Match[str] | None:
    text = path.as_posix()
    return next(filter(None, (pattern.search(text) for pattern in _AGENT_FILES)), None)


def speaks_of_completions(path: PurePath) -> bool:
    return not COMPLETIONS.isdisjoint(words_in(f"{path.parent.name} {unpacked(path).stem}"))


def speaks_of_evaluation(text: str) -> bool:
    return not EVALUATION.isdisjoint(words_in(text))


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
    is_for_episodes = bool(_AGENT_FOLDER.search(folder.as_posix()))
    return is_wandb_key or is_for_episodes or (bool(folder.name) and not label(folder.name))


def way_home(folder: Path, root: Path) -> list[Path]:
    """The folder and those above it, up to the first that may be a run's own."""
    way = [folder]
    while way[-1] != root and root in way[-1].parents and is_container(way[-1]):
        way.append(way[-1].parent)
    return way


def label(name: str) -> str:
    """What is left of a name to tell runs apart: `lr3` of `lr3_val_completions`."""
    return "_".join(word for word in words_in(_without_counters(name)) if word not in _OF_CONTENT)


def label_of_file(path: PurePath) -> str:
    return "" if WANDB_FILE.fullmatch(path.name) or is_of_agent_trainer(path) else label(_stem(path))


def step_in_name(path: PurePath) -> int | None:
    if WANDB_FILE.fullmatch(path.name):
        return None
    if of_agent := _agent_file(path):
        return int(of_agent["step"])
    if of_skyrl := _SKYRL_STEP.fullmatch(path.parent.name):
        return int(of_skyrl[1])
    stem = without_process(unpacked(path).stem).strip("-_.")
    if (step := parse(stem).step) is not None:
        return step
    if number := _bare_step(stem):
        return int(number[1])
    folder = parse(path.parent.name)
    return folder.step if folder.is_only_a_step else None


def series_name(path: PurePath) -> str:
    """The same for the files that one writer saved, step after step or process by process."""
    if WANDB_FILE.fullmatch(path.name):
        return f"{path.parent.name}/{_stem(path)}.table.json"
    if of_agent := _agent_file(path):
        return of_agent.string[: of_agent.start("step")] + of_agent.string[of_agent.end("step") :]
    is_of_one_step = parse(path.parent.name).is_only_a_step or _SKYRL_STEP.fullmatch(path.parent.name)
    folder = path.parent.parent if is_of_one_step else path.parent
    return f"{folder.as_posix()}/{_stem(path)}{path.suffix}"


def process_of(path: PurePath) -> str:
    process = process_in(unpacked(path).stem)
    return "" if process is None else str(process)


def _stem(path: PurePath) -> str:
    """Without the numbers of its step and its process."""
    if of_wandb := WANDB_FILE.fullmatch(path.name):
        return of_wandb[1]
    stem = _without_counters(unpacked(path).stem)
    number = _bare_step(stem)
    return stem[: number.start()].strip("-_.") if number else stem


def _without_counters(name: str) -> str:
    return without_step(without_process(name)).strip("-_.")


def _bare_step(stem: str) -> re.Match[str] | None:
    """The number in `40` or `rollouts_40`, but not that in `rollouts_seed_1`."""
    number = _LAST_NUMBER.search(stem)
    if number is None:
        return None
    before = words_in(stem[: number.start()])
    return number if not before or before[-1] in _OF_CONTENT else None
