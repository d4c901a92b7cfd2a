"""Which runs may be ranked against each other."""

from collections.abc import Mapping, Sequence

from runcard.link.clusters import Roughly, Traits, agreeing
from runcard.model.project import MeasuredRun
from runcard.names.hyperparameters import comparable
from runcard.names.metrics.roles import Role
from runcard.names.name import seed_stem


def split_by_task(
    runs: Sequence[MeasuredRun], named_tasks: Mapping[MeasuredRun, str | None]
) -> list[list[MeasuredRun]]:
    """Runs share a task unless their logs, or the tasks that the author named, show a difference."""
    stand_ins = _stand_ins(runs)
    traits = {
        measured: traits_of(stand_ins.get(measured, measured), named_tasks[measured]) for measured in runs
    }
    return agreeing(traits)


def _stand_ins(runs: Sequence[MeasuredRun]) -> dict[MeasuredRun, MeasuredRun]:
    """A run that died before its third evaluation has another headline. A peer stands in for it."""
    evaluated_peers: dict[object, MeasuredRun] = {}
    for measured in runs:
        if measured.headline_is_evaluation:
            evaluated_peers |= dict.fromkeys(_marks_of_kinship(measured), measured)
    stand_ins = {}
    for measured in runs:
        if measured.headline_is_evaluation:
            continue
        peers = [evaluated_peers[mark] for mark in _marks_of_kinship(measured) if mark in evaluated_peers]
        if peers:
            stand_ins[measured] = peers[0]
    return stand_ins


def _marks_of_kinship(measured: MeasuredRun) -> list[object]:
    """What a run shares with its peers even if it stopped early, the most telling first."""
    vocabulary = measured.vocabulary
    if vocabulary.reinforcement:
        return []
    marks: list[object] = []
    if (stem := seed_stem(measured.run.name)) is not None:
        marks.append(("name", vocabulary.kind, stem))
    if "seed" in measured.run.settings and (settings := comparable(measured.run.all_settings)):
        marks.append(("settings", vocabulary.kind, frozenset(settings.items())))
    if scores := frozenset(m.identity for m in vocabulary.meanings.values() if m.split and m.direction):
        marks.append(("evaluation", vocabulary.kind, scores))
    return marks


def traits_of(measured: MeasuredRun, named_task: str | None) -> Traits:
    vocabulary = measured.vocabulary
    if measured.headline is None:
        return {"task": measured}  # With nothing to rank it by, it is a task of its own.
    headline = vocabulary.meanings[measured.headline]
    if named_task:
        return {"task": (named_task, headline.identity)}
    traits = {
        "task": (vocabulary.kind, headline.key),
        "reward functions": {vocabulary.meanings[key].function for key in vocabulary.keys(Role.FUNCTION)},
        "configured weights": measured.run.settings.get("reward_weights"),
        "unit of time": measured.run.step_name.partition(" ")[0],
        "evaluation size": evaluation_size(measured, headline.split),
    }
    for function, weight in measured.weights.items():
        traits[f"weight of {function}"] = weight
    if not vocabulary.reinforcement:
        traits["scores"] = {m.identity for m in vocabulary.meanings.values() if m.split and m.direction > 0}
    if headline.role == Role.LOSS:
        # A loss per token depends on the tokenizer, and a preference loss on its formula.
        traits["model type"] = measured.run.settings.get("model_type")
        traits["loss type"] = measured.run.settings.get("loss_type")
    return traits


def evaluation_size(measured: MeasuredRun, split: str) -> Roughly | None:
    timing = measured.vocabulary.evaluation_timing(split)
    if timing is None:
        return None
    seconds, rate = (measured.run.series[key].finite() for key in timing)
    return Roughly(seconds.values[0] * rate.values[0]) if seconds and rate else None
