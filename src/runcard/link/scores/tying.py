"""From scores to evaluations: whose each is, at which step, and which of them count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from runcard.common.errors import suggest
from runcard.config.settings import ScoreFile, ScoreSettings, settings_error
from runcard.link.scores import names
from runcard.link.scores.base import with_base_marked
from runcard.link.scores.runs import RunFinder
from runcard.model.evaluation import Evaluation, Link
from runcard.model.run import Run
from runcard.model.score import Score
from runcard.names import model_words as words
from runcard.names.identifiers import matches, matches_any

_UNNAMED = "model"


def evaluations_of(scores: Sequence[Score], runs: Sequence[Run], settings: ScoreSettings) -> list[Evaluation]:
    models_by_file = defaultdict(set)
    for score in scores:
        models_by_file[score.source].add(names.stated_name(score))
    finder = RunFinder(runs)
    # A file's many subtasks and metrics are all of one model.
    known: dict[object, Evaluation] = {}
    evaluations = []
    for score in scores:
        key = (score.source, score.subject, score.part_of or score.benchmark)
        if key not in known:
            found = _found(score, finder, is_sole_model=len(models_by_file[score.source]) == 1)
            known[key] = _as_described(found, settings.files, runs)
        evaluations.append(replace(known[key], score=score))
    evaluations = names.with_numbers_as_steps(names.told_apart(_with_copies_alike(evaluations)))
    kept = [
        each
        for each in evaluations
        if not any(matches_any(name, settings.ignored) for name in _names_to_ignore_by(each))
    ]
    return _with_spares_marked(with_base_marked(kept, runs, settings.base))


def _names_to_ignore_by(evaluation: Evaluation) -> list[str]:
    return list(filter(None, (evaluation.model, evaluation.score.benchmark, evaluation.score.part_of)))


def _found(score: Score, finder: RunFinder, *, is_sole_model: bool) -> Evaluation:
    subject = score.subject
    step = names.stated_step(score, is_sole_model=is_sole_model)
    stated, by_place = names.stated_name(score), names.name_by_place(score)
    # A script may write down the base model's name whatever it loaded.
    says_little = not stated or (step is not None and words.is_published(stated))
    name = (by_place or stated) if says_little else stated
    is_picked = words.is_picked(f"{subject.label} {subject.model.rpartition('/')[2]}")
    is_picked |= is_sole_model and words.is_picked(score.source.rpartition("/")[2])
    untied = Evaluation(score, name or _UNNAMED, step=step, is_picked=is_picked)
    tied = finder.by_content(score, step)
    is_other = step is None and (names.is_called_base(name) or words.is_published(stated))
    if tied is None and is_sole_model and not is_other:
        tied = finder.by_file(score, step)
    if tied is None:
        return untied
    run, link = tied
    return replace(untied, model=run.name, run=run.name, link=link)


def _as_described(found: Evaluation, files: Sequence[ScoreFile], runs: Sequence[Run]) -> Evaluation:
    for file in files:
        if not matches(found.score.source, file.pattern):
            continue
        if file.run:
            name = _run_called(file.run, runs)
            found = replace(found, model=name, run=name, link=Link.CHOSEN)
        elif file.name:
            found = replace(found, model=file.name, run=None, link=Link.NONE, is_named=True)
        elif file.run == "":
            name = names.stated_name(found.score) or names.name_by_place(found.score) or _UNNAMED
            found = replace(found, model=name, run=None, link=Link.NONE)
        if file.step is not None:
            found = replace(found, step=file.step)
    return found


def _run_called(pattern: str, runs: Sequence[Run]) -> str:
    known = [run.name for run in runs]
    meant = [pattern] if pattern in known else [name for name in known if matches(name, pattern)]
    if not meant:
        raise settings_error(
            f"scores are tied to '{pattern}', which matches no run. {suggest(pattern, known)}"
        )
    if len(meant) > 1:
        raise settings_error(f"scores are tied to '{pattern}', which matches both {meant[0]} and {meant[1]}.")
    return meant[0]


def _with_copies_alike(evaluations: list[Evaluation]) -> list[Evaluation]:
    """A summary may repeat a score, and say more or less of its model."""
    by_result = defaultdict(list)
    for each in evaluations:
        score = each.score
        by_result[score.benchmark, score.metric, round(score.value, 4), each.step].append(each)
    tied_by_name: dict[str, Evaluation] = {}
    for equals in by_result.values():
        tied = [each for each in equals if each.run]
        for each in (each for each in equals if not each.run and not each.is_named):
            originals = {other.run: other for other in tied if _share_a_name(each, other)}
            if len(originals) == 1:
                tied_by_name[f"{each.score.source}\n{each.model}"] = next(iter(originals.values()))
    result = []
    for each in evaluations:
        original = None if each.run else tied_by_name.get(f"{each.score.source}\n{each.model}")
        result.append(
            replace(each, model=original.model, run=original.run, link=Link.COPY) if original else each
        )
    return result


def _share_a_name(one: Evaluation, other: Evaluation) -> bool:
    own, theirs = one.score.subject, other.score.subject
    # Many models share a parent, or may be called by its name.
    said = {name for name in (own.model, own.label) if name and not words.is_published(name)}
    return not said.isdisjoint({theirs.model, theirs.label, theirs.parent if other.step else ""})


def _with_spares_marked(evaluations: list[Evaluation]) -> list[Evaluation]:
    """Of several scores of the very same thing the latest counts, or else the one that says the most."""
    by_subject = defaultdict(list)
    for each in evaluations:
        score = each.score
        picked = each.is_picked and each.step is None
        by_subject[each.model, each.step, picked, score.benchmark, score.metric].append(each)
    counted: set[Evaluation] = set()
    for own in by_subject.values():
        kept: list[Evaluation] = []
        for each in sorted(own, key=_weight, reverse=True):
            if not any(each.score.is_like(other.score) for other in kept):
                kept.append(each)
        counted.update(kept)
    return [each if each in counted else replace(each, is_spare=True) for each in evaluations]


def _weight(evaluation: Evaluation) -> tuple[str, bool, bool, bool]:
    score = evaluation.score
    return score.time, score.items is not None, score.n is not None, evaluation.link != Link.COPY
