"""Which models stand in one table, and each one's gap to its base model. Other parts call `score_tables`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.analyse.scores.contrasts import contrast
from runcard.compare.results import Report
from runcard.compare.score_results import Gap, Model, ScoreTable
from runcard.compare.scores.ranking import rank_by_scores
from runcard.link.scores.columns import headline_columns
from runcard.model.evaluation import Column, Evaluation
from runcard.names.identifiers import slugs

FURTHER = "Further metrics"


def score_tables(
    models: Sequence[Model], columns: Sequence[Column], report: Report, sources: Mapping[str, str]
) -> list[ScoreTable]:
    by_file = _tables_by_file(models)
    apart = {model for in_file in by_file.values() for model in in_file}
    by_name = {sources[file]: in_file for file, in_file in by_file.items()}
    rest = [model for model in models if model not in apart]
    if by_experiment := _tables_by_experiment(rest, report):
        by_name = by_experiment | by_name
        rest = _left_over(rest, by_experiment, report)
    if rest:
        by_name["Other scores" if by_name else ""] = rest
    if len(by_name) == 1:
        return [_with_folded("benchmarks", "", models, columns, report)]
    return [
        _with_folded(f"benchmarks-{number}" if number > 1 else "benchmarks", name, rows, columns, report)
        for number, (name, rows) in enumerate(by_name.items(), 1)
    ]


def _tables_by_experiment(models: Sequence[Model], report: Report) -> dict[str, list[Model]]:
    """Where several experiments have scores, none widens the intervals of another."""
    tables = {}
    for experiment in report.experiments:
        groups = {group.id for group in experiment.groups}
        trained = [model for model in models if model.group_id in groups]
        if len(trained) > 1:
            tables[experiment.name] = _with_bases(trained, models, report)
    return tables if len(tables) > 1 else {}


def _left_over(models: Sequence[Model], tables: Mapping[str, list[Model]], report: Report) -> list[Model]:
    placed = {model for rows in tables.values() for model in rows}
    return _with_bases([model for model in models if model not in placed], models, report)


def _with_bases(chosen: Sequence[Model], models: Sequence[Model], report: Report) -> list[Model]:
    base_models = [model for model in models if model.is_base]
    wanted = set(chosen)
    for model in chosen:
        wanted.update(_bases(model, base_models, report.benchmarks.bases).values())
    return [model for model in models if model in wanted]


def _tables_by_file(models: Sequence[Model]) -> dict[str, list[Model]]:
    """A file with a base model and other models that occur nowhere else is a table of its own."""
    by_file = defaultdict(list)
    shared = set()
    for model in models:
        files = {evaluation.score.source for evaluation in model.evaluations}
        for file in sorted(files):
            by_file[file].append(model)
        if len(files) > 1 or model.group_id:
            shared |= files
    tables = {
        file: in_file
        for file, in_file in by_file.items()
        if file not in shared and len({model.is_base for model in in_file}) == 2
    }
    rest = [model for model in models if not any(model in rows for rows in tables.values())]
    # The others may have no base model but this one.
    return tables if not rest or any(model.is_base for model in rest) else {}


def _with_folded(
    table_id: str, name: str, models: Sequence[Model], columns: Sequence[Column], report: Report
) -> ScoreTable:
    filled = [column for column in columns if any(column in model.cells for model in models)]
    main = headline_columns(filled) or filled
    by_heading = defaultdict(list)
    for column in (column for column in filled if column not in main):
        if column.is_main:
            by_heading[column.example.part_of].append(column)
        elif not column.example.part_of:
            by_heading[FURTHER].append(column)
    folded = [
        replace(_table(models, under, report), id=f"{table_id}-{slug}", name=heading)
        for (heading, under), slug in zip(by_heading.items(), slugs(list(by_heading)))
    ]
    table = _table(models, main, report)
    ranking = rank_by_scores(table.trained, table.columns, report.benchmarks.bases)
    return replace(table, id=table_id, name=name, folded=tuple(folded), comparison=ranking)


def _table(models: Sequence[Model], columns: Sequence[Column], report: Report) -> ScoreTable:
    scored = [model for model in models if any(column in model.cells for column in columns)]
    stand_in = _stand_in(scored, report)
    base_models = [model for model in scored if model.is_base]
    bases = {model: _bases(model, base_models, report.benchmarks.bases) for model in scored}
    baselines = {}
    for column in columns:
        for model in (model for model in scored if column in model.cells and not model.is_base):
            baseline = bases[model].get(column) or stand_in
            if baseline and baseline is not model and column in baseline.cells:
                baselines[model, column] = baseline
    gaps = {}
    for (model, column), baseline in baselines.items():
        measures = baseline.cells[column].measure, model.cells[column].measure
        gaps[model, column] = Gap(column, baseline, model, contrast(*measures, tests=len(baselines)))
    scored.sort(key=lambda model: model is not stand_in)
    return ScoreTable("", "", tuple(scored), tuple(columns), gaps, len(gaps))


def _bases(
    model: Model, base_models: list[Model], bases: Mapping[Evaluation, Evaluation]
) -> dict[Column, Model]:
    """The row in which the base of each of its scores stands."""
    rows = {}
    for column, cell in model.cells.items():
        base = bases.get(cell.evaluations[0])
        for row in base_models:
            if base and column in row.cells and base.model in row.cells[column].seeds:
                rows[column] = row
    return rows


def _stand_in(models: list[Model], report: Report) -> Model | None:
    """With no base model: the baseline; or of two, the one that their curves are measured from."""
    if any(model.is_base for model in models):
        return None
    by_group = {model.group_id: model for model in models}
    references = [experiment.rankings[0].baseline.group for experiment in report.experiments]
    # A baseline that the curves pass over, since its run failed, is passed over here too.
    passed_over = {group for experiment in report.experiments for group in experiment.groups} - set(
        references
    )
    for group in report.options.baselines:
        if group.id in by_group and group not in passed_over:
            return by_group[group.id]
    for model in models:
        if model.original_name == report.options.baseline_model:
            return model
    if len(models) != 2:
        return None
    return next((by_group[group.id] for group in references if group.id in by_group), models[0])
