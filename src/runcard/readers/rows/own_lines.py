"""Which lines of a home-made log are rows, and at which step each stands."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from runcard.metrics import is_evaluation, role_of
from runcard.metrics.roles import Role
from runcard.readers.parsing.console_line import Count, Line, parse_line
from runcard.readers.parsing.console_steps import Printed
from runcard.readers.rows.columns import is_result

# A terminal shows only what follows a line's last carriage return.
_LINE = re.compile(r"([^\r\n]+)\r*(?:\n|\Z)|[^\r\n]+")
_COUNTER = re.compile(r"\d ?/ ?\d|step|iter|epoch|update|batch|episode|\b(?:it|ep)\b", re.I)
_DIGIT = re.compile(r"\d")
# A log has a result at this many steps at least.
_FEWEST_STEPS = 3
# A heading such as `Epoch 3/10` holds for this many lines with numbers in them.
_LINES_UNDER_HEADING = 6
# A count with no name could be of test questions, unless one of these stands by it.
_SIGNS_OF_TRAINING = (Role.LOSS, Role.POLICY_LOSS, Role.GRAD_NORM, Role.LEARNING_RATE, Role.KL)


@dataclass(frozen=True)
class _Placed:
    line: Line
    start: int
    end: int


@dataclass(frozen=True)
class OwnRows:
    # Each has a `step`, and a `max_steps` if the line gives one.
    printed: list[Printed]
    counts_epochs: bool


def is_own_log(text: str) -> bool:
    return own_rows(text) is not None


def own_rows(text: str) -> OwnRows | None:
    if not _COUNTER.search(text):
        return None
    lines = _under_headings(_parsed(text))
    by_name = _without_evaluation_batches(lines)
    for stepped in (by_name, _by_bare_count(lines)):
        if _is_curve([each for each in stepped if _trains(each.line)]):
            return OwnRows(_rows(_counted_through(stepped)), counts_epochs=False)
    by_epoch = [replace(each, line=Line(each.line.values, step=each.line.epoch)) for each in lines]
    if _is_curve(by_epoch):
        return OwnRows(_rows(by_epoch), counts_epochs=True)
    # Only evaluations were printed.
    if _is_curve(by_name):
        return OwnRows(_rows(by_name), counts_epochs=False)
    return None


def _parsed(text: str) -> list[_Placed]:
    placed = []
    for match in _LINE.finditer(text):
        # A file that ends within a line may end within a number.
        cut_off = match.end() == len(text) and not text.endswith(("\n", "\r"))
        if match[1] and _DIGIT.search(match[1]):
            line = parse_line(match[1])
            if cut_off and text[-1] in "0123456789.e-" and _is_shorter(match[1], text, match.start()):
                line = replace(line, values=dict(list(line.values.items())[:-1]))
            placed.append(_Placed(line, match.start(), match.end()))
    return placed


def _is_shorter(last: str, text: str, start: int) -> bool:
    """Whether the last number has fewer digits than the one that ends the line before."""
    before = text[max(start - 200, 0) : start].rstrip()
    return len(last.rpartition(".")[2]) < len(before.rpartition(".")[2])


def _under_headings(lines: list[_Placed]) -> list[_Placed]:
    """A line with only a count gives it to the lines below."""
    result, heading, room = [], Line({}), 0
    for each in lines:
        line = each.line
        if line.step or line.epoch:
            if not any(map(is_result, line.values)):
                heading, room = line, _LINES_UNDER_HEADING
                continue
            if line.step and not line.epoch:
                line = replace(line, epoch=heading.epoch)
            room = 0 if line.step == heading.step else room
        elif line.bare:
            line = replace(line, epoch=heading.epoch)
        elif room:
            line = replace(line, step=heading.step, epoch=heading.epoch)
            room -= 1
        if line.values:
            result.append(replace(each, line=line))
    return result


def _with_step(each: _Placed, step: Count | None) -> _Placed:
    return replace(each, line=replace(each.line, step=step))


def _trains(line: Line) -> bool:
    return any(is_result(key) and not is_evaluation(key) for key in line.values)


def _by_bare_count(lines: list[_Placed]) -> list[_Placed]:
    def counts_steps(line: Line) -> bool:
        return any(role_of(key) in _SIGNS_OF_TRAINING and not is_evaluation(key) for key in line.values)

    totals = {each.line.bare.total for each in lines if each.line.bare and counts_steps(each.line)}
    stepped = []
    for each in lines:
        bare = each.line.bare
        if bare is None or bare.total in totals:
            stepped.append(_with_step(each, bare))
    return _without_evaluation_batches(stepped)


def _without_evaluation_batches(lines: list[_Placed]) -> list[_Placed]:
    """An evaluation may count its own batches, up to another total than training's."""
    totals = {each.line.step.total for each in lines if each.line.step and _trains(each.line)}
    if not totals:
        return lines
    return [each for each in lines if not each.line.step or each.line.step.total in {0, *totals}]


def _is_curve(lines: list[_Placed]) -> bool:
    steps: dict[str, set[int]] = defaultdict(set)
    for each in lines:
        if each.line.step:
            for key in filter(is_result, each.line.values):
                steps[key].add(each.line.step.done)
    return any(len(own) >= _FEWEST_STEPS for own in steps.values())


def _counted_through(lines: list[_Placed]) -> list[_Placed]:
    """For a step out of a total that starts again in each epoch."""
    clocks = [(each.line.epoch, each.line.step) for each in lines if _trains(each.line)]
    pairs = [(epoch, step) for epoch, step in clocks if epoch and step]
    restarts = any(
        epoch.done > earlier.done and step.done <= before.done
        for (earlier, before), (epoch, step) in pairwise(pairs)
    )
    if not restarts:
        return lines
    first_epoch = min(1, *(epoch.done for epoch, _ in pairs))
    per_epoch = max(step.done for _, step in pairs) + any(step.done == 0 for _, step in pairs)
    counted = []
    for each in lines:
        epoch, step = each.line.epoch, each.line.step
        if epoch and step:
            length = step.total or per_epoch
            total = step.total * epoch.total
            each = _with_step(each, Count(step.done + (epoch.done - first_epoch) * length, total))
        counted.append(each)
    return counted


def _rows(lines: list[_Placed]) -> list[Printed]:
    """A line with no step belongs to the step before, if it is one of a series and no closing remark."""
    with_step = [each.line for each in lines if each.line.step and any(map(is_result, each.line.values))]
    stepped_keys = set().union(*(line.values for line in with_step))
    uses = Counter(key for each in lines for key in each.line.values)
    printed: list[Printed] = []
    for each in lines:
        line = each.line
        values = {key: value for key, value in line.values.items() if uses[key] > 1 or line.step}
        if line.step:
            clock = {"step": line.step.done, "max_steps": line.step.total}
        elif printed:
            clock = {key: printed[-1].row[key] for key in ("step", "max_steps")}
            new = {key: value for key, value in values.items() if key not in stepped_keys}
            values = {key: value for key, value in new.items() if is_evaluation(key)}
        else:
            continue
        if any(map(is_result, values)):
            epoch = {"epoch": line.epoch.done} if line.epoch else {}
            printed.append(Printed(values | epoch | clock, each.start, each.end))
    return printed
