"""Several logs in one folder: one run if they agree, and separate runs if they do not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from runcard.model.run import Flags, Run, Series, Status, first_start
from runcard.names.hyperparameters import filled_in
from runcard.names.metrics import Vocabulary, vocabulary_of
from runcard.names.metrics.roles import Role
from runcard.read.logs.format import Format
from runcard.read.logs.recognising import is_summary
from runcard.read.rows.trainings import rows_in

_TELLING = (Role.REWARD, Role.LOSS, Role.RL_LOSS, Role.GRAD_NORM, Role.LENGTH)
_USUAL_SHARE = 0.2


@dataclass(frozen=True)
class Reading:
    path: Path
    format: Format
    run: Run


def alike_readings(readings: Sequence[Reading]) -> list[list[Reading]]:
    """Those of each run. `readings` come with the most exact format first, and keep their order."""
    summaries = _stray_summaries(readings)
    sets: list[list[Reading]] = []
    for reading in readings:
        if reading in summaries:
            continue
        home = next((alike for alike in sets if _belongs(reading, alike)), None)
        if home is None and (home := _tracker_of(reading, sets)):
            # Its values stand at other steps than the tracker's, so only its settings and ending serve.
            home.append(_without_curves(reading))
        elif home is None:
            sets.append([reading])
        else:
            home.append(reading)
    for summary in summaries:
        sets[0].append(_without_curves(summary))
    return sets


def _without_curves(reading: Reading) -> Reading:
    return replace(reading, run=replace(reading.run, series={}))


def _stray_summaries(readings: Sequence[Reading]) -> list[Reading]:
    """Without the tracker's own log, nothing places the one row of its summary among another log's."""
    summaries = [reading for reading in readings if is_summary(reading.path)]
    has_tracker = any(reading.format.run_folder for reading in readings)
    return [] if has_tracker or len(summaries) == len(readings) else summaries


def _tracker_of(console: Reading, sets: list[list[Reading]]) -> list[Reading] | None:
    """The run whose tracker saved this copy of the console."""
    if console.run.training:
        return None
    for alike in sets:
        is_own_console = alike[0].format.is_own_console
        if is_own_console and is_own_console(console.path):
            return alike
    return None


def merged(alike: list[Reading]) -> Reading:
    first = alike[0].run
    run = _fullest([_unless_superseded(reading.run, first) for reading in alike])
    run = replace(
        run,
        training=first.training,
        incidental=first.incidental,
        log_format=first.log_format,
    )
    return replace(alike[0], run=run)


def _unless_superseded(run: Run, recorded: Run) -> Run:
    """A log that is left from an abandoned launch would pass for the run's future."""
    if recorded.recorded_until is None or not recorded.last_step < run.last_step <= recorded.recorded_until:
        return run
    return replace(run, series={}, epochs=None, totals={}, crash="", stated_status=Status.UNKNOWN)


def _belongs(reading: Reading, alike: list[Reading]) -> bool:
    """Logs that share no telling metric cannot disagree. But a log's further training needs proof."""
    if any(other.path == reading.path for other in alike):
        return False
    agree = _agree(alike[0].run, reading.run)
    if agree is None:
        return not reading.run.training and not alike[0].run.training
    return agree


def _agree(first: Run, second: Run) -> bool | None:
    """By the first metric that tells. None if they share no step of any."""
    by_step = first.step_name == second.step_name == "Step"
    agree = None
    for role in _TELLING:
        ours, theirs = _vocabulary(first).key(role), _vocabulary(second).key(role)
        if ours and theirs:
            close, is_usual = _closeness(first.series[ours], second.series[theirs], by_step)
            # Two runs whose reward is mostly 0 are mostly equal, which proves nothing.
            telling = close[~(close & is_usual)]
            if len(telling):
                return bool(telling.mean() >= 0.5)
            if not len(close):
                break
            agree = True
    return agree


def _vocabulary(run: Run) -> Vocabulary:
    return vocabulary_of(tuple(run.series), (), run.stated_kind)


def _closeness(first: Series, second: Series, by_step: bool) -> tuple[Flags, Flags]:
    """At each shared step: whether they agree, and whether the value is one that keeps coming back."""
    if by_step:
        _, ours, theirs = np.intersect1d(first.steps, second.steps, return_indices=True)
    else:
        ours = theirs = np.arange(min(len(first), len(second)))
    values = first.values[ours]
    # A console keeps three decimals or four digits.
    close = np.isclose(values, second.values[theirs], rtol=2e-3, atol=6e-4, equal_nan=True)
    _, kinds, uses = np.unique(values, return_inverse=True, return_counts=True)
    return close, uses[kinds] > max(_USUAL_SHARE * len(values), 1)


def _fullest(runs: list[Run]) -> Run:
    exact = [run for run in runs if run.step_name == "Step" and run.series] or runs
    # Trackers also get the closing row, which is no reason to prefer them.
    main = next(run for run in exact if rows_in(run) >= max(map(rows_in, exact)) - 1)
    for other in [run for run in runs if run is not main]:
        main = completed(main, other)
    return main


def _fuller_error(main: Run, other: Run) -> str:
    """A record keeps no error's message, but it alone knows whether the last launch had an error."""
    if not main.is_recorded:
        return main.crash or other.crash
    return (other.crash or main.crash) if main.stated_status == Status.CRASHED else ""


def completed(main: Run, other: Run) -> Run:
    """With the settings, totals and metrics that only the other log has."""
    same_clock = other.step_name == main.step_name and bool(other.series)
    # An error that the fuller log went on from is no crash of the run.
    outlived = other.last_step < main.last_step if same_clock else bool(main.seams)
    is_told_by_other = main.stated_status == Status.UNKNOWN and not outlived
    main = replace(
        main,
        planned_steps=main.planned_steps or other.planned_steps,
        all_settings=filled_in(main.all_settings, other.all_settings),
        configs=main.configs or other.configs,
        stated_kind=main.stated_kind or other.stated_kind,
        totals=other.totals | main.totals,
        checkpoints=main.checkpoints or other.checkpoints,
        crash=main.crash if outlived else _fuller_error(main, other),
        reward_changes=main.reward_changes or other.reward_changes,
        stated_status=other.stated_status if is_told_by_other else main.stated_status,
        started=first_start(main, other),
        resumed=main.resumed or other.resumed,
        private=main.private | other.private,
    )
    if not same_clock:
        return main
    have = {meaning.identity for meaning in _vocabulary(main).meanings.values()}
    extra = [meaning.key for meaning in _vocabulary(other).meanings.values() if meaning.identity not in have]
    return replace(
        main,
        series=main.series | {key: other.series[key] for key in extra},
        epochs=main.epochs or other.epochs,
        last_step=max(main.last_step, other.last_step),
        seams=main.seams or other.seams,
    )
