"""Progress bars. The Trainer prints its rows without their step: its bar has it, or else it is estimated."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from runcard.read.rows.columns import as_number
from runcard.read.rows.launches import Printed

# Other bars, such as "Map:" or "Loading weights:", have a label.
_BAR = re.compile(r"(?<![\d:])(?<!: )(?<!:  )(?<!:   )\d{1,3}%\|[^|\r\n]{0,900}\| *(\d{1,15})/(\d{1,15}) \[")
# Of the gaps between rows, this share must be the usual one. The first and the last may differ anyway.
_REGULAR_SHARE, _ODD_GAPS = 0.9, 2

# A drawing of tqdm's that has its line to itself, with the line ends and cursor moves before it.
# Its label takes in the percentage. One with values, such as `loss=0.5`, is no mere drawing.
_DRAWING = re.compile(
    rb"[\r\n](?:[\r\n ]|\x1b\[A){0,400}+([^\r\n%{]{1,200}+)(?<=\d)%\|[^|\r\n]{0,900}+\| *+"
    rb"(\d{1,15}+)/(\d{1,15}+) \[[^\]\r\n{=]{0,300}+\](?: |\x1b\[[0-9;]*+[A-Za-z])*+(?=[\r\n])"
)


@dataclass(frozen=True)
class Bar:
    position: int
    done: int
    total: int


def bars_in(text: str) -> list[Bar]:
    return [Bar(match.start(), int(match[1]), int(match[2])) for match in _BAR.finditer(text)]


def bars_by_training(bars: list[Bar], count: int) -> list[list[Bar]]:
    """For bars in another file than the rows. They are used only if they show `count` trainings too."""
    if count == 1:
        return [bars]
    found: list[list[Bar]] = []
    while bars and len(found) <= count:
        rising = bars[:1]
        for bar in bars:
            if bar.total == rising[0].total:
                if bar.done < rising[-1].done:
                    break
                rising.append(bar)
        found.append(rising)
        # Those of other totals in between are of its evaluations.
        bars = [bar for bar in bars if bar.position > rising[-1].position]
    return found if len(found) == count else [[] for _ in range(count)]


def recover_steps(
    printed: list[Printed], bars: list[Bar], planned: int, bars_apart: list[Bar]
) -> tuple[list[Printed], int, bool]:
    """The rows with a step each, the planned number of steps (or 0), and whether the steps are estimated.

    `bars_apart` were written to another file, so they only tell how far training got.
    """
    positions = [bar.position for bar in bars]
    before = [bars[at - 1].total for line in _training(printed) if (at := bisect_left(positions, line.start))]
    # Evaluation has a bar too, but it is training's that stands before most training rows.
    total = planned or next((total for total, _ in Counter(before).most_common(1)), 0)
    total = total or _longest_lived(bars_apart)
    of_training = [bar for bar in bars if bar.total == total]
    # tqdm redraws the bar, up to date, right after a row; the one before may be a few steps behind.
    for offset in (0, -1):
        steps = _nearest(printed, of_training, offset)
        if steps and _is_regular([(s, line.epoch) for s, line in zip(steps, printed) if line.training]):
            return _stepped(printed, steps), total, False
    kept = _without_superseded(printed)
    of_training += [bar for bar in bars_apart if bar.total == total]
    return _stepped(kept, _estimated(kept, _training(kept), of_training, total)), total, True


def _training(printed: list[Printed]) -> list[Printed]:
    return [line for line in printed if line.training] or printed


def _stepped(printed: list[Printed], steps: list[int]) -> list[Printed]:
    return [Printed(line.row | {"step": step}, line.start, line.end) for line, step in zip(printed, steps)]


def _longest_lived(bars: list[Bar]) -> int:
    """The total of training's bar, which is there before each evaluation and after it."""
    first = {bar.total: bar.position for bar in reversed(bars)}
    last = {bar.total: bar.position for bar in bars}
    return max(last, key=lambda total: last[total] - first[total], default=0)


def _without_superseded(printed: list[Printed]) -> list[Printed]:
    """A resumed launch prints the rows since its checkpoint again."""
    kept: list[Printed] = []
    for line in printed:
        if line.training and kept and 0 < line.epoch < kept[-1].epoch:
            while kept and kept[-1].epoch >= line.epoch:
                kept.pop()
        kept.append(line)
    return kept


def _nearest(printed: list[Printed], bars: list[Bar], offset: int) -> list[int]:
    positions = [bar.position for bar in bars]
    places = [min(max(bisect_left(positions, line.start) + offset, 0), len(bars) - 1) for line in printed]
    return [bars[at].done for at in places] if bars else []


def _is_regular(points: list[tuple[int, float]]) -> bool:
    """Rows come at one interval, and go back only where the epoch does, as after a restart."""
    moves = [(step - earlier, epoch - then) for (earlier, then), (step, epoch) in pairwise(points)]
    if any(steps <= 0 and epochs > 0 for steps, epochs in moves) or any(step == 0 for step, _ in points):
        return False
    gaps = Counter(steps for steps, _ in moves if steps > 0)
    usual = gaps.most_common(1)[0][1] if gaps else 0
    return usual >= min(len(moves), 1) and usual >= _REGULAR_SHARE * len(moves) - _ODD_GAPS


def _estimated(printed: list[Printed], training: list[Printed], bars: list[Bar], total: int) -> list[int]:
    """Rows are taken as evenly spaced up to the last known step; with none known, one step apart."""
    closing = next((line.row for line in reversed(printed) if not line.training and not line.evaluation), {})
    seconds, rate = (
        as_number(closing.get(key, 0)) or 0 for key in ("train_runtime", "train_steps_per_second")
    )
    timed = seconds * rate if 0 < seconds * rate < 1e15 else 0
    reached = (total if closing else 0) or max((bar.done for bar in bars), default=0) or timed
    # Training goes on past the last row, unless its length is a multiple of the interval.
    last_epoch = as_number(closing.get("epoch", 0)) or 0
    share = training[-1].epoch / last_epoch if 0 < training[-1].epoch < last_epoch else 1
    every = max(round(share * reached / len(training)), 1)
    counted = np.cumsum([line.training or training is printed for line in printed])
    steps: list[int] = (counted * every).tolist()
    # An evaluation between two training rows is placed by its epoch.
    epochs = [line.epoch for line in training]
    if len(epochs) > 1 and all(first < second for first, second in pairwise(epochs)):
        slope = every * (len(epochs) - 1) / (epochs[-1] - epochs[0])
        for at, line in enumerate(printed):
            if line.evaluation and counted[at]:
                since_last_row = (line.epoch - epochs[counted[at] - 1]) * slope
                steps[at] += round(float(np.clip(since_last_row, 0, every)))
    return steps


def without_redraws(output: bytes) -> bytes:
    """Of a bar that only goes forward, with nothing printed meanwhile, three drawings are kept.

    The first and the last give the steps of the rows around them, and the count before the last shows
    that training was still alive. `output` may be cut anywhere.
    """
    if b"%|" not in output:
        return output
    kept: list[bytes] = []
    bar, count, end = None, 0, 0
    before_last = last = b""
    for drawing in _DRAWING.finditer(output):
        label, digits, total = drawing.groups()
        own_bar, own_count = (label.rstrip(b" 0123456789"), total), int(digits)
        if drawing.start() != end or own_bar != bar or own_count < count:
            kept += [before_last, last, output[end : drawing.end()]]
            before_last = last = b""
        elif own_count > count:
            before_last, last = last, drawing[0]
        else:
            last = drawing[0]
        bar, count, end = own_bar, own_count, drawing.end()
    return b"".join([*kept, before_last, last, output[end:]])
