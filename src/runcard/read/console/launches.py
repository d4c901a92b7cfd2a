"""From console output to launches, each with its own steps, settings and ending."""

import re
from dataclasses import dataclass, replace
from itertools import product

from runcard.model.notice import Code
from runcard.model.run import Run, Tie, warned
from runcard.names.metrics.spelling import later_key
from runcard.read.configs.fields import config_of
from runcard.read.configs.identity import identifying_words
from runcard.read.console.bars import Bar, bars_by_training, bars_in, recover_steps
from runcard.read.console.errors import fatal_error
from runcard.read.console.own_rows import any_rows, own_rows
from runcard.read.console.pasted_tables import pasted_tables
from runcard.read.console.settings import ANNOUNCEMENT, announced_steps, printed_settings, verl_config
from runcard.read.console.trainer_rows import trainer_rows, verl_rows
from runcard.read.rows.columns import as_number
from runcard.read.rows.early_stopping import ended_by_early_stopping
from runcard.read.rows.launches import Printed, launches_in, split_at_fresh_starts
from runcard.read.rows.trackers import STEP_KEYS, trainer_keys, with_config, with_plan, with_steps
from runcard.read.rows.trainings import overlaid

_SEARCHED_CHARACTERS = 1_000_000
_FEW_DICTS = 3
_PROGRESS = ("max_steps", "percentage")
_ESTIMATED = "Step (estimated)"
_STEPS_ESTIMATED = Code(
    "steps-estimated",
    "The steps are estimated: the printed rows have none, and no progress bar stands by them.",
)
# Unlike a count of patience, or PPO's leaving a batch at its limit of KL.
_STOPS_EARLY = re.compile(
    r"(?:early[ -]?stop(?:ping|ped)?(?: (?:was |is )?(?:triggered|activated|at|after)\b|[.!]* *$)"
    r"|stopp(?:ing|ed) (?:training )?early|Signaling Trainer to stop)(?!.*\bkl\b)",
    re.I | re.M,
)
_RATE_TOO_COARSE = Code("rate-too-coarse", "The learning rate is printed too coarsely to read.")


@dataclass(frozen=True)
class _Table:
    """Rows that have their steps."""

    printed: list[Printed]
    planned_steps: int = 0
    step_name: str = "Step"
    is_home_made: bool = False


def printed_launches(text: str, other_stream: str = "") -> list[Run]:
    """`other_stream` is what the same job wrote to its other file, such as bars and a traceback."""
    return _launches(_tables(text, other_stream), text, other_stream)


def launches_of_any_pairs(text: str, other_stream: str = "") -> list[Run]:
    """For a file that is said to be a log, though none of its names is known."""
    rows = any_rows(text)
    tables = [_Table(rows.printed, step_name=rows.step_name, is_home_made=True)] if rows else []
    return _launches(tables, text, other_stream)


def _launches(tables: list[_Table], text: str, other_stream: str) -> list[Run]:
    parts: list[tuple[_Table, list[Printed], Run]] = []
    for table in tables:
        rows = with_steps([line.row for line in table.printed])
        for row, key in product(rows, _PROGRESS):
            row.pop(key, None)
        for span, run in launches_in(rows, printed=True).items():
            parts.append((table, table.printed[span.start : span.stop], run))
    private = frozenset(identifying_words([text[:_SEARCHED_CHARACTERS], other_stream[:_SEARCHED_CHARACTERS]]))
    launches = []
    for at, (table, printed, run) in enumerate(parts):
        is_last = at == len(parts) - 1
        since = parts[at - 1][1][-1].end if at else 0
        before = text[since : printed[-1].start]
        after = text[printed[-1].end : len(text) if is_last else parts[at + 1][1][0].start]
        if not is_last:
            after = ANNOUNCEMENT.split(after, maxsplit=1)[0]
        planned = table.planned_steps or announced_steps(before) or _planned_in(printed)
        if is_last:
            planned = planned or announced_steps(other_stream)
        run = replace(_without_rounded_rates(trainer_keys(run)), step_name=table.step_name, private=private)
        run = replace(_with_untrained_scores(run), has_own_lines=table.is_home_made)
        run = with_plan(with_config(run, verl_config(before)), planned)
        if "actor_rollout_ref" not in run.all_settings and (
            settings := printed_settings(text[since : printed[0].start])
        ):
            run = replace(run, configs=(config_of(settings, Tie.PRINTED),))
        if table.step_name == _ESTIMATED:
            run = warned(run, _STEPS_ESTIMATED.notice())
        during = text[printed[0].start : printed[-1].start]
        run = _ended(run, during, after, run.last_step)
        if is_last and not run.crash:
            run = _ended(run, "", other_stream, 0)
        launches.append(_with_early_stopping(run, after))
    return launches


def _tables(text: str, other_stream: str) -> list[_Table]:
    if printed := verl_rows(text):
        return [_Table(printed)]
    printed = trainer_rows(text)
    if len(printed) < _FEW_DICTS and (pasted := pasted_tables(text)):
        return [_Table(table.printed, table.planned, table.step_name) for table in pasted]
    # A loop of one's own may print a dict of its final results.
    if len(printed) < _FEW_DICTS and (home_made := own_rows(text)):
        return [_Table(home_made.printed, step_name=home_made.step_name, is_home_made=True)]
    if any(key in line.row for line in printed for key in STEP_KEYS):
        return [_Table(printed)]
    return _with_recovered_steps(printed, text, other_stream) if printed else []


def _with_recovered_steps(printed: list[Printed], text: str, other_stream: str) -> list[_Table]:
    parts = split_at_fresh_starts(printed)
    all_bars = bars_in(text)
    bars_apart = bars_by_training(bars_in(other_stream), len(parts))
    tables = []
    for at, part in enumerate(parts):
        since = parts[at - 1][-1].end if at else 0
        until = parts[at + 1][0].start if at + 1 < len(parts) else len(text)
        bars = _own_bars([bar for bar in all_bars if since <= bar.position < until], part)
        planned = announced_steps(text[since : part[-1].start])
        apart = [] if bars else bars_apart[at]
        if len(parts) == 1 and not bars:
            planned = planned or announced_steps(other_stream)
        stepped, planned, estimated = recover_steps(part, bars, planned, apart)
        tables.append(_Table(stepped, planned, _ESTIMATED if estimated else "Step"))
    return tables


def _own_bars(bars: list[Bar], printed: list[Printed]) -> list[Bar]:
    """Without those of the next training, which begin at 0 after this one's last row."""
    fresh = (at for at, bar in enumerate(bars) if bar.done == 0 and bar.position > printed[-1].end)
    return bars[: next(fresh, len(bars))]


def _planned_in(printed: list[Printed]) -> float:
    return as_number(printed[-1].row.get("max_steps") or printed[0].row.get("max_steps") or 0) or 0


def _ended(run: Run, during: str, after: str, step: int) -> Run:
    """`after` is the text from `step` on. A bar that moves on in it shows that training did too."""
    moves: list[Bar] = []
    for bar in bars_in(after):
        if bar.total == run.planned_steps and bar.done > (moves[-1].done if moves else step):
            moves.append(bar)
    # A dying process draws its bar once more, perhaps further on, so the last move proves nothing.
    alive = moves[-2].position if len(moves) > 1 else 0
    crash = fatal_error(after[alive:], survived=during + after[:alive])
    if crash and moves and moves[-1].done == run.planned_steps:
        return replace(run, crash=crash, last_step=moves[-1].done)
    return replace(run, crash=crash)


def _with_early_stopping(run: Run, after: str) -> Run:
    if run.crash or run.totals or not _STOPS_EARLY.search(after[:_SEARCHED_CHARACTERS]):
        return run
    return ended_by_early_stopping(run)


def _with_untrained_scores(run: Run) -> Run:
    """An evaluation at step 0 under a key of its own is the first point of the later ones' curve."""
    series = dict(run.series)
    for key, first in run.series.items():
        later = later_key(key, run.series)
        if later != key and first.steps.tolist() == [0]:
            series[later] = overlaid([series.pop(key), series[later]])
    return replace(run, series=series)


def _without_rounded_rates(run: Run) -> Run:
    """Older verl prints three decimals, at which any usual learning rate reads 0."""
    lost = [key for key, series in run.series.items() if key.endswith("/lr") and not series.values.any()]
    if not lost:
        return run
    series = {key: values for key, values in run.series.items() if key not in lost}
    return warned(replace(run, series=series), _RATE_TOO_COARSE.notice())
