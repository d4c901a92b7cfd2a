"""The figures of a run's page: one per metric, with training and evaluation together."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import cycle

import numpy as np

from runcard.analyse.noise import median
from runcard.analyse.summary import Summary
from runcard.common.palette import DASHES, INK, PALETTE, nth_style
from runcard.common.wording import digits_to_tell, number
from runcard.compare.results import RunResult
from runcard.diagnose.rule import Finding, Severity
from runcard.diagnose.rules import RULES
from runcard.diagnose.versions import may_be_trl, trl_release
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role
from runcard.present.charts.figures import Figure, Line, Span

_FITS_ON_AXIS = 21
_SPEED = re.compile(r"runtime$|_per_second$|preparation_time$")
# As shares of a chart: a span that counts as all of it, the width of a label, and a height that is high.
_WHOLE_CHART, _LABEL_WIDTH, _HIGH = 0.95, 0.25, 0.7
_HELD_OUT_REWARD = "The mean score of the completions in each evaluation."
_SHADES = {Severity.ERROR: "#d6403a", Severity.WARNING: "#e09100", Severity.NOTE: "#7d8896"}


def topics(summary: Summary) -> dict[str, list[Meaning]]:
    grouped = defaultdict(list)
    for meaning in summary.vocabulary.meanings.values():
        grouped[meaning.topic].append(meaning)
    return {topic: sorted(meanings, key=lambda m: m.split) for topic, meanings in grouped.items()}


def is_constant(meanings: list[Meaning], summary: Summary) -> bool:
    """Also true of a metric that was logged once, or never as a number."""
    known = [summary.metrics.get(meaning.key) for meaning in meanings]
    return all(m is None or (m.constant and not summary.non_finite[of.key]) for m, of in zip(known, meanings))


def is_evaluation_speed(meanings: list[Meaning]) -> bool:
    return all(meaning.split and _SPEED.search(meaning.key) for meaning in meanings)


def charted_topics(result: RunResult) -> dict[str, list[Meaning]]:
    """By the id of their chart on the run's page. The headline has one even if it is constant."""
    summary = result.shown
    return {
        f"{result.id}--{position}": meanings
        for position, meanings in enumerate(topics(summary).values())
        if any(meaning.key == summary.headline for meaning in meanings)
        or not (is_constant(meanings, summary) or is_evaluation_speed(meanings))
    }


def metric_figure(result: RunResult, meanings: list[Meaning], figure_id: str) -> Figure:
    lead = next((m for m in meanings if m.key == result.shown.headline), meanings[0])
    first, *others = meanings
    colours = [INK, *(colour for colour in PALETTE if colour != result.style.colour)]
    lines = [Line(result.id, first.key, _label(first, meanings), result.style.colour)]
    for meaning, colour, dash in zip(others, cycle(colours), cycle(DASHES[1:])):
        lines.append(Line(result.id, meaning.key, _label(meaning, meanings), colour, dash))
    # With several evaluation sets and no training curve, the axis bears the name that they share.
    on_axis = replace(lead, key=lead.topic) if first.split and others else first
    return Figure(
        figure_id,
        title=lead.title if others else lead.label,
        y_title=y_title(on_axis),
        lines=tuple(lines),
        spans=finding_spans(result, {meaning.key for meaning in meanings}),
        seams=result.run.seams,
        x_title=result.run.step_name,
        caption=_HELD_OUT_REWARD if first.split and lead.role == Role.REWARD else _help(result, lead),
        subtitle=early_to_late(result.shown, lead.key) if len({m.split for m in meanings}) < 3 else "",
    )


def _help(result: RunResult, meaning: Meaning) -> str:
    """What a spread is taken over depends on the release of TRL. That is told only while it is open."""
    release = trl_release(result.run)
    # This option came with the release that changed the spread.
    if release is None and "multi_objective_aggregation" in result.run.settings:
        release = (0, 27)
    if meaning.role != Role.REWARD_STD or (
        release is None and may_be_trl(result.run, result.shown.vocabulary)
    ):
        return meaning.help
    scope = ""
    if release:
        scope = " over the batch" if release >= (0, 27) else " within a group"
    return f"How much rewards differ{scope}. Near 0 there is nothing to learn from."


def finding_spans(result: RunResult, keys: set[str]) -> tuple[Span, ...]:
    """The shades on a chart of these metrics, each with the row of its label."""
    shaded: list[Span] = []
    label_rows: list[int] = []
    for finding in _findings_on(result, keys):
        title, shade = RULES[finding.id].title, _SHADES[finding.severity]
        spans = [Span(first, last, title, shade, label_row=0) for first, last in finding.steps]
        # Shading a whole chart says nothing, unless the whole run is lost; nor does the same shade twice.
        spans = [
            span for span in spans if finding.severity == Severity.ERROR or not _fills_chart(span, result)
        ]
        spans = [span for span in spans if not any(_covers(earlier, span) for earlier in shaded)]
        if spans:
            label_rows.append(_free_row(label_rows, below=_runs_high(result, keys, finding.steps[0][0])))
            shaded += [replace(span, label_row=label_rows[-1]) for span in spans]
    return tuple(shaded)


def _findings_on(result: RunResult, keys: set[str]) -> list[Finding]:
    """A finding is shaded on its own metrics; a cause also on those of its symptoms, and on the headline."""
    findings = result.account.findings
    here = [finding for finding in findings if keys.intersection(finding.metrics)]
    causes = {finding.cause for finding in here}
    if result.shown.headline in keys:
        causes |= {finding.id for finding in findings if finding.cause is None and finding.metrics}
    return [finding for finding in findings if finding.id in causes] + [f for f in here if f.id not in causes]


def _fills_chart(span: Span, result: RunResult) -> bool:
    return span.last - span.first >= _WHOLE_CHART * (result.run.last_step - result.run.first_step)


def _free_row(taken: list[int], *, below: bool) -> int:
    return min([0, *taken]) - 1 if below else max([-1, *taken]) + 1


def _runs_high(result: RunResult, keys: set[str], step: int) -> bool:
    """Whether the curves keep to the top of the chart after this step, where a label would go."""
    curves = [result.run.series[key].finite() for key in keys if key in result.run.series]
    under_label = [curve.between(step, step + _LABEL_WIDTH * result.run.last_step) for curve in curves]
    if not any(under_label):
        return False
    values = np.concatenate([curve.values for curve in curves])
    level = median(np.concatenate([curve.values for curve in under_label]))
    return bool(level > (1 - _HIGH) * values.min() + _HIGH * values.max())


def _covers(wide: Span, narrow: Span) -> bool:
    return wide.colour == narrow.colour and wide.first <= narrow.first and narrow.last <= wide.last


def composition_figure(result: RunResult) -> Figure | None:
    """The reward, and each function times its weight."""
    total = result.shown.vocabulary.key(Role.REWARD)
    parts = [
        part for part in result.diagnosis.reward_parts if part.weight and part.key in result.shown.metrics
    ]
    if not total or len(parts) < 2:
        return None
    lines = [Line(result.id, total, "total", INK)]
    for position, part in enumerate(parts, 1):
        style, weight = nth_style(position), part.weight or 1
        lines.append(
            Line(result.id, part.key, f"{weight:g} × {part.name}", style.colour, style.dash, factor=weight)
        )
    return Figure(f"{result.id}--parts", "Weighted parts", "reward", tuple(lines))


def _label(meaning: Meaning, together: list[Meaning]) -> str:
    return meaning.key if len(together) == 1 else meaning.split or "training"


def y_title(meaning: Meaning) -> str:
    """The key as the user knows it, less what the chart's title says already."""
    if meaning.function:
        return "reward" if meaning.role == Role.FUNCTION else "standard deviation"
    key = meaning.key
    return key if len(key) <= _FITS_ON_AXIS else key.rpartition("/")[2]


def early_to_late(summary: Summary, key: str | None) -> str:
    if key not in summary.metrics:
        return ""
    metric = summary.metrics[key]
    if metric.constant:
        return number(metric.last)
    digits = min(digits_to_tell(metric.early.value, metric.late.value), 5)
    return f"{number(metric.early.value, digits)} → {number(metric.late.value, digits)}"
