"""Which scores are from before training. To add a clue, write a function and list it at the end."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from runcard.config.settings import require_match
from runcard.link.policy import DECLARED, decide
from runcard.link.scores.base_fixes import BaseFixes, answers_to
from runcard.link.scores.names import is_called_base, name_by_place, place_of, stated_name
from runcard.link.subjects import file_subject
from runcard.model.decision import BASE_MODEL, NOBODY, Clue, Question, Strength
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.names.models import is_published
from runcard.names.paths import last_name, telling_parts

_STEP_ZERO = Clue("step-zero", Strength.STATED, "it is at step 0")
_TRAINED_FROM = Clue("trained-from", Strength.STATED, "others were trained from it")
_CALLED_BASE = Clue("called-base", Strength.NAMED, "it is called so")
_ONLY_PUBLISHED = Clue("only-published", Strength.NAMED, "it is the only published one")
# A folder further up than this is about the whole project.
_NEAREST_PARTS = 3


@dataclass(frozen=True)
class _Project:
    """What the clues know beside the score."""

    # In lower case, the last names of all models that something was trained from.
    origins: set[str]


def with_base_marked(
    evaluations: Sequence[Evaluation], runs: Sequence[Run], declared: str | None
) -> list[Evaluation]:
    clues = _inferred(evaluations, runs) if declared is None else _declared(evaluations, declared)
    if not clues:
        return list(evaluations)
    marked = [replace(scored, is_base=True) if scored in clues else scored for scored in evaluations]
    fix = BaseFixes(marked, runs).declaring([scored for scored in marked if scored.is_base])
    models_by_file = defaultdict(set)
    for scored in evaluations:
        models_by_file[scored.score.source].add((scored.model, scored.step))

    def decided(found: Evaluation) -> Evaluation:
        source = found.score.source
        subject = file_subject(source, _row_name(found) if len(models_by_file[source]) > 1 else "")
        decision = decide(Question.ROLE, subject, {BASE_MODEL: clues[found]}, lambda _: fix)
        # That no run claims a base model's score is no open question.
        is_unclaimed = found.owner is not None and found.owner.answer is None and not found.owner.rivals
        return replace(found, is_base=True, base=decision, owner=None if is_unclaimed else found.owner)

    return [decided(scored) if scored in clues else scored for scored in evaluations]


def is_declared_base(evaluation: Evaluation) -> bool:
    return evaluation.is_base and evaluation.base is not None and DECLARED in evaluation.base.clues


def _row_name(evaluation: Evaluation) -> str:
    name = stated_name(evaluation.score) or evaluation.model
    return name if evaluation.step is None else f"{name} at step {evaluation.step}"


def _declared(evaluations: Sequence[Evaluation], pattern: str) -> dict[Evaluation, list[Clue]]:
    if pattern == NOBODY:
        return {}
    found = [scored for scored in evaluations if answers_to(scored, pattern)]
    if not found:
        shown = {name for scored in evaluations for name in (scored.model, scored.score.source)}
        require_match(pattern, sorted(shown), "model or file of scores")
    return {scored: [DECLARED] for scored in found}


def _inferred(evaluations: Sequence[Evaluation], runs: Sequence[Run]) -> dict[Evaluation, list[Clue]]:
    origins = {scored.score.subject.parent for scored in evaluations}
    origins |= {str(run.settings.get("model", "")) for run in runs}
    project = _Project({last_name(origin).lower() for origin in origins} - {""})
    found = {}
    for scored in evaluations:
        if clues := [clue for find in _CLUES if (clue := find(scored, project))]:
            found[scored] = clues
    return found or {scored: [_ONLY_PUBLISHED] for scored in _only_published(evaluations)}


def _at_step_zero(evaluation: Evaluation, project: _Project) -> Clue | None:
    return _STEP_ZERO if evaluation.step == 0 else None


def _trained_from(evaluation: Evaluation, project: _Project) -> Clue | None:
    """A row with a label of its own may give the base model's name whatever it loaded."""
    subject = evaluation.score.subject
    if not _may_be_untrained(evaluation) or (subject.label and not is_published(evaluation.model)):
        return None
    return _TRAINED_FROM if last_name(subject.model or evaluation.model).lower() in project.origins else None


def _called_base(evaluation: Evaluation, project: _Project) -> Clue | None:
    if not _may_be_untrained(evaluation):
        return None
    score = evaluation.score
    called = [evaluation.model, score.subject.group]
    # What its file and folders are called counts, unless the file names a model that may be another.
    if not score.subject.label and is_published(score.subject.model):
        called += [name_by_place(score), *telling_parts(place_of(score))[-_NEAREST_PARTS:]]
    return _CALLED_BASE if any(map(is_called_base, called)) else None


def _only_published(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """The last resort, where no other clue finds a base model."""
    untrained = filter(_may_be_untrained, evaluations)
    published = [scored for scored in untrained if is_published(scored.score.subject.model or scored.model)]
    models = {scored.model for scored in published}
    has_others = any(scored.model not in models for scored in evaluations)
    return published if len(models) == 1 and has_others else []


def _may_be_untrained(evaluation: Evaluation) -> bool:
    return evaluation.run is None and evaluation.step is None and not evaluation.score.subject.parent


_CLUES: tuple[Callable[[Evaluation, _Project], Clue | None], ...] = (
    _at_step_zero,
    _trained_from,
    _called_base,
)
