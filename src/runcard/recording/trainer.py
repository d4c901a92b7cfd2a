"""What the Trainer knows and does not pass to a callback. It is found among the callback's callers."""

import inspect
from dataclasses import dataclass
from os import PathLike
from pathlib import Path


@dataclass(frozen=True)
class Caller:
    reward_funcs: tuple[object, ...] = ()
    # The checkpoint that is being resumed.
    checkpoint: Path | None = None
    trial_folder: Path | None = None


def calling_trainer() -> Caller:
    frame = inspect.currentframe()
    while frame and "resume_from_checkpoint" not in frame.f_code.co_varnames:
        frame = frame.f_back
    names = frame.f_locals if frame else {}
    trainer, checkpoint = names.get("self"), names.get("resume_from_checkpoint")
    functions = getattr(trainer, "reward_funcs", None)
    functions = functions if isinstance(functions, list | tuple) else ()
    # Only the main process is given the trial, and only a search has one.
    trial, folder_of = names.get("trial"), getattr(trainer, "_get_output_dir", None)
    return Caller(
        # A reward model is not told by its source.
        tuple(function for function in functions if not hasattr(function, "state_dict")),
        Path(checkpoint) if isinstance(checkpoint, str | PathLike) else None,
        Path(folder_of(trial)) if folder_of and trial is not None else None,
    )
