"""Figures of a ranking: differences from the baseline, and the result against a setting."""

from runcard.charts.figures import Figure, Plot, forest_height
from runcard.charts.run_figures import y_title
from runcard.comparison.labels import level_text, measure, setting_text
from runcard.results import Experiment, Ranking, Varied
from runcard.wording import from_to, number

_SPANS_FOR_LOG = 8


def forest(ranking: Ranking, figure_id: str) -> Figure | None:
    rows = []
    for standing in ranking.standings:
        difference = standing.against_baseline
        if difference is None or difference.interval is None:
            continue
        low, high = difference.interval
        rows.append(
            {
                "label": standing.group.label,
                "x": difference.value,
                "low": low,
                "high": high,
                "colour": standing.group.style.colour,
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


def against_setting(experiment: Experiment, ranking: Ranking, setting: Varied, figure_id: str) -> Figure:
    values = list(setting.by_group.values())
    numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    if len(numbers) < len(values):
        kind = "dots-named"
    else:
        kind = "dots-log" if min(numbers) > 0 and max(numbers) >= _SPANS_FOR_LOG * min(numbers) else "dots"
    points, means = [], []
    for standing in ranking.standings:
        group = standing.group
        if group.id not in setting.by_group or standing.mean is None:
            continue
        x = setting_text(setting.by_group[group.id]) if kind == "dots-named" else setting.by_group[group.id]
        others = repr(
            [
                other.by_group.get(group.id)
                for other in experiment.differences.independent
                if other is not setting
            ]
        )
        means.append({"x": x, "y": standing.mean, "others": others})
        points += [
            {
                "label": member.run.name,
                "x": x,
                "y": level.value,
                "colour": member.style.colour,
                "text": level_text(level.value, ranking),
            }
            for member, level in standing.levels.items()
        ]
    slots = {"@xTitle": setting.label, "@yTitle": y_title(ranking.metric)}
    plot = Plot(kind, slots, {"points": points, "means": means})
    return Figure(figure_id, f"{ranking.metric.label} by {setting.name}", "", (), plot=plot)
