"""Which runs may be ranked against each other."""

from collections.abc import Mapping, Sequence

from runcard.compare.clusters import Roughly, Traits, agreeing
from runcard.compare.results import Result
from runcard.names.hyperparameters import comparable
from runcard.names.metrics.roles import Role
from runcard.names.name import seed_stem


def split_by_task(results: Sequence[Result], named_tasks: Mapping[Result, str | None]) -> list[list[Result]]:
    """Runs share a task unless their logs, or the tasks that the author named, show a difference."""
    stand_ins = _stand_ins(results)
    traits = {result: traits_of(stand_ins.get(result, result), named_tasks[result]) for result in results}
    return agreeing(traits)


def _stand_ins(results: Sequence[Result]) -> dict[Result, Result]:
    """A run that died before its third evaluation has another headline. A peer stands in for it."""
    evaluated_peers: dict[object, Result] = {}
    for result in results:
        if result.summary.headline_is_evaluation:
            evaluated_peers |= dict.fromkeys(_marks_of_kinship(result), result)
    stand_ins = {}
    for result in results:
        if result.summary.headline_is_evaluation:
            continue
        peers = [evaluated_peers[mark] for mark in _marks_of_kinship(result) if mark in evaluated_peers]
        if peers:
            stand_ins[result] = peers[0]
    return stand_ins


def _marks_of_kinship(result: Result) -> list[object]:
    """What a run shares with its peers even if it stopped early, the most telling first."""
    vocabulary = result.summary.vocabulary
    if vocabulary.reinforcement:
        return []
    marks: list[object] = []
    if (stem := seed_stem(result.run.name)) is not None:
        marks.append(("name", vocabulary.kind, stem))
    if "seed" in result.run.settings and (settings := comparable(result.run.all_settings)):
        marks.append(("settings", vocabulary.kind, frozenset(settings.items())))
    if scores := frozenset(m.identity for m in vocabulary.meanings.values() if m.split and m.direction):
        marks.append(("evaluation", vocabulary.kind, scores))
    return marks


def traits_of(result: Result, named_task: str | None) -> Traits:
    summary, vocabulary = result.summary, result.summary.vocabulary
    if summary.usual_headline is None:
        return {"task": result}  # With nothing to rank it by, it is a task of its own.
    headline = vocabulary.meanings[summary.usual_headline]
    if named_task:
        return {"task": (named_task, headline.identity)}
    traits = {
        "task": (vocabulary.kind, headline.key),
        "reward functions": {vocabulary.meanings[key].function for key in vocabulary.keys(Role.FUNCTION)},
        "configured weights": result.run.settings.get("reward_weights"),
        "unit of time": result.run.step_name.partition(" ")[0],
        "evaluation size": evaluation_size(result, headline.split),
    }
    for function, weight in summary.weights.items():
        traits[f"weight of {function}"] = weight
    if not vocabulary.reinforcement:
        traits["scores"] = {m.identity for m in vocabulary.meanings.values() if m.split and m.direction > 0}
    if headline.role == Role.LOSS:
        # A loss per token depends on the tokenizer, and a preference loss on its formula.
        traits["model type"] = result.run.settings.get("model_type")
        traits["loss type"] = result.run.settings.get("loss_type")
    return traits


def evaluation_size(result: Result, split: str) -> Roughly | None:
    timing = result.summary.vocabulary.evaluation_timing(split)
    if timing is None:
        return None
    seconds, rate = map(result.summary.metrics.get, timing)
    return Roughly(seconds.first * rate.first) if seconds and rate else None
