"""Which scores are the base model's, and which base model is a given model's."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from runcard.config.settings import require_match
from runcard.link.scores.names import is_called_base, name_by_place
from runcard.model.evaluation import Column, Evaluation, Link
from runcard.model.run import Run
from runcard.names import model_words as words
from runcard.names.identifiers import matches


def with_base_marked(
    evaluations: Sequence[Evaluation], runs: Sequence[Run], chosen: str | None
) -> list[Evaluation]:
    links = _inferred(evaluations, runs) if chosen is None else _chosen(evaluations, chosen)
    return [replace(each, is_base=True, link=links[each]) if each in links else each for each in evaluations]


def _chosen(evaluations: Sequence[Evaluation], pattern: str) -> dict[Evaluation, Link]:
    if not pattern:
        return {}
    names = {each: (each.model, each.score.subject.model, each.score.source) for each in evaluations}
    shown = sorted({name for each in evaluations for name in (each.model, each.score.source)})
    found = [each for each, own in names.items() if any(matches(name, pattern) for name in own)]
    if not found:
        require_match(pattern, shown, "model or file of scores")
    return dict.fromkeys(found, Link.CHOSEN)


def _inferred(evaluations: Sequence[Evaluation], runs: Sequence[Run]) -> dict[Evaluation, Link]:
    origins = [each.score.subject.parent for each in evaluations]
    origins += [str(run.settings.get("model", "")) for run in runs]
    trained_from = {words.last_name(name).lower() for name in origins} - {""}
    links = {each: Link.STEP_ZERO for each in evaluations if each.step == 0}
    untrained = [e for e in evaluations if e.run is None and e.step is None and not e.score.subject.parent]
    for each in untrained:
        subject = each.score.subject
        if _weights(each) in trained_from and (words.is_published(each.model) or not subject.label):
            links[each] = Link.TRAINED_FROM
        elif any(map(is_called_base, (each.model, subject.group, *_own_place(each)))):
            links[each] = Link.CALLED_BASE
    if links:
        return links
    published = [each for each in untrained if words.is_published(each.score.subject.model or each.model)]
    names = {each.model for each in published}
    if len(names) == 1 and any(each.model not in names for each in evaluations):
        return dict.fromkeys(published, Link.PUBLISHED)
    return {}


def _weights(evaluation: Evaluation) -> str:
    return words.last_name(evaluation.score.subject.model or evaluation.model).lower()


def _own_place(evaluation: Evaluation) -> list[str]:
    """What its file and folders are called, unless the file names a model that may be another."""
    score = evaluation.score
    if score.subject.label or not words.is_published(score.subject.model):
        return []
    return [name_by_place(score), *words.parts_of(words.place_of(score))[-3:]]


def bases_of(columns: Sequence[Column], runs: Sequence[Run]) -> dict[Evaluation, Evaluation]:
    """For each score of a trained model, that of its base model in the same column, if there is one."""
    origins = {run.name: str(run.all_settings.get("model") or "") for run in runs}
    by_model: dict[tuple[str, str | None], dict[Evaluation, list[Evaluation]]] = defaultdict(dict)
    for column in columns:
        bases = column.bases
        for score in column.evaluations:
            if not score.is_base:
                by_model[score.model, score.run][score] = bases
    found: dict[Evaluation, Evaluation] = {}
    for (_, run), candidates in by_model.items():
        found |= _bases_for(candidates, origins.get(run or "", ""))
    return found


def _bases_for(
    candidates: Mapping[Evaluation, Sequence[Evaluation]], trained_from: str
) -> dict[Evaluation, Evaluation]:
    """For each of one model's scores. It keeps one base across benchmarks, wherever that was measured."""
    nearest = {own: base for own in candidates if (base := _base_for(own, candidates[own], trained_from))}
    votes = Counter(base.model for base in nearest.values())
    bases = {}
    for own, base in nearest.items():
        usual = [each for each in candidates[own] if each.model == votes.most_common(1)[0][0]]
        bases[own] = _base_for(own, usual, trained_from) or base
    return bases


def _base_for(own: Evaluation, candidates: Sequence[Evaluation], trained_from: str) -> Evaluation | None:
    """The nearest on disk that may be its base. Of equally near ones the best, which claims the least."""

    def nearness(base: Evaluation) -> tuple[bool, int, float]:
        shared = PurePath(os.path.commonpath([base.score.source, own.score.source])).parts
        is_own = base.run is not None and base.run == own.run
        return is_own, len(shared), base.score.value * (-1 if base.score.lower_is_better else 1)

    return max(
        (base for base in candidates if _may_be_base(base, own, trained_from)), key=nearness, default=None
    )


def _may_be_base(base: Evaluation, own: Evaluation, trained_from: str) -> bool:
    if base.link == Link.CHOSEN:
        return True
    origin, model = own.score.subject.parent or trained_from, base.score.subject.model
    # A table may give one name for both, however the run's own settings spell it.
    if words.last_name(model) and model == own.score.subject.model:
        return True
    if words.is_published(origin) and words.is_published(model):
        return words.last_name(origin).lower() == words.last_name(model).lower()
    sizes, own_sizes = _sizes(base, ""), _sizes(own, origin)
    return not sizes or not own_sizes or not sizes.isdisjoint(own_sizes)


def _sizes(evaluation: Evaluation, origin: str) -> set[str]:
    score = evaluation.score
    stated = words.sizes_in(f"{evaluation.model} {score.subject.model} {origin}")
    return stated or words.sizes_in(score.source)
