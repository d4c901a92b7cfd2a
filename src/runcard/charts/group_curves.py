"""Curves of several runs on one chart, and the packs that they need beyond the runs' own."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.analysis.curves import Curve, extremes
from runcard.analysis.groups import mean_curve
from runcard.charts.figures import Figure, Line
from runcard.charts.pack import pack
from runcard.charts.run_curves import axes_of, counters
from runcard.charts.run_figures import early_to_late, finding_spans, y_title
from runcard.metrics import Meaning
from runcard.model import Series
from runcard.results import Entry, Group, Report

HEADLINES = "headlines"
BAND = (
    "A group's line is the mean of its seeds, and its band one standard deviation between them. "
    "Both stop where the first seed's log ends; the seeds themselves are drawn faintly."
)
_OVERVIEW_POINTS = 20_000


def shared_packs(report: Report) -> dict[str, str]:
    """One per group of seeds, and one of all headlines, so that the overview need not load every run."""
    most = max(_OVERVIEW_POINTS // len(report.entries), 40)
    headlines = {e.id: _thinned(e.curves.headline, most) for e in report.entries if e.curves.headline}
    return {HEADLINES: pack(headlines)} | {
        group.id: _group_pack(group) for group in report.groups if group.has_seeds
    }


def _thinned(curve: Curve, most: int) -> Curve:
    keep = extremes(curve.raw[1], most)
    return replace(curve, raw=(curve.raw[0][keep], curve.raw[1][keep]))


def _group_pack(group: Group) -> str:
    spellings = [
        {m.identity: m.key for m in member.shown.vocabulary.meanings.values()} for member in group.members
    ]
    curves = {
        identity: mean_curve(
            [m.run.series[keys[identity]].finite() for m, keys in zip(group.members, spellings)]
        )
        for identity in spellings[0]
        if all(identity in keys for keys in spellings)
    }
    counted = [counters(member.run, member.shown) for member in group.members]
    means = {
        name: mean_curve([each[name] for each in counted])
        for name in counted[0]
        if all(name in c for c in counted)
    }
    axes = axes_of(
        {name: Series(mean.raw[0].astype(int), mean.raw[1]) for name, mean in means.items() if mean}
    )
    return pack({identity: curve for identity, curve in curves.items() if curve}, axes)


def overlay(groups: Sequence[Group], metric: Meaning, figure_id: str) -> Figure:
    lines = []
    for group in groups:
        seeds = len(group.members) > 1
        for member in group.members:
            if key := member.shown.vocabulary.find(metric.identity):
                place = (HEADLINES, member.id) if key == member.shown.headline else (member.id, key)
                label = member.run.name if seeds else group.name
                lines.append(Line(*place, label, member.style.colour, member.style.dash, faint=seeds))
        if seeds and all(member.shown.vocabulary.find(metric.identity) for member in group.members):
            lines.append(Line(group.id, metric.identity, group.label, group.style.colour, group.style.dash))
    banded = any(group.has_seeds for group in groups)
    units = {member.run.step_name for group in groups for member in group.members}
    return Figure(
        figure_id,
        metric.label,
        y_title(metric),
        tuple(lines),
        caption=BAND if banded else "",
        x_title=units.pop() if len(units) == 1 else "Step",
    )


def headline_figure(entry: Entry, key: str) -> Figure:
    """One run on a scale of its own."""
    line = Line(HEADLINES, entry.id, key, entry.style.colour)
    title, spans = y_title(entry.shown.vocabulary.meanings[key]), finding_spans(entry, {key})
    return Figure(
        f"small-{entry.id}",
        entry.run.name,
        title,
        (line,),
        spans,
        entry.run.seams,
        subtitle=early_to_late(entry.shown, key),
        x_title=entry.run.step_name,
    )
