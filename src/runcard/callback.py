"""Rebuild the report while the transformers Trainer runs."""

import logging
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import runcard

__all__ = ["ReportCallback"]


class ReportCallback:
    """Pass to `Trainer(callbacks=[...])`. It builds at each save and at the end, on the main process.

    `out` defaults to `report.html` in the Trainer's `output_dir`. `runs` defaults to that folder; give its
    parent to compare with earlier runs. At the end it saves `trainer_state.json`, as `save_state()` would.
    """

    def __init__(
        self,
        out: str | PathLike[str] | None = None,
        *,
        runs: str | PathLike[str] | None = None,
        title: str | None = None,
    ) -> None:
        self._out, self._runs, self._title = out, runs, title

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._build(args, state, save_state=False)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._build(args, state, save_state=True)

    def __getattr__(self, event: str) -> Callable[..., None]:
        """The Trainer only calls events by name, so there is no need to import its base class."""
        if event.startswith("on_"):
            return lambda *_, **__: None
        raise AttributeError(event)

    def _build(self, args: Any, state: Any, *, save_state: bool) -> None:
        try:
            if not state.is_world_process_zero or not state.log_history:
                return
            folder = Path(args.output_dir)
            if save_state:
                folder.mkdir(parents=True, exist_ok=True)
                state.save_to_json(str(folder / "trainer_state.json"))
            runcard.build(self._runs or folder, self._out or folder / "report.html", title=self._title)
        except Exception as error:  # A report is never worth a training run.
            logging.getLogger("runcard").warning("The report was not built: %s", error)
