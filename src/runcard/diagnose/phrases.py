"""Parts of findings that several rules share."""

import numpy as np

from runcard.analyse.change import contrast
from runcard.analyse.levels import end_window
from runcard.analyse.shapes import Span, rolling_mean
from runcard.analyse.spikes import Spike
from runcard.common.wording import counted, from_to, number, uncapital
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Severity
from runcard.model.run import Series

_MOST_SPANS = 20
_WAIT = Tip("Nothing, unless spikes grow frequent or do harm")
# The end-of-sequence token counts as one.
_EMPTY, _A_WORD_OR_TWO = 1.5, 5


def during(span: Span, series: Series) -> str:
    first, last = span
    if first <= series.steps[0] and last >= series.steps[-1]:
        return "throughout"
    if first == last:
        return f"at step {first:,}"
    return f"from step {first:,} on" if last >= series.steps[-1] else f"from step {first:,} to {last:,}"


def mean_over(series: Series, span: Span) -> float:
    return float(series.between(*span).values.mean())


def journey(evidence: Evidence, key: str) -> str:
    """From the metric's early level to its late one, which are the same all over a report."""
    metric = evidence.summary.metrics[key]
    return from_to(metric.early.value, metric.late.value)


def spike_finding(evidence: Evidence, key: str, name: str, spikes: list[Spike]) -> Finding:
    """One finding for all spikes: a note, unless the run did worse after the largest."""
    top = spikes[0]
    harmed, outcome = _aftermath(evidence, key, top)
    subject = f"One {name} spike"
    if len(spikes) > 1:
        subject = f"The largest of {counted(len(spikes), f'{name} spike')}"
    where = f"{number(top.value)} at step {top.step:,}"
    return Finding(
        Severity.WARNING if harmed else Severity.NOTE,
        (key,),
        tuple(spike.steps for spike in spikes[:_MOST_SPANS]),
        f"{subject} ({where}) {outcome}." if outcome else f"{subject} reached {where}.",
        f"That is {number(top.value / top.usual, 2)} times the level around it ({number(top.usual)}).",
        remedies=() if harmed else (_WAIT,),
    )


def _aftermath(evidence: Evidence, spiked: str, spike: Spike) -> tuple[bool, str]:
    key = evidence.training_key
    if key not in evidence.summary.metrics:
        return False, ""
    series, meaning = evidence.finite(key), evidence.vocabulary.meanings[key]
    window = max(end_window(len(series)) // 2, 3)
    before = series.values[series.steps < spike.steps[0]][-window:]
    after = series.values[series.steps > spike.steps[1]][:window]
    if min(len(before), len(after)) < 3:
        return False, ""
    noise = evidence.summary.metrics[key].noise
    shift = contrast(float(np.mean(before)), float(np.mean(after)), (len(before), len(after)), noise)
    loss = -shift.difference * meaning.direction
    if loss <= evidence.least_change(key):
        # A spike in the midst of a slump has little left to harm.
        held = rolling_mean(series.values[series.steps < spike.steps[0]] * meaning.direction, window).max()
        if held - after.mean() * meaning.direction > max(2 * shift.error, evidence.least_change(key)):
            return False, ""
        return False, "passed" if key == spiked else f"did no visible harm to the {uncapital(meaning.title)}"
    harmed = loss > 4 * shift.error
    return harmed, f"was followed by a worse {uncapital(meaning.title)}" if harmed else ""


def is_empty(tokens: float) -> bool:
    return tokens <= _EMPTY


def length_change(before: float, after: float) -> str:
    """A clause, in lower case."""
    if is_empty(after):
        return f"the answers became empty, from {number(before)} tokens"
    if after <= _A_WORD_OR_TWO < before / 10:
        return f"the answers became all but empty, {from_to(before, after)} tokens"
    return f"completions {'grew' if after > before else 'shrank'} {from_to(before, after)} tokens"
