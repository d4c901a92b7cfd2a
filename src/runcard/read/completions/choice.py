"""From all of a run's files of completions, one set from training and one from evaluation."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from runcard.common.errors import RuncardError, cause
from runcard.common.wording import counted
from runcard.model.completion import Completions
from runcard.model.notice import Code, Notice
from runcard.model.run import Run
from runcard.names.identifiers import natural_order
from runcard.names.metrics import vocabulary_of
from runcard.names.metrics.roles import Role
from runcard.read.completions import buffer, names, wandb_tables
from runcard.read.completions.index import Blocks, Steps, index_of, one_training
from runcard.read.completions.kinds import VERL_COLUMNS, glance
from runcard.read.completions.saved import SavedCompletions, UnreadableCompletions
from runcard.read.files import FileStart

_DAMAGED = "they are damaged, or have no column of completions with a step, in UTF-8"
_COMPLETIONS_DAMAGED = Code("completions-damaged", "Left out {parts} of the saved completions.")
_COMPLETIONS_RESTARTED = Code(
    "completions-restarted",
    "The steps of the saved completions go back, as after a restart. Left out {completions} of other "
    "launches.",
)


@dataclass(frozen=True)
class Choice:
    """The completions that a run gets."""

    completions: Completions
    warnings: list[Notice] = field(default_factory=list)
    # The first file of each series that lost to a fuller one.
    passed_over: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    completions: SavedCompletions
    warnings: list[Notice]


def choose(files: Sequence[Path], log: Run, *, steps: Steps = Steps.SAVED) -> Choice:
    """The fullest set among the files. `log` tells the reward functions and the steps of evaluations."""
    candidates: list[_Candidate] = []
    problem = _DAMAGED
    all_series = _grouped(files, names.series_name)
    has_own_files = any(names.is_of_evaluation(series[0]) for series in all_series)
    evaluated = [] if has_own_files else _evaluated_steps(log)
    for series in all_series:
        try:
            candidates += _candidates(_in_order(series), _functions(log), evaluated, steps)
        except (RuncardError, OSError) as error:
            problem = cause(error)
    if not candidates:
        return Choice(UnreadableCompletions(problem))
    # Of equally full copies, the trainer's own serves before W&B's.
    candidates.sort(
        key=lambda candidate: (-candidate.completions.count, _is_wandb_table(candidate.completions.files[0]))
    )
    training = [candidate for candidate in candidates if not candidate.completions.is_evaluation]
    evaluation = [candidate for candidate in candidates if candidate.completions.is_evaluation]
    chosen = training[:1] + evaluation[:1]
    main = chosen[0].completions
    if len(chosen) > 1:
        main.held_out = chosen[1].completions
    used = {candidate.completions.files[0] for candidate in chosen}
    others = dict.fromkeys(candidate.completions.files[0] for candidate in candidates)
    warnings = dict.fromkeys(warning for candidate in chosen for warning in candidate.warnings)
    return Choice(
        main, list(warnings), [path for path in others if path not in used and not _is_wandb_table(path)]
    )


def _candidates(
    files: list[Path], functions: tuple[str, ...], evaluated: list[int], steps: Steps
) -> list[_Candidate]:
    index = index_of(files, steps=steps)
    blocks = index.blocks.copy()
    blocks["is_evaluation"] = steps is Steps.NONE or _from_evaluation(blocks, files, evaluated)
    blocks = buffer.sorted_out(blocks, files)
    processes = np.array([names.process_of(path) for path in files])[blocks["file"]]
    candidates = []
    for evaluation in (False, True):
        wanted = blocks["is_evaluation"] == evaluation
        if not wanted.any():
            continue
        kept = [
            one_training(blocks[wanted & (processes == process)]) for process in np.unique(processes[wanted])
        ]
        completions = SavedCompletions(files, np.concatenate(kept), functions)
        completions.is_evaluation = evaluation
        left_out = int(blocks["size"][wanted].sum()) - completions.count
        candidates.append(_Candidate(completions, _warnings(index.damaged, left_out)))
    return candidates


def _warnings(damaged: int, of_other_launches: int) -> list[Notice]:
    warnings = []
    if damaged:
        warnings.append(_COMPLETIONS_DAMAGED.notice(parts=counted(damaged, "damaged or cut-off part")))
    if of_other_launches:
        warnings.append(_COMPLETIONS_RESTARTED.notice(completions=counted(of_other_launches, "completion")))
    return warnings


def _from_evaluation(blocks: Blocks, files: list[Path], evaluated: list[int]) -> Blocks:
    if names.is_of_evaluation(files[0]) or _is_verl_validation(files[0]):
        return np.ones(len(blocks), bool)
    # TRL and ms-swift save an evaluation's completions after, or over, those of the same training step.
    steps = blocks["step"]
    is_last_of_step = np.diff(steps, append=-1) != 0
    is_logged_last = (blocks["is_logged_batch"] == 1) & is_last_of_step
    marked: Blocks = (blocks["is_evaluation"] == 1) | (is_logged_last & np.isin(steps, evaluated))
    return marked


def _is_verl_validation(first_file: Path) -> bool:
    """verl trains from step 1, and validates before that."""
    seen = glance(FileStart(first_file)) if first_file.name == "0.jsonl" else None
    return seen is not None and VERL_COLUMNS.issubset(seen.columns)


def _evaluated_steps(log: Run) -> list[int]:
    key = vocabulary_of(tuple(log.series)).key(Role.REWARD, evaluation=True)
    return [int(step) for step in log.series[key].steps] if key else []


def _functions(log: Run) -> tuple[str, ...]:
    meanings = vocabulary_of(tuple(log.series)).meanings.values()
    return tuple(dict.fromkeys(meaning.function for meaning in meanings if meaning.role == Role.FUNCTION))


def _in_order(files: list[Path]) -> list[Path]:
    """As they were written. W&B names the folder of each launch by its time."""
    if not _is_wandb_table(files[0]):
        return sorted(files, key=lambda path: (names.step_in_name(path) or 0, natural_order(path.name)))
    by_time = sorted(files, key=lambda path: natural_order(str(path).replace("offline-run-", "run-")))
    launches = _grouped(by_time, lambda path: str(path.parent))
    return [path for launch in launches for path in wandb_tables.without_earlier_copies(launch)]


def _is_wandb_table(path: Path) -> bool:
    return bool(names.WANDB_FILE.fullmatch(path.name))


def _grouped(files: Sequence[Path], key: Callable[[Path], str]) -> list[list[Path]]:
    groups = defaultdict(list)
    for path in files:
        groups[key(path)].append(path)
    return list(groups.values())
