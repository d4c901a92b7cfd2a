"""Several runs on one chart. A test holds the Compare page's `overlay.js` to the same lines."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.charts.figures import Figure, Line
from runcard.charts.run_figures import early_to_late, finding_spans, y_title
from runcard.metrics import Meaning
from runcard.results import Entry, Group

HEADLINES = "headlines"
BAND = (
    "A group's line is the mean of its seeds, and its band one standard deviation between them. "
    "The seeds themselves are drawn faintly, and one that stopped far short is left out of both."
)


def overlay(groups: Sequence[Group], metric: Meaning, figure_id: str) -> Figure:
    lines: list[Line] = []
    units = set()
    for group in groups:
        lines += _lines(group, metric)
        units |= {member.run.step_name for member in group.members}
    return Figure(
        figure_id,
        metric.label,
        y_title(metric),
        tuple(lines),
        caption=BAND if any(group.has_seeds for group in groups) else "",
        x_title=units.pop() if len(units) == 1 else "Step",
    )


def _lines(group: Group, metric: Meaning) -> list[Line]:
    """Each seed faintly, and their mean if all of them log the metric."""
    lines = []
    for member in group.members:
        key = member.shown.vocabulary.counterpart(metric)
        if key is None:
            continue
        label = member.run.name if group.has_seeds else group.name
        line = Line(member.id, key, label, member.style.colour, member.style.dash, faint=group.has_seeds)
        if key == member.shown.headline:
            line = replace(line, pack=HEADLINES, key=member.id)
        lines.append(line)
    if group.has_seeds and len(lines) == len(group.members):
        lines.append(Line(group.id, metric.identity, group.label, group.style.colour, group.style.dash))
    return lines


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
