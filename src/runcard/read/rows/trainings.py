"""Launches that resume one another are one training. One that begins from the start is another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runcard.common.wording import counted, listed
from runcard.model.notice import Code, Notice
from runcard.model.run import Run, Series, first_start, warned
from runcard.names.hyperparameters import filled_in
from runcard.names.metrics import is_evaluation, vocabulary_of
from runcard.names.metrics.roles import Kind
from runcard.names.metrics.spelling import closing_keys
from runcard.read.rows.columns import run_of, series_of

# A false start has fewer rows than this, and at most this share of the longest training's.
_FEW_ROWS, _SMALL_SHARE = 10, 0.25
_MOST_TRAININGS = 50
_ONE_OF_SEVERAL = Code("one-of-several", "This is training {number} of {count} in its log.")
_FALSE_STARTS = Code("false-starts", "Left out {starts} from scratch, which ended at step {ends}.")


def trainings(launches: Sequence[Run]) -> list[Run]:
    """`launches` are in order of time. The longest training comes first, and the others are numbered."""
    found: list[Run] = []
    for launch in launches:
        if not found or _starts_afresh(found[-1], launch):
            found.append(launch)
        else:
            at = _resumed_one(found, launch)
            found.append(resumed(found.pop(at), launch))
    if len(found) < 2:
        return found
    # Of two that got equally far, the later one leads.
    return numbered(found, main=max(reversed(found), key=lambda run: run.last_step))


def numbered(found: Sequence[Run], *, main: Run) -> list[Run]:
    """The trainings of one log, given in order of time, without its false starts. `main` comes first."""
    others = sorted((run for run in reversed(found) if run is not main), key=lambda run: -run.last_step)
    real = [run for run in others if not _is_false_start(run, main)][: _MOST_TRAININGS - 1]
    real = [run for run in real if not any(_was_rerun(run, other) for other in real)]
    kept = [run for run in found if run is main or run in real]
    left_out = [run for run in found if run not in kept]
    private = frozenset[str]().union(*(run.private for run in found))
    runs = []
    for number, run in enumerate(kept, 1):
        marked = replace(run, private=private, training=0 if run is main else number)
        if len(kept) > 1:
            marked = warned(marked, _ONE_OF_SEVERAL.notice(number=number, count=len(kept)))
        runs.append(warned(marked, false_starts(left_out)) if left_out and run is main else marked)
    return sorted(runs, key=lambda run: run.training)


def rows_in(run: Run) -> int:
    """The number of points of its longest series."""
    return max(map(len, run.series.values()), default=0)


def is_finished(run: Run) -> bool:
    """It took its last planned step, or the Trainer closed it."""
    closed = bool(closing_keys(run.totals))
    return closed or (run.planned_steps is not None and run.last_step >= run.planned_steps)


def is_given_up(run: Run, main: Run) -> bool:
    """After a few rows, and far fewer than `main` has."""
    short = rows_in(run) < _FEW_ROWS and rows_in(run) <= _SMALL_SHARE * rows_in(main)
    return short and not is_finished(run)


def false_starts(runs: list[Run]) -> Notice:
    ends = listed([f"{run.last_step:,}" for run in runs], 4)
    return _FALSE_STARTS.notice(starts=counted(len(runs), "other start"), ends=ends)


def _is_false_start(run: Run, main: Run) -> bool:
    """Given up after a few rows, or an exact copy of how the longest training began."""
    if is_given_up(run, main):
        return True
    # Under GRPO the printed loss is often 0 throughout, and such curves are equal without being copies.
    if is_finished(run) and all(len(np.unique(series.values)) < _FEW_ROWS for series in run.series.values()):
        return False
    return all(_begins_with(main.series.get(key), series) for key, series in run.series.items())


def _was_rerun(attempt: Run, run: Run) -> bool:
    """It broke off, and the other went through the same values and further."""
    if is_finished(attempt) or attempt.last_step >= run.last_step:
        return False
    varies = any(len(np.unique(series.values)) > 1 for series in attempt.series.values())
    return varies and all(_begins_with(run.series.get(key), part) for key, part in attempt.series.items())


def _begins_with(whole: Series | None, part: Series) -> bool:
    return whole is not None and np.array_equal(whole.values[: len(part)], part.values, equal_nan=True)


def trained_in_both(earlier: Run, later: Run) -> list[str]:
    return [key for key in later.series if key in earlier.series and not is_evaluation(key)]


def _starts_afresh(earlier: Run, later: Run) -> bool:
    if earlier.step_name != later.step_name:
        return True
    shared = trained_in_both(earlier, later)
    if _is_next_stage(earlier, later) and (not shared or is_finished(earlier)):
        return True
    return bool(shared) and all(_from_the_start(earlier.series[key], later.series[key]) for key in shared)


def _is_next_stage(earlier: Run, later: Run) -> bool:
    """Such as reinforcement learning after fine-tuning, with a count of steps of its own."""
    kinds = {_trained_kind(earlier), _trained_kind(later)}
    plans = {earlier.planned_steps, later.planned_steps}
    other_kind = len(kinds) > 1 and Kind.OTHER not in kinds
    other_plan = len(plans) > 1 and None not in plans and not trained_in_both(earlier, later)
    if not (other_kind or other_plan) or all(map(is_evaluation, later.series)):
        return False
    return min(int(series.steps[0]) for series in later.series.values()) <= earlier.last_step


def _trained_kind(run: Run) -> Kind:
    keys = tuple(key for key in run.series if not is_evaluation(key))
    return vocabulary_of(keys, (), run.stated_kind).kind


def _from_the_start(old: Series, new: Series) -> bool:
    """One that logs less often than the earlier launch has its first row later."""
    interval = usual_gap(new)
    return bool(new.steps[0] <= old.steps[0] or (new.steps[0] <= interval and interval > usual_gap(old)))


def usual_gap(series: Series) -> float:
    return float(np.median(np.diff(series.steps))) if len(series) > 1 else 0


def _resumed_one(found: list[Run], launch: Run) -> int:
    """The position of the latest training that got as far as where the launch begins."""
    for at in reversed(range(len(found))):
        for key in trained_in_both(found[at], launch):
            old = found[at].series[key]
            if launch.series[key].steps[0] <= old.steps[-1] + max(usual_gap(old), 1):
                return at
    return len(found) - 1


def resumed(earlier: Run, later: Run) -> Run:
    """What the earlier launch logged past the point of resuming belongs to weights that were thrown away."""
    old, new = earlier.series_with_epoch, later.series_with_epoch
    seams = earlier.seams
    if trained := trained_in_both(earlier, later):
        seam = min(int(later.series[key].steps[0]) for key in trained)
        old = {key: series.where(series.steps < seam) for key, series in old.items()}
        seams = (*(step for step in seams if step < seam), seam)
    series = {key: overlaid([part[key] for part in (old, new) if key in part]) for key in sorted(old | new)}
    # The earlier launch's closing row says nothing of how the later one ended.
    went_on = later.last_step > earlier.last_step
    outdated = closing_keys(earlier.totals) if trained and (later.crash or went_on) else set()
    totals = {key: value for key, value in earlier.totals.items() if key not in outdated}
    whole = run_of(series, totals | later.totals)
    return replace(
        whole,
        name=earlier.name or later.name,
        step_name=later.step_name,
        stated_kind=later.stated_kind or earlier.stated_kind,
        last_step=max(whole.last_step, later.last_step),
        planned_steps=later.planned_steps or earlier.planned_steps,
        all_settings=filled_in(later.all_settings, earlier.all_settings),
        configs=later.configs or earlier.configs,
        has_own_lines=later.has_own_lines,
        seams=seams,
        crash=later.crash,
        reward_changes=later.reward_changes or earlier.reward_changes,
        stated_status=later.stated_status,
        started=first_start(earlier, later),
        resumed=later.resumed or earlier.resumed,
        warnings=tuple(dict.fromkeys(earlier.warnings + later.warnings)),
        private=earlier.private | later.private,
    )


def followed_by(earlier: Run, later: Run) -> Run:
    """`later` went on with the same weights, and counted its steps from the start."""
    done = earlier.last_step + (later.first_step == 0)
    moved = {key: replace(series, steps=series.steps + done) for key, series in later.series.items()}
    return replace(
        later,
        series={key: overlaid([earlier.series[key], series]) for key, series in moved.items()},
        epochs=None,
        totals={},
        last_step=done + later.last_step,
        planned_steps=later.planned_steps and done + later.planned_steps,
        warnings=tuple(dict.fromkeys(earlier.warnings + later.warnings)),
        private=earlier.private | later.private,
    )


def overlaid(parts: list[Series]) -> Series:
    """At a step that both have, the later part wins."""
    steps = np.concatenate([part.steps for part in parts]).astype(float)
    joined = series_of(steps, np.concatenate([part.values for part in parts]))
    # A step that two parts share was still logged once.
    counts = np.concatenate([np.ones(len(part)) if part.counts is None else part.counts for part in parts])
    kept = series_of(steps, counts.astype(float)).values.astype(np.int64)
    return replace(joined, counts=kept if (kept > 1).any() else None)
