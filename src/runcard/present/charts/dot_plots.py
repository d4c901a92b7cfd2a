"""A few values with their intervals on one axis. They are set as HTML, so names wrap, and are links."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from runcard.analyse.scores.texts import score_text
from runcard.common.wording import capital, number
from runcard.compare.results import Experiment, Group, Report, RunResult
from runcard.compare.score_results import Model, ScoreTable
from runcard.compare.scores.provenance import of_one_account
from runcard.model.evaluation import Column
from runcard.model.point import Where
from runcard.present.prose.labels import Names, level_text, metric_name, short_model_names
from runcard.present.prose.short_names import short_names

_MOST_TICKS = 5
# An axis of untested scores reaches down to this share of each.
_LEAST_SPAN = 0.9


@dataclass(frozen=True)
class Dot:
    # With code spans.
    label: str
    colour: str
    text: str
    # None for a row that is not ranked.
    value: float | None
    interval: tuple[float, float] | None = None
    seeds: tuple[float, ...] = ()
    group: Group | None = None
    remark: str = ""
    # What it is measured against. A dashed line stands there.
    reference: float | None = None


@dataclass(frozen=True)
class DotPlot:
    title: str
    subtitle: str
    dots: tuple[Dot, ...]
    # How many rows it has no room for.
    left_out: int
    unit: str = ""
    # Further values that its axis takes in, so that a small gap does not fill it.
    context: tuple[float, ...] = ()

    @cached_property
    def ticks(self) -> list[float]:
        """Round numbers. The first and the last are the ends of the axis."""
        values = list(self.context)
        for dot in self.dots:
            if dot.value is not None:
                values += [dot.value, *(dot.interval or ()), *dot.seeds]
            if dot.reference is not None:
                values.append(dot.reference)
        values = list(filter(math.isfinite, values)) or [0]
        low, high = min(values), max(values)
        span = high - low
        if not 1e-12 * abs(high) < span < 1e300:
            return [low, high]
        power = 10.0 ** math.floor(math.log10(span / _MOST_TICKS))
        for step in (power, 2 * power, 5 * power, 10 * power, 20 * power):
            first, last = math.floor(low / step), math.ceil(high / step)
            if last - first <= _MOST_TICKS:
                break
        return [count * step for count in range(first, last + 1)]

    def place(self, value: float) -> str:
        """As a CSS length along the axis."""
        first, *_, last = self.ticks
        share = (value / 2 - first / 2) / (last / 2 - first / 2) if last > first else 0.5
        return f"{100 * min(max(share, 0), 1):.1f}%"

    def tick_text(self, tick: float) -> str:
        return (f"{tick:.6g}" if 1e-3 <= abs(tick) < 1e4 else number(tick)) + self.unit


def score_dots(
    table: ScoreTable, column: Column, report: Report, most_rows: int, named: Collection[Model] = ()
) -> DotPlot:
    """Each base model above those that are measured against it. The `named` are the last to be left out."""
    models = [model for model in table.models if column in model.cells]
    like, count = models[0].cells[column].measure, len(models)
    if not column.bases:
        kept = {*of_one_account(models, column), *named}
        models = [model for model in models if model in kept]
    if table.ranking:
        models.sort(key=lambda model: -like.direction * model.cells[column].measure.mean)
    starts = {gap.other: gap.baseline for gap in table.gaps.values() if gap.column is column}
    starts |= {start: start for start in starts.values() if start not in starts}

    factor = 100 if like.is_share else 1
    labels, groups = _labels(models, table, report), {group.id: group for group in report.groups}
    shown = _shown_models(models, starts, named, most_rows)
    steps = {model.cells[column].step for model in shown if not model.is_base} - {None}
    dots = []
    for model in shown:
        measure = model.cells[column].measure
        dots.append(
            Dot(
                labels[model],
                model.style.colour,
                score_text(measure),
                measure.mean * factor,
                measure.interval and (measure.interval[0] * factor, measure.interval[1] * factor),
                group=groups.get(model.group_id),
                remark=_remark(model, column, steps),
                reference=starts[model].cells[column].measure.mean * factor if model in starts else None,
            )
        )
    unit = "%" if like.is_share else ""
    # The subtitle gives the count.
    title = column.label.removesuffix(f" ({column.n or 0:,} items)")
    return DotPlot(title, _about(column), tuple(dots), count - len(dots), unit, _room_around(dots))


def _remark(model: Model, column: Column, steps: Collection[int | None]) -> str:
    if model.is_base:
        return "base model"
    step = model.cells[column].step
    return f"step {step:,}" if step and len(steps) > 1 else ""


def _room_around(dots: Sequence[Dot]) -> tuple[float, ...]:
    """With no interval to give it scale, any gap would fill the axis."""
    if any(dot.interval for dot in dots):
        return ()
    return tuple(dot.value * _LEAST_SPAN for dot in dots if dot.value is not None)


def _labels(models: list[Model], table: ScoreTable, report: Report) -> dict[Model, str]:
    """As the lead calls them, if that tells them apart."""
    short, shorten = short_names(report.groups, report.benchmarks.models), short_model_names(table)
    as_told = {model: short.get(model.name, model.name) for model in models}
    if len(set(as_told.values())) < len(models):
        return {model: shorten(model.name) for model in models}
    return {model: min(as_told[model], shorten(model.name), key=len) for model in models}


def _shown_models(
    models: list[Model], starts: Mapping[Model, Model], named: Collection[Model], most: int
) -> list[Model]:
    """`starts` gives what each is measured against. If not all fit, the named and their kin are kept."""
    wanted = [model for model in models if model in named] or [m for m in models if not m.is_base][:1]
    origins = list(dict.fromkeys(starts[model] for model in wanted if model in starts))
    # One more takes no more room than to say that it is left out.
    if len(models) > most + 1:
        kin = [model for model in models if not origins or starts.get(model) in origins]
        kept = list(dict.fromkeys([*origins[:1], *wanted, *origins, *kin]))[:most]
        models = [model for model in models if model in kept]
    heads = list(dict.fromkeys([*origins, *(model for model in models if model.is_base), *starts.values()]))

    def place(model: Model) -> tuple[int, bool]:
        head = starts.get(model, model)
        return heads.index(head) if head in heads else len(heads), model is not head or head not in heads

    return sorted(models, key=place)


def _about(column: Column) -> str:
    metric = column.example.metric
    facts = [] if metric in column.label else [metric]
    scores = [evaluation.score for evaluation in column.evaluations]
    if column.n and all(score.n for score in scores):
        is_inferred = any(score.n_is_inferred for score in scores)
        facts.append(f"{column.n:,} items" + (" (inferred)" if is_inferred else ""))
    if column.example.lower_is_better:
        facts.append("lower is better")
    return ", ".join(facts)


def ranking_dots(experiment: Experiment, most_rows: int) -> DotPlot:
    """The first rows of its main ranking."""
    ranking, names = experiment.rankings[0], Names(experiment)
    dots = [
        Dot(
            names.first(row.subject),
            row.group.style.colour,
            level_text(row.mean, ranking),
            row.mean,
            seeds=tuple(row.values) if row.seeds > 1 else (),
            group=row.group,
            remark=_left_aside(
                row.group, [member for member in row.group.members if member not in row.levels]
            ),
        )
        for row in ranking.rows[:most_rows]
    ]
    title = capital(metric_name(ranking)) if ranking.metric.role else metric_name(ranking)
    facts = ["lower is better"] if ranking.metric.direction < 0 else []
    when = {Where.END: "at the end", Where.BEST: "at its best"}.get(ranking.point.where)
    subtitle = ", ".join([when or f"at {ranking.point.words}", *facts])
    return DotPlot(title.replace("`", ""), subtitle, tuple(dots), len(ranking.rows) - len(dots))


def _left_aside(group: Group, uncounted: Sequence[RunResult]) -> str:
    if not uncounted:
        return ""
    if len(uncounted) < len(group.members):
        return f"{len(group.members) - len(uncounted)} of {len(group.members)} seeds"
    fates = {finding.fate for result in uncounted for finding in result.account.findings if finding.fate}
    if all(result.has_failed for result in uncounted):
        return "failed"
    return fates.pop() if len(fates) == 1 else "not ranked"
