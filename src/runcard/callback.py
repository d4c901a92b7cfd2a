"""Record what a training's log lacks, and rebuild the report while the transformers Trainer runs."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import runcard
from runcard.common.masking import masked
from runcard.model.run import Status
from runcard.recording.code import RewardHashes
from runcard.recording.ending import Watch, end_abandoned_launch
from runcard.recording.launch import RecordedLaunch
from runcard.recording.record import record_of
from runcard.recording.trainer import calling_trainer

__all__ = ["ReportCallback"]
_STATE_FILE = "trainer_state.json"
_NOT_RECORDED = "The run was not recorded"


class ReportCallback:
    """Pass to `Trainer(callbacks=[...])`. It builds at each save and at the end, on the main process.

    `out` defaults to `report.html` in the Trainer's `output_dir`. `runs` defaults to that folder; give its
    parent to compare with earlier runs. At the end it saves `trainer_state.json`, as `save_state()` would.
    It appends each launch and each logged row to `runcard-record.jsonl`, with a hash of the source of the
    trainer's reward functions, and of any further ones in `reward_funcs`.

    With `push_to_hub=True` the default is `_report.html`, which the Trainer does not upload.
    """

    def __init__(
        self,
        out: str | PathLike[str] | None = None,
        *,
        runs: str | PathLike[str] | None = None,
        title: str | None = None,
        reward_funcs: Callable[..., object] | Sequence[object] = (),
    ) -> None:
        self._out, self._runs, self._title = out, runs, title
        self._rewards = RewardHashes()
        self._launch: RecordedLaunch | None = None
        self._watch: Watch | None = None
        self._trial_folder: Path | None = None
        # Now, before anybody edits their file.
        with _only_logged("The reward functions were not recorded"):
            self._rewards = RewardHashes([reward_funcs] if callable(reward_funcs) else reward_funcs)

    def on_train_begin(
        self, args: Any, state: Any, control: Any, model: Any = None, train_dataloader: Any = None, **_: Any
    ) -> None:
        self._launch = self._watch = self._trial_folder = None
        with _only_logged(_NOT_RECORDED):
            end_abandoned_launch()
        with _only_logged(_NOT_RECORDED):
            if state.is_world_process_zero:
                trainer = calling_trainer()
                self._trial_folder = trainer.trial_folder
                rewards = self._rewards.given
                with _only_logged("The reward functions were not recorded"):
                    rewards = self._rewards.with_those_of(trainer.reward_funcs)
                description = record_of(args, model, getattr(train_dataloader, "dataset", None), rewards)
                self._launch = RecordedLaunch(description, state, trainer.checkpoint)
        self._record(args, state)

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._record(args, state)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._record(args, state, with_step=True)
        self._build(args, state, save_state=False)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._record(args, state, with_step=True)
        with _only_logged(_NOT_RECORDED):
            if ends := self._watch or self._launch:
                is_early = state.global_step < (getattr(state, "max_steps", None) or 0)
                ends.end(Status.STOPPED if is_early else Status.FINISHED)
        self._build(args, state, save_state=True)

    def __getattr__(self, event: str) -> Callable[..., None]:
        """The Trainer only calls events by name, so there is no need to import its base class."""
        if event.startswith("on_"):
            return lambda *_, **__: None
        raise AttributeError(event)

    def __getstate__(self) -> dict[str, Any]:
        """Ray pickles the Trainer for each trial. A launch stays with the process that began it."""
        return vars(self) | {"_launch": None, "_watch": None}

    def _record(self, args: Any, state: Any, *, with_step: bool = False) -> None:
        if self._launch is None:
            return
        with _only_logged(_NOT_RECORDED):
            if self._launch.file is None and (folder := self._folder(args, state)):
                file = self._launch.open_in(folder)
                self._watch = Watch(self._launch, file, lambda: self._build(args, state, save_state=False))
            self._launch.add_rows(state.log_history)
            if with_step:
                self._launch.add_step(state.global_step)

    def _build(self, args: Any, state: Any, *, save_state: bool) -> None:
        with _only_logged("The report was not built"):
            if not state.is_world_process_zero or not state.log_history:
                return
            folder = self._folder(args, state)
            if folder is None:
                return
            if save_state:
                folder.mkdir(parents=True, exist_ok=True)
                state.save_to_json(str(folder / _STATE_FILE))
            top = Path(args.output_dir)
            # The Trainer uploads all of its folder but checkpoints and names that begin with "_".
            name = "_report.html" if getattr(args, "push_to_hub", False) else "report.html"
            runcard.build(self._runs or top, self._out or top / name, title=self._title)

    def _folder(self, args: Any, state: Any) -> Path | None:
        """The run's own. In a search, `output_dir` holds all trials, and is no run."""
        top = Path(args.output_dir)
        if not getattr(state, "is_hyper_param_search", False):
            return top
        if state.trial_name:
            return top / str(state.trial_name)
        self._trial_folder = self._trial_folder or _folder_of_trial(top, state)
        return self._trial_folder


def _folder_of_trial(top: Path, state: Any) -> Path | None:
    """Where the Trainer did not tell, a trial's folder is known only by a checkpoint in it."""
    own = json.dumps([state.trial_params, state.log_history], sort_keys=True)
    files = top.glob(f"*/checkpoint-{state.global_step}/{_STATE_FILE}")
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns, reverse=True):
        # Another trial may be writing its own just now.
        with suppress(ValueError):
            saved = json.loads(file.read_bytes())
            if json.dumps([saved.get("trial_params"), saved.get("log_history")], sort_keys=True) == own:
                return file.parent.parent
    return None


@contextmanager
def _only_logged(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A report is never worth a training run.
        logging.getLogger("runcard").warning("%s: %s", consequence, masked(str(error)))
