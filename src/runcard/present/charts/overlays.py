"""Several runs on one chart. A test holds the Compare page's `overlay.js` to the same lines."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.common.palette import Dash, Style, nth_dash
from runcard.compare.results import Group, RunResult
from runcard.names.metrics import Meaning
from runcard.present.charts.figures import Figure, Line
from runcard.present.charts.run_figures import early_to_late, finding_spans, y_title

HEADLINES = "headlines"
FAINT_SEEDS = "The seeds themselves are drawn faintly. "
BAND = (
    "A group's line is the mean of its seeds, and its band one standard deviation between them. "
    f"{FAINT_SEEDS}One that failed or stopped short of the others is left out "
    "of both, and has a line of its own."
)


def overlay(groups: Sequence[Group], metric: Meaning, figure_id: str) -> Figure:
    lines: list[Line] = []
    units = set()
    dashes = _distinct_dashes(groups)
    for group in groups:
        lines += _lines(group, metric, dashes)
        units |= {member.run.step_name for member in group.members}
    return Figure(
        figure_id,
        metric.label,
        y_title(metric),
        tuple(lines),
        caption=BAND if any(group.has_mean for group in groups) else "",
        x_title=units.pop() if len(units) == 1 else "Step",
    )


def _distinct_dashes(groups: Sequence[Group]) -> dict[str, Dash]:
    """By id. Each keeps its colour, and its dash unless a line that matters more has both."""
    means = [group for group in groups if group.has_mean]
    lone = [group.members[0] for group in groups if not group.has_seeds]
    seeds = [member for group in groups if group.has_seeds for member in group.members]
    behind_mean = [member for group in means for member in group.averaged]
    apart = [seed for seed in seeds if seed not in behind_mean]
    claimants: list[Group | RunResult] = [*means, *lone, *apart, *behind_mean]
    taken: set[Style] = set()
    dashes = {}
    for claimant in claimants:
        style, position = claimant.style, 0
        while style in taken:
            style = replace(style, dash=nth_dash(position))
            position += 1
        taken.add(style)
        dashes[claimant.id] = style.dash
    return dashes


def _lines(group: Group, metric: Meaning, dashes: dict[str, Dash]) -> list[Line]:
    """A seed is faint only behind a mean that stands for it."""
    keys = {member: member.shown.vocabulary.counterpart(metric) for member in group.members}
    averaged = group.averaged
    has_mean = group.has_mean and all(keys[member] is not None for member in averaged)
    lines = []
    for member, key in keys.items():
        if key is None:
            continue
        label = member.run.name if group.has_seeds else group.name
        faint = has_mean and member in averaged
        line = Line(member.id, key, label, member.style.colour, dashes[member.id], faint=faint)
        line = replace(line, set_aside=has_mean and not faint)
        if key == member.shown.headline:
            line = replace(line, pack=HEADLINES, key=member.id)
        lines.append(line)
    if has_mean:
        lines.append(Line(group.id, metric.identity, group.label, group.style.colour, dashes[group.id]))
    return lines


def headline_figure(result: RunResult, key: str) -> Figure:
    """One run on a scale of its own."""
    line = Line(HEADLINES, result.id, key, result.style.colour)
    title, spans = y_title(result.shown.vocabulary.meanings[key]), finding_spans(result, {key})
    return Figure(
        f"small-{result.id}",
        result.run.name,
        title,
        (line,),
        spans,
        result.run.seams,
        subtitle=early_to_late(result.shown, key),
        x_title=result.run.step_name,
    )
