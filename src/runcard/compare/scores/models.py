"""The rows of the table: a model with its seeds pooled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from runcard.analyse.scores.intervals import Measure
from runcard.common.palette import BASE_STYLE, nth_style
from runcard.compare.results import Group
from runcard.compare.scores.results import Cell, Model
from runcard.config.settings import Settings
from runcard.model.evaluation import Column, Evaluation
from runcard.names.identifiers import distinct, matches_any, natural_order, slugs
from runcard.names.name import seed_stem

# A seed that was last evaluated before this share of the others' steps is not pooled with them.
_FAR_SHORT = 0.75


@dataclass(frozen=True)
class _Row:
    name: str
    is_base: bool = False
    group: Group | None = None


def models_of(
    evaluations: Sequence[Evaluation],
    columns: Sequence[Column],
    groups: Sequence[Group],
    settings: Settings,
    *,
    anonymous: bool,
) -> tuple[list[Model], dict[str, str]]:
    """The base models first. And for each evaluation's `model`, the name that is shown."""
    row_of = _rows(evaluations, groups, settings)
    positions = {group: at for at, group in enumerate(groups)}
    rows = sorted(
        set(row_of.values()),
        key=lambda r: (not r.is_base, positions[r.group] if r.group else len(groups), natural_order(r.name)),
    )
    chosen = {row_of[each] for each in evaluations if each.is_named}
    chosen |= {row for row in rows if row.name in settings.groups and not anonymous}
    names = distinct([_shown_name(row, rows, hide=anonymous and row not in chosen) for row in rows])
    cells = _cells(columns, row_of)
    models = []
    styles = (nth_style(at) for at in range(len(groups), len(groups) + len(rows)))
    for row, name, slug in zip(rows, names, slugs(names)):
        group = row.group
        style = BASE_STYLE if row.is_base else group.style if group else next(styles)
        models.append(Model(slug, name, row.name, style, cells[row], row.is_base, group.id if group else ""))
    of_runs = {member.original_name: member.run.name for group in groups for member in group.members}
    of_rows = dict(zip(rows, names))
    shown = {
        each.model: of_runs[each.run] if each.run else of_rows[row_of[each]] if anonymous else each.model
        for each in evaluations
    }
    return models, shown


def _shown_name(row: _Row, rows: list[_Row], *, hide: bool) -> str:
    if row.group:
        return row.group.name
    if not hide:
        return row.name
    return "Base model" if row.is_base else f"Model {[r for r in rows if not r.is_base].index(row) + 1}"


def _rows(
    evaluations: Sequence[Evaluation], groups: Sequence[Group], settings: Settings
) -> dict[Evaluation, _Row]:
    group_of = {member.original_name: group for group in groups for member in group.members}
    pools = _pools([each for each in evaluations if not each.run and not each.is_base], settings)
    rows = {}
    for each in evaluations:
        if each.is_base:
            # Every run may have evaluated the same model before its first step.
            rows[each] = _Row("step 0" if each.step == 0 else each.model, is_base=True)
        elif each.run:
            rows[each] = _Row(group_of[each.run].original_name, group=group_of[each.run])
        else:
            rows[each] = _Row(pools.get(each.model, each.model))
    return rows


def _pools(untied: list[Evaluation], settings: Settings) -> dict[str, str]:
    """For a model that is one of several seeds, what they are called together."""
    seeds: dict[str, dict[str, object]] = defaultdict(dict)
    benchmarks = defaultdict(set)
    for each in untied:
        benchmarks[each.model].add(each.score.benchmark)
        subject = each.score.subject
        declared = [name for name, patterns in settings.groups.items() if matches_any(each.model, patterns)]
        if declared:
            seeds[declared[0]][each.model] = each.model
        elif subject.group and subject.seed is not None:
            seeds[subject.group][each.model] = subject.seed
        elif shared := seed_stem(each.model):
            seeds[shared][each.model] = each.model
    pools = {name: own for name, own in seeds.items() if _are_seeds(own, benchmarks)}
    return {model: name for name, own in pools.items() for model in own}


def _are_seeds(seed_of: dict[str, object], benchmarks: dict[str, set[str]]) -> bool:
    """One seed may go by two names, but two scores of it on one benchmark are of two models."""
    measured = [(seed, benchmark) for model, seed in seed_of.items() for benchmark in benchmarks[model]]
    return len(set(seed_of.values())) > 1 and len(set(measured)) == len(measured)


def _cells(columns: Sequence[Column], row_of: dict[Evaluation, _Row]) -> dict[_Row, dict[Column, Cell]]:
    cells: dict[_Row, dict[Column, Cell]] = defaultdict(dict)
    for column in columns:
        by_row: dict[_Row, dict[str, list[Evaluation]]] = defaultdict(lambda: defaultdict(list))
        for each in sorted(column.evaluations, key=lambda each: natural_order(each.model)):
            by_row[row_of[each]][each.model].append(each)
        for row, by_seed in by_row.items():
            cells[row][column] = _cell(list(by_seed.values()))
    return cells


def _cell(by_seed: list[list[Evaluation]]) -> Cell:
    lasts = [max(own, key=_lateness) for own in by_seed]
    furthest = max(each.step or 0 for each in lasts)
    counted = [each for each in lasts if each.step is None or each.step >= _FAR_SHORT * furthest]
    by_step = [
        {each.step: each.score for each in own if each.step is not None}
        for own, last in zip(by_seed, lasts)
        if last in counted
    ]
    shared_steps = sorted(set(by_step[0]).intersection(*by_step))
    history = {step: Measure(tuple(own[step] for own in by_step)) for step in shared_steps}
    return Cell(tuple(counted), Measure(tuple(each.score for each in counted)), history)


def _lateness(evaluation: Evaluation) -> tuple[bool, int]:
    """With no step it is of the final model, unless it is of the best."""
    if evaluation.step is None:
        return not evaluation.is_picked, -1
    return False, evaluation.step
