"""Which model was trained from which other one of the project, as DPO from SFT."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from glob import escape
from os.path import commonprefix

from runcard.config.settings import Settings, require_match, settings_error
from runcard.link.policy import DECLARED, decide
from runcard.link.scores.declared import model_fix
from runcard.link.scores.runs import RunIndex
from runcard.model.decision import Clue, Decision, Fix, Question, Strength
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.names.hyperparameters import own_name
from runcard.names.identifiers import matches
from runcard.names.metrics import vocabulary_of
from runcard.names.models import is_published
from runcard.names.name import parse
from runcard.names.paths import last_name, parts_in, telling_parts
from runcard.names.training import METHODS, PREFERENCE, REINFORCEMENT, SUPERVISED

_LOADED = Clue("loaded-path", Strength.STATED, "it was trained from that model's path")
_LOADED_NAME = Clue("loaded-name", Strength.NAMED, "it was trained from a model of that name", (2,))
_NAME_CONTINUES = Clue("name-continues", Strength.NAMED, "its name is that one's, and a further method", (1,))
_USUAL_ORDER = Clue("usual-order", Strength.PLACED, "that method usually follows supervised training")
_WARM_UP = Clue("warm-up", Strength.PLACED, "its notebook has that training first, without rewards")
_MAY_BE_RIVALS = Clue("may-be-rivals", Strength.PLACED, "the two methods may as well be rivals", against=True)
# The settings that name the weights which a training starts from.
_STARTS_FROM = {
    *("model", "model_name", "model_id", "model_name_or_path", "model_path", "model.path", "base_model"),
    *(
        "pretrain",
        "adapter_name_or_path",
        "lora_adapter_path",
        "sft_model_path",
        "init_from",
        "init_checkpoint",
    ),
}
# Models that a trainer loads beside the one that it trains.
_HELPERS = {"critic", "reward", "reward_model", "teacher", "ref", "judge"}

_Found = Iterator[tuple[str, Clue]]


@dataclass(frozen=True)
class _Model:
    """A run, or a trained model that has only scores."""

    name: str
    source: str
    # The names or paths of what it was trained from.
    origins: tuple[str, ...]
    is_run: bool
    declared: str | None = None

    @property
    def words(self) -> tuple[str, ...]:
        return parse(last_name(self.name)).words

    @property
    def folders(self) -> list[str]:
        return telling_parts(self.name)[:-1]


def stages_of(
    runs: Sequence[Run],
    scores: Sequence[Evaluation],
    bases: Mapping[Evaluation, Evaluation],
    settings: Settings,
) -> tuple[dict[str, str], list[Decision]]:
    """For each later stage the one before it. The first of several has its base model, if known."""
    models = _models(runs, scores, settings)
    base_names = {score.model for score in scores if score.is_base and not score.run}
    index = RunIndex([*runs, *(Run(model.name, model.source) for model in models if not model.is_run)])
    by_words = defaultdict(list)
    for model in models:
        by_words[tuple(model.folders), model.words].append(model.name)
    scored = {score.run for score in scores if score.run}
    earlier: dict[str, str] = {}
    decisions = []
    for model in sorted(models, key=lambda model: model.declared is None):
        candidates: dict[str, list[Clue]] = defaultdict(list)
        # The order of a notebook's trainings says more than their names.
        by_order = list(_in_notebook(model, index, scored)) or _by_name(model, by_words)
        for name, clue in (*_loaded(model, index), *by_order):
            if not _leads_to(name, model.name, earlier):
                candidates[name].append(clue)
        if model.declared is not None:
            name = model.declared and _one_called(model.declared, [*index.by_name, *base_names])
            if _leads_to(name, model.name, earlier):
                raise settings_error(
                    f"'{model.name}' cannot be trained from '{name}', which is no earlier stage."
                )
            candidates[name].append(DECLARED)
        decision = _decided(model, candidates)
        if decision.clues:
            decisions.append(decision)
        if decision.answer:
            earlier[model.name] = decision.answer
    declared = {model.name for model in models if model.declared is not None}
    for first in sorted(set(earlier.values()) - earlier.keys() - declared):
        of_first = {base.model for score, base in bases.items() if score.model == first}
        if len(of_first) == 1 and of_first <= base_names:
            earlier[first] = of_first.pop()
    return earlier, decisions


def _decided(model: _Model, candidates: Mapping[str, list[Clue]]) -> Decision:
    def fix(earlier: str) -> Fix:
        if model.is_run:
            return {"runs": {escape(model.name): {"trained_from": earlier}}}
        return model_fix(escape(model.name), trained_from=earlier)

    decision = decide(Question.STAGE, model.name, candidates, fix)
    return replace(decision, is_likely=True) if len(decision.rivals) == 1 else decision


def _models(runs: Sequence[Run], scores: Sequence[Evaluation], settings: Settings) -> list[_Model]:
    models = {run.name: _Model(run.name, run.source, _origins(run), is_run=True) for run in runs}
    for score in scores:
        if score.is_base:
            continue
        model = models.get(score.model) or _Model(score.model, score.score.source, (), is_run=False)
        if (parent := score.score.subject.parent) and parent not in model.origins:
            model = replace(model, origins=(*model.origins, parent))
        if score.said_trained_from is not None:
            model = replace(model, declared=score.said_trained_from)
        models[score.model] = model
    for pattern, earlier in settings.trained_from.items():
        meant = [run.name for run in runs if matches(run.name, pattern)]
        models |= {name: replace(models[name], declared=earlier) for name in meant}
    # What is said of all models, as by "*", is not said of the one that they follow.
    uses = Counter(model.declared for model in models.values())
    return [
        replace(model, declared=None)
        if model.declared and uses[model.declared] > 1 and matches(model.name, model.declared)
        else model
        for model in models.values()
    ]


def _origins(run: Run) -> tuple[str, ...]:
    origins = []
    for name, value in run.all_settings.items():
        parts = name.split(".")
        is_start = own_name(name) in _STARTS_FROM or ".".join(parts[-2:]) in _STARTS_FROM
        if is_start and _HELPERS.isdisjoint(parts) and isinstance(value, str) and value:
            origins.append(value)
    return tuple(dict.fromkeys(origins))


def _loaded(model: _Model, index: RunIndex) -> _Found:
    """The last part of the path must be the last of that model's name, and not a folder that they share."""
    for origin in model.origins:
        named = [] if is_published(origin) else index.named_by(origin)
        if model.name in named:
            # It was resumed, or saved its own name.
            continue
        for name in named:
            if parse(last_name(name)).key == parse(last_name(origin)).key:
                clue = _LOADED if len(parts_in(origin)) > 1 else _LOADED_NAME
                shared = commonprefix([parts_in(model.source), parts_in(index.by_name[name].source)])  # noqa: RUF071
                yield name, replace(clue, closeness=(*clue.closeness, len(shared)))


def _by_name(model: _Model, by_words: Mapping[tuple[tuple[str, ...], tuple[str, ...]], list[str]]) -> _Found:
    """Only among the models of one folder. `sft_dpo` follows `sft`; `grpo` may follow it or be its rival."""
    words, folders = model.words, tuple(model.folders)
    methods = [word for word in words if word in METHODS]
    if not methods:
        return
    found: list[tuple[str, Clue]] = []
    if len(methods) > 1:
        if _turn(methods[-1]) <= _turn(methods[-2]):
            # As `grpo_dapo`, a variant, or `grpo_sft`, which gives what it began with last.
            return
        at = words.index(methods[-1])
        found += [
            (name, _NAME_CONTINUES) for name in by_words.get((folders, words[:at] + words[at + 1 :]), ())
        ]
    elif methods[0] not in SUPERVISED:
        for supervised in SUPERVISED:
            for name in by_words.get(
                (folders, tuple(supervised if word in METHODS else word for word in words)), ()
            ):
                found.append((name, _USUAL_ORDER))
                if methods[0] not in PREFERENCE:
                    found.append((name, _MAY_BE_RIVALS))
    # An adapter on top of an earlier one still gives the published model as its own.
    if len(methods) > 1 or not model.origins:
        yield from found


def _in_notebook(model: _Model, index: RunIndex, scored: set[str]) -> _Found:
    """RL after the one other training of its notebook. If that has scores too, it may be a rival."""
    trainings = index.in_file(model.source) if model.source.endswith(".ipynb") else []
    if model.name not in trainings or not _has_rewards(index.by_name[model.name]):
        return
    before = trainings[: trainings.index(model.name)]
    warm_ups = [name for name in before if not _has_rewards(index.by_name[name])]
    if len(warm_ups) == 1:
        yield warm_ups[0], _WARM_UP
        if warm_ups[0] in scored:
            yield warm_ups[0], _MAY_BE_RIVALS


def _has_rewards(run: Run) -> bool:
    return vocabulary_of(tuple(run.series), (), run.stated_kind).reinforcement


def _turn(method: str) -> int:
    """Where it comes in the usual order of stages."""
    return next(at for at, kind in enumerate((SUPERVISED, PREFERENCE, REINFORCEMENT)) if method in kind)


def _leads_to(name: str, model: str, earlier: Mapping[str, str]) -> bool:
    """Whether `model` is that one, or among its earlier stages."""
    while name != model and name in earlier:
        name = earlier[name]
    return name == model


def _one_called(pattern: str, known: Sequence[str]) -> str:
    require_match(pattern, sorted(known), "run or model")
    meant = [pattern] if pattern in known else [name for name in known if matches(name, pattern)]
    if len(meant) > 1:
        raise settings_error(f"trained_from = '{pattern}' matches both {meant[0]} and {meant[1]}.")
    return meant[0]
