"""Figures of a ranking: differences from the baseline, and the result against a setting."""

import math
from typing import Any

from runcard.common.wording import from_to, number
from runcard.compare.levels import level_at
from runcard.compare.results import CurveRanking, Experiment, GroupLevel, RunResult, Varied
from runcard.diagnose.verdict import Verdict
from runcard.model.point import Point, Where
from runcard.present.charts.figures import Figure, Plot, forest_height
from runcard.present.charts.run_figures import y_title
from runcard.present.prose.labels import level_text, measure, setting_text
from runcard.present.prose.reasons import why_set_aside

_SPANS_FOR_LOG = 8
# The states of runs that count in no mean, and what the caption says of each.
_SET_ASIDE = {
    "broken": "A cross is a run that went wrong and is not ranked.",
    "short": "A ring is a run that is not ranked, as after an early stop.",
    "failed": "A triangle at the edge is a run that failed.",
}


def forest(ranking: CurveRanking, figure_id: str) -> Figure | None:
    rows = []
    for row in ranking.rows:
        difference = row.against_baseline
        if difference is None or difference.interval is None:
            continue
        low, high = difference.interval
        rows.append(
            {
                "label": row.group.label,
                "x": difference.value,
                "low": low,
                "high": high,
                "colour": row.group.style.colour,
                "text": f"{number(difference.value)}, {from_to(low, high)}",
            }
        )
    if not rows:
        return None
    slots = {"@xTitle": f"Difference in {measure(ranking)}".replace("`", "")}
    return Figure(
        figure_id,
        f"Against {ranking.baseline.group.name}",
        y_title="",
        lines=(),
        caption="95% intervals. One that crosses zero leaves the sign of the difference open.",
        plot=Plot("forest", slots, {"points": rows, "zero": [{"x": 0}]}, forest_height(len(rows))),
    )


def against_setting(experiment: Experiment, ranking: CurveRanking, setting: Varied, figure_id: str) -> Figure:
    values = list(setting.by_group.values())
    numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    if len(numbers) < len(values):
        kind = "dots-named"
    else:
        kind = "dots-log" if min(numbers) > 0 and max(numbers) >= _SPANS_FOR_LOG * min(numbers) else "dots"
    points, means = [], []
    for row in ranking.rows:
        group = row.group
        if group.id not in setting.by_group:
            continue
        x = setting_text(setting.by_group[group.id]) if kind == "dots-named" else setting.by_group[group.id]
        if row.mean is not None:
            others = [
                s.by_group.get(group.id) for s in experiment.differences.independent if s is not setting
            ]
            means.append({"x": x, "y": row.mean, "others": repr(others)})
        for member in group.members:
            if mark := _mark(member, row, ranking):
                points.append({"label": member.run.name, "x": x, "colour": member.style.colour, **mark})
    slots = {"@xTitle": setting.label, "@yTitle": y_title(ranking.metric)}
    states = {point["state"] for point in points}
    caption = " ".join(meaning for state, meaning in _SET_ASIDE.items() if state in states)
    plot = Plot(kind, slots, {"points": points, "means": means})
    return Figure(figure_id, f"{ranking.metric.label} by {setting.name}", "", (), caption=caption, plot=plot)


def _mark(result: RunResult, row: GroupLevel, ranking: CurveRanking) -> dict[str, Any] | None:
    """Runs that are set aside are drawn too, or the value at which they went wrong would look safe."""
    if level := row.levels.get(result):
        return {"state": "counted", "y": level.value, "text": level_text(level.value, ranking)}
    reason = why_set_aside(result, ranking)
    # What a run reached before it failed may well be the best of all, so it goes to the worse edge.
    if result.diagnosis.verdict == Verdict.FAILED:
        return {"state": "failed", "atTop": ranking.metric.direction < 0, "text": reason, "reason": reason}
    key = result.summary.vocabulary.counterpart(ranking.metric)
    point = ranking.point if ranking.point.where == Where.BEST else Point()
    level = level_at(result, key, point) if key else None
    if level is None or not math.isfinite(level.value):
        return None
    return {
        "state": "broken" if result.ended_badly else "short",
        "y": level.value,
        "text": f"{level_text(level.value, ranking)}, {reason}",
        "reason": reason,
    }
