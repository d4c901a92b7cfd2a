"""The rows of the table: a model with its seeds pooled. Other parts call `models_of`."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from runcard.analyse.scores.contrasts import contrast, is_beyond_doubt
from runcard.analyse.scores.intervals import Measure
from runcard.common.palette import BASE_STYLE, free_style
from runcard.compare.naming import Naming
from runcard.compare.results import Group
from runcard.compare.score_results import Cell, Model
from runcard.config.settings import Settings
from runcard.model.evaluation import Column, Evaluation
from runcard.names.identifiers import distinct, matches_any, natural_order, slugs
from runcard.names.name import seed_stem
from runcard.names.training import phase_of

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
    naming: Naming,
) -> tuple[list[Model], dict[str, str]]:
    """The base models first. And for each evaluation's `model`, the name that is shown."""
    row_of = _rows(evaluations, groups, settings, is_one_start=all(map(_has_one_start, columns)))
    positions = {group: at for at, group in enumerate(groups)}
    rows = sorted(
        set(row_of.values()),
        key=lambda r: (not r.is_base, positions[r.group] if r.group else len(groups), natural_order(r.name)),
    )
    named = {row_of[evaluation] for evaluation in evaluations if evaluation.is_named}
    labels = _labels_of_notebooks(row_of, naming)
    names = distinct(
        [labels.get(row) or _shown_name(row, rows, naming, is_named=row in named) for row in rows]
    )
    cells = _cells(columns, row_of)
    models = []
    taken = [group.style for group in groups]
    for row, name, slug in zip(rows, names, slugs(names)):
        group = row.group
        style = BASE_STYLE if row.is_base else group.style if group else free_style(taken)
        if not row.is_base and group is None:
            taken.append(style)
        model = Model(slug, name, row.name, style, cells[row], row.is_base)
        if group:
            model = replace(model, group_id=group.id, lost_seeds=_lost_seeds(group, model))
        models.append(model)
    of_runs = {member.original_name: member.run.name for group in groups for member in group.members}
    of_rows = dict(zip(rows, names))
    shown = {}
    for evaluation in evaluations:
        if evaluation.run:
            shown[evaluation.model] = of_runs[evaluation.run]
        else:
            shown[evaluation.model] = naming.seed(evaluation.model, of_rows[row_of[evaluation]])
    return models, shown


def _labels_of_notebooks(row_of: dict[Evaluation, _Row], naming: Naming) -> dict[_Row, str]:
    """A notebook is called after what it does. The one label of its scores says what the model is."""
    labels = defaultdict(set)
    for evaluation, row in row_of.items():
        # Its trainings are numbered in brackets.
        notebook = f"{row.group.name.partition(' (')[0]}.ipynb" if row.group else ""
        is_notebook = row.group and row.group.members[0].run.source in (notebook, f"{row.group.name}.ipynb")
        if is_notebook and not naming.hides_author and (label := evaluation.score.subject.label):
            labels[row].add(label)
    return {
        row: label
        for row, (label, *others) in labels.items()
        if not others and "/" not in label and not phase_of(label)
    }


def _lost_seeds(group: Group, model: Model) -> int:
    scored = {evaluation.run for evaluation in model.evaluations}
    return sum(member.ended_badly and member.original_name not in scored for member in group.members)


def _shown_name(row: _Row, rows: list[_Row], naming: Naming, *, is_named: bool) -> str:
    if row.group:
        return row.group.name
    if is_named:
        return row.name
    if row.is_base:
        return naming.base_model(row.name)
    trained = [other for other in rows if not other.is_base]
    return naming.model(row.name, trained.index(row) + 1)


def _rows(
    evaluations: Sequence[Evaluation], groups: Sequence[Group], settings: Settings, *, is_one_start: bool
) -> dict[Evaluation, _Row]:
    group_of = {member.original_name: group for group in groups for member in group.members}
    pools = _pools(
        [evaluation for evaluation in evaluations if not evaluation.run and not evaluation.is_base], settings
    )
    rows = {}
    for evaluation in evaluations:
        if evaluation.is_base:
            name = evaluation.model
            if evaluation.step == 0:
                name = "step 0" if is_one_start else f"{name} at step 0"
            rows[evaluation] = _Row(name, is_base=True)
        elif evaluation.run:
            rows[evaluation] = _Row(group_of[evaluation.run].original_name, group=group_of[evaluation.run])
        else:
            rows[evaluation] = _Row(pools.get(evaluation.model, evaluation.model))
    return rows


def _has_one_start(column: Column) -> bool:
    """Whether every run may have evaluated the same model before its first step."""
    starts = [Measure((scored.score,)) for scored in column.bases if scored.step == 0]
    if len(starts) < 2:
        return True
    low, *_, high = sorted(starts, key=lambda start: start.mean)
    return not is_beyond_doubt(contrast(low, high, math.comb(len(starts), 2)).difference, high.mean)


def _pools(untied: list[Evaluation], settings: Settings) -> dict[str, str]:
    """For a model that is one of several seeds, what they are called together."""
    seeds: dict[str, dict[str, object]] = defaultdict(dict)
    benchmarks = defaultdict(set)
    for evaluation in untied:
        benchmarks[evaluation.model].add(evaluation.score.benchmark)
        subject = evaluation.score.subject
        declared = [
            name for name, patterns in settings.groups.items() if matches_any(evaluation.model, patterns)
        ]
        if declared:
            seeds[declared[0]][evaluation.model] = evaluation.model
        elif subject.group and subject.seed is not None:
            seeds[subject.group][evaluation.model] = subject.seed
        elif shared := seed_stem(evaluation.model):
            seeds[shared][evaluation.model] = evaluation.model
    pools = {name: models for name, models in seeds.items() if _are_seeds(models, benchmarks)}
    return {model: name for name, models in pools.items() for model in models}


def _are_seeds(seed_of: dict[str, object], benchmarks: dict[str, set[str]]) -> bool:
    """One seed may go by two names, but two scores of it on one benchmark are of two models."""
    measured = [(seed, benchmark) for model, seed in seed_of.items() for benchmark in benchmarks[model]]
    return len(set(seed_of.values())) > 1 and len(set(measured)) == len(measured)


def _cells(columns: Sequence[Column], row_of: dict[Evaluation, _Row]) -> dict[_Row, dict[Column, Cell]]:
    cells: dict[_Row, dict[Column, Cell]] = defaultdict(dict)
    for column in columns:
        by_row: dict[_Row, dict[str, list[Evaluation]]] = defaultdict(lambda: defaultdict(list))
        for evaluation in sorted(column.evaluations, key=lambda evaluation: natural_order(evaluation.model)):
            by_row[row_of[evaluation]][evaluation.model].append(evaluation)
        for row, by_seed in by_row.items():
            cells[row][column] = _cell(list(by_seed.values()))
    return cells


def _cell(by_seed: list[list[Evaluation]]) -> Cell:
    lasts = [max(of_seed, key=_lateness) for of_seed in by_seed]
    furthest = max(last.step or 0 for last in lasts)
    counted, by_step = [], []
    for of_seed, last in zip(by_seed, lasts):
        if last.step is None or last.step >= _FAR_SHORT * furthest:
            counted.append(last)
            by_step.append({scored.step: scored.score for scored in of_seed if scored.step is not None})
    shared_steps = sorted(set(by_step[0]).intersection(*by_step))
    history = {step: Measure(tuple(scores[step] for scores in by_step)) for step in shared_steps}
    return Cell(tuple(counted), Measure(tuple(last.score for last in counted)), history)


def _lateness(evaluation: Evaluation) -> tuple[bool, int]:
    """With no step it is of the final model, unless it is of the best."""
    if evaluation.step is None:
        return not evaluation.is_picked, -1
    return False, evaluation.step
