"""Which scores are from before training. To add a clue, write a function and list it at the end."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from runcard.config.settings import require_match
from runcard.link.policy import DECLARED, decide
from runcard.link.scores.base_fixes import BaseFixes, answers_to
from runcard.link.scores.declared import model_fix, row_pattern
from runcard.link.scores.names import (
    benchmark_words,
    is_called_base,
    is_supervised_baseline,
    mentions_baseline,
    name_by_place,
    place_of,
    stated_name,
)
from runcard.link.scores.rows import Row
from runcard.link.subjects import file_subject
from runcard.model.decision import BASE_MODEL, NOBODY, Clue, Question, Strength
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.model.score import Score
from runcard.names.identifiers import matches
from runcard.names.models import is_hosted, is_published, starts_as_published
from runcard.names.name import label_of, parse
from runcard.names.paths import last_name, telling_parts
from runcard.names.references import is_prompted
from runcard.names.training import METHODS, SUPERVISED, Phase, says_trained
from runcard.names.words import words_in

_STEP_ZERO = Clue("step-zero", Strength.STATED, "it is at step 0")
_TRAINED_FROM = Clue("trained-from", Strength.STATED, "others were trained from it")
_CALLED_BASE = Clue("called-base", Strength.NAMED, "it is called so")
_CALLED_BEFORE = Clue("called-before", Strength.NAMED, "it is called the model before training")
_BESIDE_AFTER = Clue("beside-after", Strength.NAMED, "it is the baseline of a model that is called trained")
_BESIDE_SUPERVISED = Clue("beside-supervised", Strength.NAMED, "it is the baseline of supervised training")
_START_OF_RL = Clue(
    "start-of-rl", Strength.NAMED, "it is called the baseline, and runs began from such a model"
)
_PUBLISHED_BASELINE = Clue(
    "published-baseline", Strength.NAMED, "it is a published model, called the baseline"
)
_LIKE_OTHER_BASELINE = Clue("like-other-baseline", Strength.PLACED, "the baseline beside it is untrained")
_BESIDE_TRAINED = Clue("beside-trained", Strength.PLACED, "it is the baseline of trained models, with no run")
_PRINTED_BEFORE = Clue("printed-before", Strength.PLACED, "it was printed before any training")
_WITHOUT_METHOD = Clue("without-method", Strength.NAMED, "it comes first, and only the others name a method")
_PROMPTED = Clue("prompted", Strength.NAMED, "it is called a model that was only prompted")
_ONLY_PUBLISHED = Clue("only-published", Strength.NAMED, "it is the only published one")
# A folder further up than this is about the whole project.
_NEAREST_PARTS = 3


@dataclass(frozen=True)
class _Project:
    """What the clues know beside the score."""

    # In lower case, the last names of all models that something was trained from.
    origins: set[str]
    row_of: Mapping[Score, Row]
    # The files and folders that hold a model which is called "after" or the like.
    with_after: set[str]
    # The same, for a model that is called after supervised training, and for one after a later method.
    with_supervised: set[str]
    with_later_method: set[str]
    # Some run's name or starting model shows that it followed supervised training.
    has_second_stage: bool


def with_base_marked(
    evaluations: Sequence[Evaluation], row_of: Mapping[Score, Row], runs: Sequence[Run], declared: str | None
) -> list[Evaluation]:
    clues = _inferred(evaluations, row_of, runs) if declared is None else _declared(evaluations, declared)
    of_all = set() if declared is None else set(clues)
    for pattern in dict.fromkeys(scored.said_base for scored in evaluations if scored.said_base):
        clues |= _declared(evaluations, pattern)
    clues |= {scored: [DECLARED] for scored in evaluations if scored.said_is_base}
    clues = {scored: found for scored, found in clues.items() if scored.said_is_base is not False}
    if not clues:
        return list(evaluations)
    marked = [replace(scored, is_base=True) if scored in clues else scored for scored in evaluations]
    bases = [scored for scored in marked if scored.is_base]
    fix_for_all = BaseFixes(marked, runs).declaring(bases)
    models_by_file = defaultdict(set)
    for scored in evaluations:
        models_by_file[scored.score.source].add((scored.model, scored.step))

    def decided(found: Evaluation) -> Evaluation:
        source = found.score.source
        is_shared = len(models_by_file[source]) > 1
        subject = file_subject(source, _row_name(found) if is_shared else "")
        fix = fix_for_all or model_fix(
            row_pattern(source, found.row, found.step if is_shared else None), is_base=True
        )
        decision = decide(Question.ROLE, subject, {BASE_MODEL: clues[found]}, lambda _: fix)
        # That no run claims a base model's score is no open question.
        is_unclaimed = found.owner is not None and found.owner.answer is None and not found.owner.rivals
        owner = None if is_unclaimed else found.owner
        return replace(found, is_base=True, base=decision, owner=owner, is_base_of_all=found in of_all)

    return [decided(scored) if scored in clues else scored for scored in evaluations]


def is_of_a_pair(base: Evaluation) -> bool:
    """Whether it is only known as the "before" of something near it."""
    local = {
        _CALLED_BEFORE,
        _BESIDE_AFTER,
        _BESIDE_SUPERVISED,
        _BESIDE_TRAINED,
        _START_OF_RL,
        _PRINTED_BEFORE,
    }
    return base.base is not None and not local.isdisjoint(base.base.clues)


def is_declared_base(evaluation: Evaluation) -> bool:
    return evaluation.is_base and evaluation.base is not None and DECLARED in evaluation.base.clues


def _row_name(evaluation: Evaluation) -> str:
    name = evaluation.row or stated_name(evaluation.score) or evaluation.model
    return name if evaluation.step is None else f"{name} at step {evaluation.step}"


def _declared(evaluations: Sequence[Evaluation], pattern: str) -> dict[Evaluation, list[Clue]]:
    if pattern == NOBODY:
        return {}
    found = [scored for scored in evaluations if answers_to(scored, pattern)]
    # Another line may have tied the row to a run, whose name it then bears.
    found = found or [scored for scored in evaluations if scored.row and matches(scored.row, pattern)]
    if not found:
        shown = {name for scored in evaluations for name in (scored.model, scored.score.source)}
        require_match(pattern, sorted(shown), "model or file of scores")
    return {scored: [DECLARED] for scored in found}


def _inferred(
    evaluations: Sequence[Evaluation], row_of: Mapping[Score, Row], runs: Sequence[Run]
) -> dict[Evaluation, list[Clue]]:
    origins = {scored.score.subject.parent for scored in evaluations}
    origins |= {str(run.settings.get("model", "")) for run in runs}
    with_after = {_company(scored) for scored in evaluations if row_of[scored.score].phase is Phase.AFTER}
    words = {scored: set(words_in(row_of[scored.score].name)) for scored in evaluations}
    project = _Project(
        {last_name(origin).lower() for origin in origins} - {""},
        row_of,
        with_after,
        with_supervised={_company(scored) for scored in evaluations if words[scored] & METHODS == SUPERVISED},
        with_later_method={
            _company(scored) for scored in evaluations if words[scored] & METHODS - SUPERVISED
        },
        has_second_stage=any(map(_follows_supervised, runs)),
    )
    unknown = [scored for scored in evaluations if not _is_said_trained(row_of[scored.score], scored)]
    found = {}
    for scored in unknown:
        if clues := [clue for find in _CLUES if (clue := find(scored, project))]:
            found[scored] = clues
    with_baseline = {_company(scored) for scored, clues in found.items() if _PUBLISHED_BASELINE in clues}
    for scored in unknown:
        if (
            scored not in found
            and not scored.row
            and _company(scored) in with_baseline
            and _is_baseline(scored)
        ):
            found[scored] = [_LIKE_OTHER_BASELINE]
    found |= {scored: [_PROMPTED] for scored in _only_prompted(unknown, found, evaluations, runs)}
    found |= {scored: [_BESIDE_TRAINED] for scored in _baselines_of_trained(unknown, found, evaluations)}
    if found:
        # A summary may repeat a base model's score without what shows it to be one.
        by_model = {scored.model: clues for scored, clues in found.items() if _may_be_untrained(scored)}
        repeats = [scored for scored in unknown if scored.model in by_model and _may_be_untrained(scored)]
        return {scored: by_model[scored.model] for scored in repeats} | found
    if heads := _first_without_method(evaluations):
        return {scored: [_WITHOUT_METHOD] for scored in heads}
    published = _only_published(evaluations)
    return {
        scored: [_ONLY_PUBLISHED]
        for scored in published
        # After a training, a script still prints the name that it loaded.
        if not (_is_said_trained(row_of[scored.score], scored) or row_of[scored.score].follows)
    }


def _baselines_of_trained(
    unknown: Sequence[Evaluation], bases: Collection[Evaluation], evaluations: Sequence[Evaluation]
) -> list[Evaluation]:
    """The one baseline of a file or folder that has a model called after its training, and no base model."""
    with_trained = {_company(one) for one in evaluations if says_trained(last_name(one.model))}
    open_places = with_trained - set(map(_company, bases))
    baselines = defaultdict(list)
    for scored in unknown:
        may_have_a_run = scored.owner is not None and any(scored.owner.rivals)
        is_called_so = _is_baseline(scored) or (
            _is_bare(scored) and mentions_baseline(scored.row or scored.model)
        )
        if is_called_so and not scored.is_outsider and not may_have_a_run:
            baselines[_company(scored)].append(scored)
    found = []
    for place, alike in baselines.items():
        if place in open_places and len({scored.model for scored in alike}) == 1:
            found += alike
    return found


def _only_prompted(
    unknown: Sequence[Evaluation],
    bases: Collection[Evaluation],
    evaluations: Sequence[Evaluation],
    runs: Sequence[Run],
) -> list[Evaluation]:
    """As `zero_shot`, where something was trained, and no other base model was measured alike."""
    trained = [one for one in evaluations if not _may_be_untrained(one) or says_trained(one.model)]
    if not trained and not runs:
        return []
    covered = {(base.score.benchmark, base.score.metric) for base in bases}
    with_trained = {scored.score.source for scored in trained}
    found = []
    for scored in unknown:
        score = scored.score
        if not is_prompted(scored.model) or (score.benchmark, score.metric) in covered:
            continue
        # A trained model is asked without examples too, as in `sft/zero_shot.json`.
        in_place = (
            any(map(says_trained, telling_parts(place_of(score))[-2:])) and score.source not in with_trained
        )
        has_weights = (
            bool(score.subject.model)
            and not is_published(score.subject.model)
            and not is_prompted(score.subject.model)
        )
        if _may_be_untrained(scored) and not (in_place or has_weights or scored.is_outsider):
            found.append(scored)
    return found


def _follows_supervised(run: Run) -> bool:
    """As `sft_grpo` and `sftv2_grpo`, or as `grpo` that loaded `out/sft`."""
    start = last_name(str(run.settings.get("model", "")))
    words = [re.sub(r"v?\d+$", "", word) for word in words_in(f"{start} {run.name}")]
    methods = [word for word in words if word in METHODS]
    return len(set(methods)) > 1 and methods[0] in SUPERVISED


def _is_said_trained(row: Row, evaluation: Evaluation) -> bool:
    """A script may write down the base model's name whatever it loaded."""
    is_after = row.phase is Phase.AFTER or (row.has_reused_name and row.follows != 0)
    is_renamed = is_published(row.subject.model) and says_trained(last_name(evaluation.model))
    return (is_after or (is_renamed and not mentions_baseline(row.name))) and evaluation.step != 0


def _company(evaluation: Evaluation) -> str:
    """Its file if that has other models, or else its folder."""
    source = evaluation.score.source
    return source if evaluation.row else source.rpartition("/")[0]


def _is_baseline(evaluation: Evaluation) -> bool:
    score = evaluation.score
    called = score.subject.label or evaluation.row or name_by_place(score)
    return _may_be_untrained(evaluation) and mentions_baseline(called) and not is_hosted(called)


def _called_before(evaluation: Evaluation, project: _Project) -> Clue | None:
    is_before = project.row_of[evaluation.score].phase is Phase.BEFORE
    return _CALLED_BEFORE if is_before and evaluation.run is None and evaluation.step is None else None


def _called_baseline(evaluation: Evaluation, project: _Project) -> Clue | None:
    """A baseline may as well be a rival method, so something else must show it to be untrained."""
    if not _is_baseline(evaluation):
        return None
    if _company(evaluation) in project.with_after:
        return _BESIDE_AFTER
    # Supervised training comes first, so nothing but the untrained model is left to be its baseline.
    if _company(evaluation) in project.with_supervised:
        return _BESIDE_SUPERVISED
    # In a table, one name may stand in every row for what the model was trained from.
    is_only_model = not evaluation.row and not evaluation.score.subject.label
    return _PUBLISHED_BASELINE if is_only_model and is_published(evaluation.score.subject.model) else None


def _start_of_later_method(evaluation: Evaluation, project: _Project) -> Clue | None:
    """Without a run that shows the order, `sft_baseline` may as well be a rival."""
    is_in_question = project.has_second_stage and _company(evaluation) in project.with_later_method
    is_called_so = _may_be_untrained(evaluation) and is_supervised_baseline(evaluation.model)
    return _START_OF_RL if is_in_question and is_called_so else None


def _printed_before(evaluation: Evaluation, project: _Project) -> Clue | None:
    printed = evaluation.score.printed
    is_first = printed is not None and printed.trainings > 0 and project.row_of[evaluation.score].follows == 0
    return _PRINTED_BEFORE if is_first and _may_be_untrained(evaluation) else None


def _at_step_zero(evaluation: Evaluation, project: _Project) -> Clue | None:
    return _STEP_ZERO if evaluation.step == 0 else None


def _trained_from(evaluation: Evaluation, project: _Project) -> Clue | None:
    """A row with a label of its own may give the base model's name whatever it loaded."""
    subject = evaluation.score.subject
    if not _may_be_untrained(evaluation) or (subject.label and not is_published(evaluation.model)):
        return None
    return _TRAINED_FROM if last_name(subject.model or evaluation.model).lower() in project.origins else None


def _called_base(evaluation: Evaluation, project: _Project) -> Clue | None:
    score = evaluation.score
    if not _may_be_untrained(evaluation):
        is_called_so = _is_bare(evaluation) and is_called_base(evaluation.row or evaluation.model)
        return _CALLED_BASE if is_called_so else None
    called = [evaluation.model, project.row_of[score].name, score.subject.group]
    # What its file and folders are called counts, unless the file names a model that may be another.
    if not score.subject.label and is_published(score.subject.model):
        called += [name_by_place(score), *telling_parts(place_of(score))[-_NEAREST_PARTS:]]
    return _CALLED_BASE if any(map(is_called_base, called)) or _is_published_base(score) else None


def _is_bare(evaluation: Evaluation) -> bool:
    """A script may write down the model that the project began with, and no weights of the score's own."""
    return evaluation.run is None and evaluation.step is None and not evaluation.score.subject.model


def _is_published_base(score: Score) -> bool:
    """As the label `qwen3_base_gsm8k`. A bare `Qwen3-4B-Base` may be a rival's name."""
    label = label_of(score.subject.label, benchmark_words(score))
    is_labelled = label != label_of(score.subject.label) and not score.subject.model
    return is_labelled and is_published(label) and any(map(is_called_base, words_in(label)))


def _first_without_method(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """As the first row of `Qwen original`, `Qwen SFT` and `Qwen DPO`, in whatever language."""
    tables = defaultdict(list)
    for scored in evaluations:
        if scored.row:
            tables[scored.score.source].append(scored)
    found = []
    for table in tables.values():
        first, *others = dict.fromkeys(scored.row for scored in table)
        methods = [METHODS.intersection(words_in(other)) for other in others]
        is_one_family = (
            starts_as_published(first) and len({parse(row).words[:1] for row in (first, *others)}) == 1
        )
        if is_one_family and not says_trained(first) and all(methods) and SUPERVISED in methods:
            found += [scored for scored in table if scored.row == first and _may_be_untrained(scored)]
    return found


def _only_published(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """The last resort, where no other clue finds a base model."""
    untrained = [scored for scored in evaluations if _may_be_untrained(scored) and not scored.is_outsider]
    published = [scored for scored in untrained if is_published(scored.score.subject.model or scored.model)]
    models = {scored.model for scored in published}
    has_others = any(scored.model not in models for scored in evaluations)
    is_plausible = len(models) == 1 and has_others and not _beats_all(published, evaluations)
    return published if is_plausible else []


def _beats_all(published: Sequence[Evaluation], evaluations: Sequence[Evaluation]) -> bool:
    """Then it is more likely a teacher or a rival than what the others began as."""
    others = [scored.score for scored in evaluations if scored.model != published[0].model]
    leads = [
        ours.value < theirs.value if ours.lower_is_better else ours.value > theirs.value
        for ours in (scored.score for scored in published if scored.score.is_main)
        for theirs in others
        if ours.is_like(theirs)
    ]
    return bool(leads) and all(leads)


def _may_be_untrained(evaluation: Evaluation) -> bool:
    return evaluation.run is None and evaluation.step is None and not evaluation.score.subject.parent


_CLUES: tuple[Callable[[Evaluation, _Project], Clue | None], ...] = (
    _at_step_zero,
    _trained_from,
    _called_base,
    _called_before,
    _called_baseline,
    _start_of_later_method,
    _printed_before,
)
