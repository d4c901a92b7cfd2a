"""From scores to evaluations: whose each is, at which step, and which of them count."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.config.settings import ScoreModel, ScoreSettings
from runcard.link.scores import names
from runcard.link.scores.base import with_base_marked
from runcard.link.scores.declared import Said, entries_for, names_of, require_models, said_of
from runcard.link.scores.namesakes import told_apart
from runcard.link.scores.owner_clues import COPY
from runcard.link.scores.owners import owners_of
from runcard.link.scores.repeats import repeated_rows
from runcard.link.scores.rows import Row, rows_of
from runcard.link.scores.runs import RunIndex
from runcard.model.decision import Decision
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.model.score import Score
from runcard.names.identifiers import matches_any
from runcard.names.metrics.scores import metric_spelled, spelled
from runcard.names.models import is_published
from runcard.names.name import parse


def evaluations_of(scores: Sequence[Score], runs: Sequence[Run], settings: ScoreSettings) -> list[Evaluation]:
    """In the order of `scores`."""
    rows, index = rows_of(scores), RunIndex(runs)
    found = _tied(rows, index, {row: said_of(row.source, (), settings) for row in rows})
    tied = found
    called = _names_of_rows(rows, found) if settings.models else {}
    row_of = {score: row for row in rows for score in row.scores}
    if settings.models:
        # The author calls a model by the name that it would have without these lines.
        said = {row: said_of(row.source, called[row], settings) for row in rows}
        tied = _tied(rows, index, said)
        require_models(settings.models, set().union(*called.values(), *map(names_of, tied.values())))
    kept = [tied[score] for score in scores if not _is_ignored(tied[score], settings.ignored)]
    entries = {
        scored: entries_for({*names_of(scored), *called[row_of[scored.score]]}, settings.models)
        for scored in (kept if settings.models else ())
    }
    kept = [_with_said_base(scored, entries.get(scored, ())) for scored in kept]
    return _with_spares_marked(_with_published_apart(with_base_marked(kept, row_of, runs, settings.base)))


def _names_of_rows(rows: Sequence[Row], found: Mapping[Score, Evaluation]) -> dict[Row, list[str]]:
    """Other lines may join a model to another or tie it to a run. The name in its file still means it."""
    in_use = {scored.model for scored in found.values()}
    return {
        row: [*names_of(found[row.scores[0]]), *([] if row.name in in_use else [row.name])] for row in rows
    }


def _with_published_apart(evaluations: list[Evaluation]) -> list[Evaluation]:
    """Beside a base model and models of the project's own, a further published model is an outsider."""
    others = [scored for scored in evaluations if not scored.is_base and not scored.is_outsider]
    published = {
        scored
        for scored in others
        if not (scored.run or scored.score.subject.parent or scored.said_base) and scored.step is None
        if is_published(scored.model)
    }
    if len(published) == len(others) or not any(scored.is_base for scored in evaluations):
        return evaluations
    return [replace(scored, is_outsider=True) if scored in published else scored for scored in evaluations]


def _tied(rows: Sequence[Row], index: RunIndex, said: Mapping[Row, Said]) -> dict[Score, Evaluation]:
    declared = {row: run for row in rows if (run := said[row].run) is not None}
    repeats = repeated_rows(rows)
    owners = owners_of(rows, index, declared, repeats)
    evaluations = []
    for row in rows:
        example = _evaluation(row, owners.get(row), said[row])
        evaluations += [replace(example, score=score) for score in row.scores]
    evaluations = _with_repeats_joined(told_apart(evaluations, index), repeats)
    return {scored.score: scored for scored in names.with_numbers_as_steps(evaluations)}


def _with_repeats_joined(
    evaluations: list[Evaluation], repeats: Sequence[tuple[Row, Row]]
) -> list[Evaluation]:
    """A model with no run takes the name under which its scores are repeated."""
    of_score = {scored.score: scored for scored in evaluations}
    renamed: dict[str, str] = {}
    for pair in repeats:
        # A name with no folder in it reads better.
        named, other = sorted((of_score[row.scores[0]] for row in pair), key=lambda one: "/" in one.model)
        is_free = not (named.run or other.run or other.is_named or other.model in renamed.values())
        if is_free and named.model not in renamed and named.model != other.model:
            renamed.setdefault(other.model, named.model)
    return [replace(one, model=renamed[one.model]) if one.model in renamed else one for one in evaluations]


def _with_said_base(evaluation: Evaluation, entries: Sequence[ScoreModel]) -> Evaluation:
    for entry in entries:
        if entry.is_base is not None:
            evaluation = replace(evaluation, said_is_base=entry.is_base)
        if entry.base is not None:
            evaluation = replace(evaluation, said_base=entry.base, is_outsider=False)
        if entry.trained_from is not None:
            evaluation = replace(evaluation, said_trained_from=entry.trained_from)
    return evaluation


def _evaluation(row: Row, owner: Decision | None, said: Said) -> Evaluation:
    run = owner.answer if owner else None
    return Evaluation(
        row.scores[0],
        model=run or said.name or row.name,
        run=run or None,
        step=row.step if said.step is None else said.step,
        owner=owner,
        is_named=bool(said.name) and not run,
        is_picked=row.is_picked,
        row=row.title,
        is_outsider=not run and row.step is None and names.is_of_an_outsider(row.name, row.subject),
    )


def _is_ignored(evaluation: Evaluation, patterns: Sequence[str]) -> bool:
    return any(matches_any(name, patterns) for name in names_to_ignore(evaluation))


def names_to_ignore(evaluation: Evaluation) -> set[str]:
    """Other files that are ignored are never read, but the log of an evaluation job is."""
    score = evaluation.score
    return {evaluation.model, score.benchmark, score.part_of, score.source} - {""}


def _with_spares_marked(evaluations: list[Evaluation]) -> list[Evaluation]:
    """Of several scores of the very same thing the latest counts, or else the one that says the most."""
    by_subject = defaultdict(list)
    of_models = {(one.score.benchmark, one.score.metric) for one in evaluations if not _is_of_no_model(one)}
    for evaluation in evaluations:
        score = evaluation.score
        if _is_of_no_model(evaluation) and (score.benchmark, score.metric) in of_models:
            continue
        is_best = evaluation.is_picked and evaluation.step is None
        by_subject[evaluation.model, evaluation.step, is_best, score.benchmark, score.metric].append(
            evaluation
        )
    counted: set[Evaluation] = set()
    for repeats in by_subject.values():
        kept: list[Evaluation] = []
        for evaluation in sorted(_latest_first(repeats), key=_weight, reverse=True):
            if not any(evaluation.score.is_like(other.score) for other in kept):
                kept.append(evaluation)
        counted.update(kept)
    return [
        evaluation if evaluation in counted else replace(evaluation, is_spare=True)
        for evaluation in evaluations
    ]


def _is_of_no_model(evaluation: Evaluation) -> bool:
    """All that names it is a file such as `pass_at_k.json`, so it may be any of the others again."""
    is_claimed = evaluation.run or evaluation.is_named or evaluation.is_base or evaluation.step is not None
    is_called_so = metric_spelled(spelled(evaluation.model)) is not None
    return is_called_so and not (is_claimed or names.stated_name(evaluation.score))


def _latest_first(repeats: list[Evaluation]) -> list[Evaluation]:
    """By the dates in their paths, if all have one."""
    dates = {}
    for scored in repeats:
        written = "".join(parse(part).date for part in scored.score.source.split("/"))
        dates[scored] = "".join(filter(str.isdigit, written))
    return sorted(repeats, key=dates.__getitem__, reverse=True) if all(dates.values()) else repeats


def _weight(evaluation: Evaluation) -> tuple[str, bool, bool, bool]:
    score = evaluation.score
    is_copy = evaluation.owner is not None and COPY in evaluation.owner.clues
    return score.time, score.items is not None, score.n is not None, not is_copy
