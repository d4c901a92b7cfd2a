"""Which lines of a home-made log are rows, and at which step each stands."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, pairwise

from runcard.names.metrics import is_evaluation, is_known, role_of
from runcard.names.metrics.roles import Role
from runcard.names.metrics.spelling import is_sign_of_training
from runcard.read.console.own_lines import Count, Line, Placed, lines_with_bars, lines_with_values
from runcard.read.rows.columns import is_result
from runcard.read.rows.launches import Printed, split_at_fresh_starts

_RESULT_WORDS = (
    "loss", "rew", "acc", "f1", "entropy", "kl", "return", "margin", "norm", "ppl", "perplexity", "bleu",
    "lr=", "lr:",
)  # fmt: skip
# Text that lacks either of these is not parsed at all, which is many times quicker.
_ANY_RESULT = re.compile(rf"(?:{'|'.join(_RESULT_WORDS)})[^\n\d]{{0,30}}\d|loss\W+nan")
_ANY_COUNT = re.compile(r"\d ?/ *\d|(?:step|it|iteration|iter|update|batch|episode|epoch|ep)s?\W{0,12}\d")
# A curve has this many steps at least; more if it is all whole numbers, as a worked sum in steps is.
_FEWEST_STEPS, _FEWEST_WHOLE_STEPS = 3, 10
# A count with no name could be of test questions, unless one of these stands by it.
_ROLES_OF_UPDATE = (Role.LOSS, Role.POLICY_LOSS, Role.GRAD_NORM, Role.LEARNING_RATE, Role.KL)


@dataclass(frozen=True)
class OwnRows:
    # Each has a `step`, and under `max_steps` the total or 0.
    printed: list[Printed]
    step_name: str = "Step"


def may_hold_rows(lowered: str) -> bool:
    if lowered.count("\n") + lowered.count("\r") + 1 < _FEWEST_STEPS:
        return False
    names_result = any(word in lowered for word in _RESULT_WORDS) and _ANY_RESULT.search(lowered)
    return bool(names_result and _ANY_COUNT.search(lowered))


def own_rows(text: str) -> OwnRows | None:
    if not may_hold_rows(text.lower()):
        return None
    lines = _run_by_run(lines_with_values(text))
    if _lists_samples(lines):
        # The rows of the training itself may stand between the samples, with a count that has no name.
        lines = [placed for placed in lines if placed.line.bare and _is_update(placed.line)]
        return _rows_of_lines(lines)
    rows = _rows_of_lines(lines)
    has_training = rows and any(_is_result_of_training(key) for line in rows.printed for key in line.row)
    if has_training or "%|" not in text:
        return rows
    return _rows_of_bars(text) or rows


def _lists_samples(lines: list[Placed]) -> bool:
    """A log of generated text scores one sample after another, and its "Step 2" may be the model's words."""
    if not any(placed.line.under_heading for placed in lines):
        return False
    results = [placed for placed in lines if placed.line.step and _trains(placed.line)]
    last_steps: dict[tuple[str, ...], int] = {}
    repeats = 0
    for line in (placed.line for placed in results):
        if line.step and line.under_heading and not _is_update(line):
            keys = tuple(line.values)
            repeats += line.step.done <= last_steps.get(keys, -1)
            last_steps[keys] = line.step.done
    if 2 * repeats <= len(results):
        return False
    return not _curves([placed for placed in results if not placed.line.under_heading])


def _rows_of_bars(text: str) -> OwnRows | None:
    """A bar shows whichever batch it was drawn at, so it serves only where no line gives a loss."""
    lines = _counted_through(_without_evaluation_batches(lines_with_bars(text)))
    updates = [placed for placed in lines if _is_update(placed.line)]
    return OwnRows(_rows(lines)) if _curves(updates) else None


def _rows_of_lines(lines: list[Placed]) -> OwnRows | None:
    for counted in (_without_evaluation_batches, _by_bare_count):
        stepped = _counted_through(counted(lines))
        if _curves([placed for placed in stepped if _trains(placed.line)]):
            return OwnRows(_rows(stepped))
    by_name = _without_evaluation_batches(lines)
    for stepped, step_name in ((_by_epoch(lines), "Epoch"), (by_name, "Step"), (_by_row(lines), "Row")):
        if _curves(stepped):
            return OwnRows(_rows(stepped), step_name)
    # Only training has a learning rate at each step, whatever it calls its losses.
    scheduled = _counted_through([placed for placed in by_name if _is_scheduled(placed.line)])
    steps = [placed.line.step for placed in scheduled]
    if len({(step.done, step.total) for step in steps if step}) >= _FEWEST_WHOLE_STEPS:
        return OwnRows(_rows(scheduled))
    return None


def _is_scheduled(line: Line) -> bool:
    rates = [key for key in line.values if role_of(key) == Role.LEARNING_RATE]
    return bool(line.step and not line.under_heading and rates and len(line.values) > len(rates))


def _is_update(line: Line) -> bool:
    return any(role_of(key) in _ROLES_OF_UPDATE and not is_evaluation(key) for key in line.values)


def any_rows(text: str) -> OwnRows | None:
    """Whatever stands on a line with a step, or else with an epoch."""
    lines = [placed for placed in lines_with_values(text) if not placed.line.under_heading]
    for stepped, step_name in ((lines, "Step"), (_by_epoch(lines), "Epoch")):
        printed = []
        for placed in stepped:
            if step := placed.line.step:
                clock = {"step": step.done, "max_steps": step.total}
                epoch = {"epoch": placed.line.epoch.done} if placed.line.epoch else {}
                printed.append(Printed(placed.line.values | epoch | clock, placed.start, placed.end))
        if len({placed.row["step"] for placed in printed}) >= _FEWEST_STEPS:
            return OwnRows(printed, step_name)
    return None


def _with_step(placed: Placed, step: Count | None) -> Placed:
    return replace(placed, line=replace(placed.line, step=step))


def _trains(line: Line) -> bool:
    return any(map(_is_result_of_training, line.values))


@lru_cache(maxsize=4096)
def _is_result_of_training(key: str) -> bool:
    return is_result(key) and not is_evaluation(key)


def _curves(lines: list[Placed]) -> set[str]:
    """The keys that show these lines to be a training log."""
    points: dict[str, dict[int, float]] = defaultdict(dict)
    for placed in lines:
        if placed.line.step:
            for key, value in placed.line.values.items():
                points[key][placed.line.step.done] = value
    keys = set()
    for key, by_step in points.items():
        whole = all(value.is_integer() for value in by_step.values())
        if len(by_step) >= (_FEWEST_WHOLE_STEPS if whole else _FEWEST_STEPS) and is_sign_of_training(key):
            keys.add(key)
    return keys


def _run_by_run(lines: list[Placed]) -> list[Placed]:
    """Runs that print to one file at once, each under its label, are put one after the other."""
    by_label: dict[str, list[Placed]] = defaultdict(list)
    for placed in lines:
        by_label[placed.line.label].append(placed)
    uses: Counter[str] = Counter()
    for label, labelled in by_label.items():
        if label:
            uses.update(
                _curves([_with_step(e, e.line.step or e.line.bare or e.line.epoch) for e in labelled])
            )
    if max(uses.values(), default=0) < 2:
        return lines
    return [placed for label, labelled in by_label.items() if label for placed in labelled]


def _by_bare_count(lines: list[Placed]) -> list[Placed]:
    totals = {placed.line.bare.total for placed in lines if placed.line.bare and _is_update(placed.line)}
    kept = [placed for placed in lines if placed.line.bare is None or placed.line.bare.total in totals]
    return [_with_step(placed, placed.line.bare) for placed in kept]


def _by_epoch(lines: list[Placed]) -> list[Placed]:
    return [
        replace(placed, line=replace(placed.line, step=placed.line.epoch, epoch=None)) for placed in lines
    ]


def _by_row(lines: list[Placed]) -> list[Placed]:
    """For lines with nothing but a fraction of an epoch to tell the time."""
    timed = [placed for placed in lines if "epoch" in placed.line.values]
    stepped = []
    for part in split_at_fresh_starts(
        [Printed(placed.line.values, placed.start, placed.end) for placed in timed]
    ):
        count = 0
        for placed in part:
            count += not placed.evaluation
            stepped.append(Placed(Line(placed.row, Count(count)), placed.start, placed.end))
    return stepped


def _without_evaluation_batches(lines: list[Placed]) -> list[Placed]:
    """An evaluation may count its own batches, up to another total than training's."""
    totals = set()
    for placed in lines:
        step = placed.line.step
        if step and step.total not in totals and _trains(placed.line):
            totals.add(step.total)
    if not totals:
        return lines
    totals.add(0)
    return [placed for placed in lines if not placed.line.step or placed.line.step.total in totals]


def _counted_through(lines: list[Placed]) -> list[Placed]:
    """For a step that starts again in each epoch."""
    in_epochs = [placed.line for placed in lines if placed.line.epoch]
    clocks = [(line.epoch, line.step) for line in in_epochs if _trains(line)]
    counts = [(epoch.done, step.done) for epoch, step in clocks if epoch and step]
    if not any(epoch > earlier and step <= before for (earlier, before), (epoch, step) in pairwise(counts)):
        return lines
    first_epoch = min(1, *(epoch for epoch, _ in counts))
    steps = [step for _, step in counts]
    longest_epoch = max(steps) + (1 if 0 in steps else 0)
    counted = []
    for placed in lines:
        epoch, step = placed.line.epoch, placed.line.step
        if epoch and step:
            before = (epoch.done - first_epoch) * (step.total or longest_epoch)
            placed = _with_step(placed, Count(before + step.done, step.total * epoch.total))
        counted.append(placed)
    return counted


def _rows(lines: list[Placed]) -> list[Printed]:
    """An evaluation with no step belongs to the step before, if it is one of a series."""
    stepped_keys = set().union(*(placed.line.values for placed in lines if placed.line.step))
    uses = Counter(chain.from_iterable(placed.line.values for placed in lines))
    known = set(filter(is_known, uses))
    from_zero = any(
        placed.line.step and placed.line.step.done == 0 and _trains(placed.line) for placed in lines
    )
    printed: list[Printed] = []
    for placed in lines:
        step, values = placed.line.step, placed.line.values
        if step:
            # A count from 0 ends one short of its total.
            total = step.done if from_zero and step.done == step.total - 1 else step.total
            clock = {"step": step.done, "max_steps": total}
        elif printed:
            clock = {key: printed[-1].row[key] for key in ("step", "max_steps")}
            kept_keys = [
                key for key in values if is_evaluation(key) and uses[key] > 1 and key not in stepped_keys
            ]
            values = {key: values[key] for key in kept_keys}
        else:
            continue
        # A second line for the same step may hold nothing but names of the author's own.
        adds_to_row = (
            step and printed and step.done == printed[-1].row["step"] and not placed.line.under_heading
        )
        if adds_to_row and known.isdisjoint(values):
            kept_keys = [key for key in values if uses[key] >= _FEWEST_STEPS]
            row = {key: values[key] for key in kept_keys} | printed[-1].row
            printed[-1] = Printed(row, printed[-1].start, printed[-1].end)
        elif not known.isdisjoint(values):
            stated = None if placed.line.is_epoch_inferred else placed.line.epoch
            epoch = {"epoch": stated.done} if stated else {}
            printed.append(Printed({**values, **epoch, **clock}, placed.start, placed.end))
    return printed
