"""One run from its copies."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.link.runs.agreement import counterparts, rounding_of
from runcard.link.runs.merging import completed
from runcard.model.notice import Code
from runcard.model.run import Run, Series, warned
from runcard.read.logs import FORMATS
from runcard.read.rows.trainings import overlaid, rows_in

_EXACTNESS = {known.title: place for place, known in enumerate(FORMATS)}
_JOINED_BY_NAME = Code(
    "joined-by-name", "Its tables share no metric, so only its name says that they hold one run."
)


def united(copies: Sequence[Run]) -> Run:
    """It has the name of the most original copy, and all that any of them holds."""
    main, *others = sorted(copies, key=derivedness)
    whole = main
    for other in others:
        whole = with_copy(whole, other)
    if any(not any(counterparts(run, other) for other in copies if other is not run) for run in copies):
        whole = warned(whole, _JOINED_BY_NAME.notice())
    places = dict.fromkeys(other.source for other in others)
    names = dict.fromkeys(other.name for other in others if other.name != main.name)
    return replace(whole, other_sources=tuple(places), other_names=tuple(names))


def derivedness(run: Run) -> tuple[bool, bool, bool, int, int]:
    """The less, the nearer a record is to what the trainer wrote."""
    # Curves that were computed from completions are of no format.
    exactness = 0 if run.in_table else _EXACTNESS.get(run.log_format, len(_EXACTNESS))
    return run.incidental, bool(run.training), run.in_table, exactness, 0 if run.in_table else -run.last_step


def with_copy(main: Run, other: Run) -> Run:
    if other.step_name == main.step_name:
        series = _all_series(main, other)
        curves = replace(main, epochs=_all_points(main.epochs, other.epochs))
    else:
        curves = _with_better_count(main, other)
        series = curves.series
    return replace(
        completed(curves, other),
        series=series,
        crash=_crash(main, other),
        completions=main.completions or other.completions,
        notes=main.notes or other.notes,
    )


def _crash(main: Run, other: Run) -> str:
    """An error that the other log went on from is no crash of the run."""
    same_count = main.step_name == other.step_name
    ours, theirs = (run.last_step if same_count else rows_in(run) for run in (main, other))
    if ours == theirs:
        return main.crash or other.crash
    return main.crash if ours > theirs else other.crash


def _with_better_count(main: Run, other: Run) -> Run:
    """Curves over different counts cannot be mixed. The longer serve, or else those over true steps."""
    if (rows_in(other), other.step_name == "Step") <= (rows_in(main), main.step_name == "Step"):
        return main
    return replace(
        main,
        series=other.series,
        epochs=other.epochs,
        step_name=other.step_name,
        last_step=other.last_step,
        seams=other.seams,
        warnings=other.warnings,
    )


def _all_series(main: Run, other: Run) -> dict[str, Series]:
    series, our_keys = dict(main.series), counterparts(main, other)
    for their_key, theirs in other.series.items():
        key = our_keys.get(their_key, their_key)
        series[key] = _all_points(series.get(key), theirs) or theirs
    return dict(sorted(series.items()))


def _all_points(ours: Series | None, theirs: Series | None) -> Series | None:
    """Where both have a value, the one with more digits serves."""
    if ours is None or theirs is None:
        return ours or theirs
    our_error, their_error = rounding_of(ours), rounding_of(theirs)
    is_finer = (their_error.absolute, their_error.relative) < (our_error.absolute, our_error.relative)
    return overlaid([ours, theirs] if is_finer else [theirs, ours])
