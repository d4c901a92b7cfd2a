"""Give a source's completions to its run, or make a run of them if it has no log."""

from dataclasses import replace
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.model.notice import Code
from runcard.model.run import Run, Skipped, Unused, warned
from runcard.read.completions import names, parquet
from runcard.read.completions.choice import Choice, choose
from runcard.read.completions.columns import layout_of
from runcard.read.completions.curves import run_from
from runcard.read.completions.index import Steps
from runcard.read.completions.kinds import Glance, kind_of
from runcard.read.source import Source

_TITLE = "saved completions"
_NO_STEPS = "its completions have no step; add a column `step` to place them in training"
_FULLER = "the run has a fuller set of completions"
_ROWS_COUNTED = Code(
    "rows-counted",
    "The completions have no steps, so their rows are counted, as if saved in the order of training.",
)
_ONE_EVALUATION = Code(
    "one-evaluation", "The episodes have no steps, so they are taken for one evaluation, and put at step 0."
)


def with_completions(run: Run, source: Source) -> tuple[Run, list[Skipped]]:
    """The run with the source's completions, and the files of them that it does not use."""
    stepped, unstepped, too_large = _sorted_out(source)
    unused = too_large + _unused(source, unstepped, _NO_STEPS)
    if not stepped:
        return run, unused
    choice = choose(stepped, run)
    run = warned(replace(run, completions=choice.completions), *choice.warnings)
    return run, unused + _unused(source, choice.passed_over, _FULLER)


def run_of_completions(source: Source) -> tuple[Run | None, list[Skipped]]:
    """For a source with no log: a run with curves from its completions, if they have steps or rewards."""
    stepped, unstepped, too_large = _sorted_out(source)
    evaluations = [path for path in unstepped if _is_evaluation_of_agent(path, source.glances[path])]
    trainings = [path for path in unstepped if _is_from_training(path, source.glances[path])]
    files = stepped or evaluations[:1] or trainings[:1]
    steps = Steps.SAVED if stepped else Steps.NONE if evaluations else Steps.ROWS
    unused = too_large + _unused(source, [path for path in unstepped if path not in files], _NO_STEPS)
    if not files:
        return None, unused
    choice = choose(files, Run(), steps=steps)
    try:
        run = _run(choice)
    except RuncardError as error:
        return None, [*unused, Skipped(source.relative(files[0]), f"the completions cannot be read: {error}")]
    if steps is Steps.NONE:
        run = warned(run, _ONE_EVALUATION.notice())
    elif steps is Steps.ROWS:
        run = warned(replace(run, step_name="Row"), _ROWS_COUNTED.notice())
    run = replace(run, name=source.name, source=source.relative(source.place), log_format=_TITLE)
    return run, unused + _unused(source, choice.passed_over, _FULLER)


def _run(choice: Choice) -> Run:
    if choice.completions.problem:
        raise RuncardError(choice.completions.problem)
    return warned(run_from(choice.completions), *choice.warnings)


def _sorted_out(source: Source) -> tuple[list[Path], list[Path], list[Skipped]]:
    """The files that tell the step of each completion, those that do not, and those past the limit."""
    too_large: list[Skipped] = []
    stepped: list[Path] = []
    unstepped: list[Path] = []
    for path in source.completions:
        if kind_of(path) is parquet.KIND and (reason := parquet.past_limit(path)):
            too_large.append(Skipped(source.relative(path), reason))
        elif source.glances[path].has_steps:
            stepped.append(path)
        else:
            unstepped.append(path)
    return stepped, unstepped, too_large


def _is_evaluation_of_agent(path: Path, seen: Glance) -> bool:
    return seen.has_episodes and (names.is_of_evaluation(path) or not names.speaks_of_completions(path))


def _is_from_training(path: Path, seen: Glance) -> bool:
    """With no steps, only a reward tells it from a data set or from the answers of one model."""
    if names.is_of_evaluation(path):
        return False
    return "reward" in (layout_of(seen.columns).total or "").lower()


def _unused(source: Source, files: list[Path], reason: str) -> list[Skipped]:
    return [Unused(source.relative(path), reason) for path in files]
