"""Several logs in one folder: one run if they agree, and separate runs if they do not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from runcard.hyperparameters import filled_in
from runcard.metrics import Vocabulary, vocabulary_of
from runcard.metrics.roles import Role
from runcard.model import Run, Series
from runcard.readers.formats.format import Format

_TELLING = (Role.REWARD, Role.LOSS, Role.RL_LOSS, Role.GRAD_NORM)


@dataclass(frozen=True)
class Reading:
    path: Path
    format: Format
    run: Run


def merged(readings: Sequence[Reading]) -> list[Reading]:
    """`readings` come with the most exact format first. The first result holds the first of them."""
    sets: list[list[Reading]] = []
    for reading in readings:
        home = next((alike for alike in sets if _agree(alike[0].run, reading.run)), None)
        if home is None:
            sets.append([reading])
        else:
            home.append(reading)
    return [replace(alike[0], run=_fullest([reading.run for reading in alike])) for alike in sets]


def _agree(first: Run, second: Run) -> bool:
    """Logs that share no telling metric cannot disagree."""
    by_step = first.step_name == second.step_name == "Step"
    for role in _TELLING:
        ours, theirs = _vocabulary(first).key(role), _vocabulary(second).key(role)
        if ours and theirs:
            return _same_values(first.series[ours], second.series[theirs], by_step)
    return True


def _vocabulary(run: Run) -> Vocabulary:
    return vocabulary_of(tuple(run.series))


def _same_values(first: Series, second: Series, by_step: bool) -> bool:
    if by_step:
        _, ours, theirs = np.intersect1d(first.steps, second.steps, return_indices=True)
    else:
        ours = theirs = np.arange(min(len(first), len(second)))
    # A console keeps three decimals or four digits.
    close = np.isclose(first.values[ours], second.values[theirs], rtol=2e-3, atol=6e-4, equal_nan=True)
    return not len(ours) or bool(close.mean() >= 0.5)


def _fullest(runs: list[Run]) -> Run:
    def length(run: Run) -> int:
        return max(map(len, run.series.values()), default=0)

    exact = [run for run in runs if run.step_name == "Step" and run.series] or runs
    # Trackers also get the closing row, which is no reason to prefer them.
    main = next(run for run in exact if length(run) >= max(map(length, exact)) - 1)
    for other in [run for run in runs if run is not main]:
        main = _completed(main, other)
    return main


def _completed(main: Run, other: Run) -> Run:
    same_clock = other.step_name == main.step_name and bool(other.series)
    # An error that the fuller log went on from is no crash of the run.
    outlived = same_clock and other.last_step < main.last_step
    main = replace(
        main,
        planned_steps=main.planned_steps or other.planned_steps,
        all_settings=filled_in(main.all_settings, other.all_settings),
        totals=other.totals | main.totals,
        checkpoints=main.checkpoints or other.checkpoints,
        crash=main.crash or ("" if outlived else other.crash),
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
