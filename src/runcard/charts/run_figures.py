"""The figures of a run's page: one per metric, with training and evaluation together."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from runcard.analysis.summary import Summary
from runcard.charts.figures import Figure, Line, Span
from runcard.findings.rule import Severity
from runcard.findings.rules import RULES
from runcard.metrics import Meaning
from runcard.metrics.roles import Role
from runcard.palette import DASHES, INK, PALETTE, nth_style
from runcard.results import Entry
from runcard.wording import digits_to_tell, number

_FITS_ON_AXIS = 21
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


def metric_figure(entry: Entry, meanings: list[Meaning], figure_id: str) -> Figure:
    lead = next((m for m in meanings if m.key == entry.shown.headline), meanings[0])
    others = [INK, *(colour for colour in PALETTE if colour != entry.style.colour)]
    lines = [Line(entry.id, meanings[0].key, _label(meanings[0], meanings), entry.style.colour)]
    lines += [
        Line(
            entry.id,
            m.key,
            _label(m, meanings),
            others[position % len(others)],
            DASHES[1 + position % (len(DASHES) - 1)],
        )
        for position, m in enumerate(meanings[1:])
    ]
    return Figure(
        figure_id,
        title=lead.label if len(meanings) == 1 else lead.title,
        y_title=y_title(
            meanings[0] if not meanings[0].split or not meanings[1:] else replace(lead, key=lead.topic)
        ),
        lines=tuple(lines),
        spans=finding_spans(entry, {meaning.key for meaning in meanings}),
        seams=entry.run.seams,
        x_title=entry.run.step_name,
        caption=lead.help,
        subtitle=early_to_late(entry.shown, lead.key) if len({m.split for m in meanings}) < 3 else "",
    )


def finding_spans(entry: Entry, keys: set[str]) -> tuple[Span, ...]:
    """A finding is shaded on its own metrics; a cause also on those of its symptoms, and on the headline."""
    findings = entry.account.findings
    here = [finding for finding in findings if keys.intersection(finding.metrics)]
    causes = [
        finding
        for finding in findings
        if any(symptom.cause == finding.id for symptom in here)
        or (entry.shown.headline in keys and finding.cause is None and finding.metrics)
    ]
    logged_steps = entry.run.last_step - min((int(s.steps[0]) for s in entry.run.series.values()), default=0)
    shaded: list[Span] = []
    for finding in dict.fromkeys([*causes, *here]):
        title, shade = RULES[finding.id].title, _SHADES[finding.severity]
        below = bool(finding.steps) and _runs_high(entry, keys, finding.steps[0][0])
        spans = [Span(*steps, title, shade, below) for steps in finding.steps]
        # Shading a whole chart says nothing, unless the whole run is lost; nor does the same shade twice.
        partial = [
            s for s in spans if finding.severity == Severity.ERROR or s.last - s.first < 0.95 * logged_steps
        ]
        shaded += [s for s in partial if not any(_covers(earlier, s) for earlier in shaded)]
    return tuple(shaded)


def _runs_high(entry: Entry, keys: set[str], step: int) -> bool:
    """Whether the curves keep to the top of the chart after this step, where a label would go."""
    curves = [entry.run.series[key].finite() for key in keys & entry.run.series.keys()]
    values = np.concatenate([[], *(curve.values for curve in curves)])
    near = np.concatenate([[], *(c.between(step, step + entry.run.last_step / 4).values for c in curves)])
    return len(near) > 0 and bool(np.median(near) > 0.3 * values.min() + 0.7 * values.max())


def _covers(wide: Span, narrow: Span) -> bool:
    return wide.colour == narrow.colour and wide.first <= narrow.first and narrow.last <= wide.last


def composition_figure(entry: Entry) -> Figure | None:
    """The reward, and each function times its weight."""
    total = entry.shown.vocabulary.key(Role.REWARD)
    parts = [part for part in entry.diagnosis.reward_parts if part.weight and part.key in entry.shown.metrics]
    if not total or len(parts) < 2:
        return None
    lines = [
        Line(
            entry.id,
            part.key,
            f"{part.weight:g} × {part.name}",
            style.colour,
            style.dash,
            factor=part.weight or 1,
        )
        for part, style in zip(parts, map(nth_style, range(1, len(parts) + 1)))
    ]
    return Figure(
        f"{entry.id}--parts", "Weighted parts", "reward", (Line(entry.id, total, "total", INK), *lines)
    )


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
