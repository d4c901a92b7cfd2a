"""Jupyter and Colab notebooks. The values come from the saved outputs, and nothing is run."""

import re
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from runcard.common.errors import RuncardError
from runcard.model.notice import Code
from runcard.model.run import Run, warned
from runcard.names.metrics import is_evaluation
from runcard.names.metrics.spelling import closing_keys
from runcard.read.configs.identity import identifying_words
from runcard.read.console.errors import quoted
from runcard.read.console.launches import printed_launches
from runcard.read.console.notebook_code import continues_one_model, trained_kinds
from runcard.read.console.notebook_labels import (
    labels_by_settings,
    labels_of,
    printed_titles,
    settings_before,
)
from runcard.read.console.notebook_outputs import Cell, TrainerTable, read_cells, trainer_table
from runcard.read.console.trainer_rows import printed_pairs, trainer_rows
from runcard.read.files import read_text
from runcard.read.logs.format import FalseStart, Format
from runcard.read.rows.columns import as_number, from_rows
from runcard.read.rows.trackers import with_plan
from runcard.read.rows.trainings import false_starts, followed_by, trainings

_TRAIN_OUTPUT = re.compile(r"TrainOutput\(global_step=(\d{1,15}), [^{}\n]{0,100}(\{[^{}]*\})")
# The table has four decimals or six.
_TABLE_ROUNDING = 1e-4
_CUT_OFF = Code("cut-off", "The notebook is damaged or cut off; what could be read of it is shown.")
_STAGES = Code(
    "stages", "Its {count} trainings are joined, since one loop continues the same model (inferred)."
)


def recognises(path: Path, _: str) -> bool:
    """A training may lie anywhere in it, between images, so all of it is looked at."""
    try:
        text = read_text(path)
        if "Training Loss</th>" in text and "<progress" in text:
            return True
        return any(map(_launches, read_cells(text)[0]))
    except RuncardError:
        return False


def read(path: Path) -> list[Run]:
    cells, damaged = read_cells(read_text(path))
    runs = _trainings(cells)
    if not runs:
        raise _why_empty(cells)
    labels = _labels(runs, cells)
    private = identifying_words(text for cell in cells for text in (cell.text, *cell.html))
    runs = [replace(run, name=labels.get(run.name, ""), private=run.private | private) for run in runs]
    return [warned(run, _CUT_OFF.notice()) for run in runs] if damaged else runs


def training_labels(cells: list[Cell]) -> dict[int, str]:
    """By the position of the cell in which a training begins."""
    return {_place(name)[0]: label for name, label in _labels(_trainings(cells), cells).items()}


def _trainings(cells: list[Cell]) -> list[Run]:
    """The name of each is its place: the cell in which it begins, its turn there, and of how many."""
    launches: list[Run] = []
    codes = [cell.code for cell in cells]
    for at, (cell, kind) in enumerate(zip(cells, trained_kinds(codes))):
        found = _launches(cell)
        if len(found) > 1 and _may_be_stages(found) and continues_one_model(cell.code, codes):
            found = [warned(reduce(followed_by, found), _STAGES.notice(count=len(found)))]
        for turn, launch in enumerate(found):
            if launches and ".train(" not in cell.code and _repeats(launch, launches[-1]):
                launches[-1] = replace(launches[-1], series=launches[-1].series | launch.series)
            else:
                launches.append(replace(launch, stated_kind=kind, name=f"{at} {turn} {len(found)}"))
    return trainings(_without_aborted(launches, cells)) if launches else []


def _place(name: str) -> list[int]:
    return list(map(int, name.split()))


def _may_be_stages(launches: list[Run]) -> bool:
    """Each logs the same, and counts its steps anew."""
    first = launches[0]
    return all(
        (launch.series.keys(), launch.step_name, launch.first_step)
        == (first.series.keys(), first.step_name, first.first_step)
        for launch in launches
    )


def _labels(runs: list[Run], cells: list[Cell]) -> dict[str, str]:
    """By their places. A notebook with one training says what it is by its own name."""
    if len(runs) < 2:
        return {}
    names = sorted((run.name for run in runs), key=_place)
    places = list(map(_place, names))
    labels = labels_of(cells, [at for at, _, _ in places])
    if not all(labels):
        labels = labels_by_settings([settings_before(cells[at], count)[turn] for at, turn, count in places])
    if not all(labels):
        titles = [_title(name, cells) for name in names]
        labels = titles if all(titles) and len(set(titles)) == len(titles) else labels
    return dict(zip(names, labels))


def _title(name: str, cells: list[Cell]) -> str:
    at, turn, count = _place(name)
    return printed_titles(cells[at], count)[turn]


def _without_aborted(launches: list[Run], cells: list[Cell]) -> list[Run]:
    """One that broke off is no training if the next, of the same title, began anew and got further."""
    kept = launches[:1]
    for attempt, launch in pairwise(launches):
        is_anew = launch.first_step <= attempt.first_step and launch.last_step > attempt.last_step
        broke_off = is_anew and attempt.planned_steps == launch.planned_steps and attempt.is_short_of_plan
        if broke_off and _title(attempt.name, cells) == _title(launch.name, cells) != "":
            kept[-1] = warned(launch, false_starts([attempt]))
        else:
            kept.append(launch)
    return kept


def _repeats(printed: Run, trained: Run) -> bool:
    """A later cell may print the Trainer's whole history, of which its table shows only the loss."""
    ours, theirs = printed.series.get("loss"), trained.series.get("loss")
    if not ours or not theirs or not np.array_equal(ours.steps, theirs.steps):
        return False
    adds_metrics = printed.series.keys() > trained.series.keys()
    return adds_metrics and np.allclose(ours.values, theirs.values, atol=_TABLE_ROUNDING, equal_nan=True)


def _why_empty(cells: list[Cell]) -> RuncardError:
    for cell in reversed(cells):
        if any(map(trainer_table, cell.html)):
            crashed = f"it crashed before it logged a metric: {quoted(cell.error)}"
            return FalseStart(
                crashed if cell.error else "the Trainer's table has no rows (see `logging_steps`)"
            )
    return RuncardError("no cell's saved output holds the Trainer's table or printed metrics")


def _launches(cell: Cell) -> list[Run]:
    tables = [table for table in map(trainer_table, cell.html) if table]
    if len(tables) == 1:
        tables = [_with_printed_rows(tables[0], cell.text)]
    launches = [run for run in map(_run_of_table, tables) if run.series] or printed_launches(cell.text)
    if not launches:
        return []
    *earlier, last = launches
    last = _with_train_output(last, cell.text)
    # With an empty table after it, the error is that of a later launch.
    is_own_error = not tables or bool(tables[-1].rows) or len(tables) == 1
    return [*earlier, replace(last, crash=quoted(cell.error)) if cell.error and is_own_error else last]


def _with_printed_rows(table: TrainerTable, text: str) -> TrainerTable:
    """A callback may print all that is logged, of which the table shows only the loss."""
    printed = [line.row for line in trainer_rows(text) if line.training]
    if table.counts_epochs or not printed:
        return table
    if all("step" in row for row in printed):
        return replace(table, rows=table.rows + printed)
    if len(printed) == len(table.rows):
        return replace(table, rows=[shown | row for shown, row in zip(table.rows, printed)])
    return table


def _run_of_table(table: TrainerTable) -> Run:
    run = from_rows(_without_stale_losses(table.rows))
    finished = table.steps_done >= table.planned_steps
    if table.counts_epochs:
        # The Trainer rounds epochs down, so a finished table may stop one short.
        planned = run.last_step if finished else table.planned_epochs
        return replace(run, step_name="Epoch", planned_steps=planned or None)
    run = with_plan(run, table.planned_steps)
    return replace(run, last_step=max(run.last_step, table.planned_steps)) if finished else run


def _without_stale_losses(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """An evaluation's row repeats the training loss that was logged last, however long ago."""
    fresh = rows[:1]
    for before, row in pairwise(rows):
        stale = row.get("loss") and row["loss"] == before.get("loss") and any(map(is_evaluation, row))
        fresh.append({key: value for key, value in row.items() if key != "loss"} if stale else row)
    return fresh


def _with_train_output(run: Run, text: str) -> Run:
    outputs = _TRAIN_OUTPUT.findall(text)
    if not outputs:
        return run
    step, metrics = outputs[-1]
    pairs = printed_pairs(metrics)
    closing = from_rows([{key: as_number(pairs[key]) for key in closing_keys(pairs)} | {"step": 0}])
    last_step = max(run.last_step, int(step)) if run.step_name == "Step" else run.last_step
    return replace(run, totals=run.totals | closing.totals, last_step=last_step)


FORMAT = Format(
    "a notebook with saved outputs",
    read,
    suffixes=(".ipynb",),
    recognises=recognises,
    always_fetched=r".*\.ipynb",
    incidental=True,
    labels_trainings=True,
    gets_copied=True,
)
