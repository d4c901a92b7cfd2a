"""A run that early stopping ended has finished: its plan was only an upper limit."""

from dataclasses import replace

from runcard.model.notice import Code
from runcard.model.run import Run, warned

_EARLY_STOPPING = Code("early-stopping", "Early stopping ended it at {last:,} of at most {planned:,}.")


def ended_by_early_stopping(run: Run) -> Run:
    if not run.planned_steps or not run.is_short_of_plan:
        return run
    notice = _EARLY_STOPPING.notice(last=run.last_step, planned=run.planned_steps)
    return warned(replace(run, planned_steps=run.last_step), notice)
