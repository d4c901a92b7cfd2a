"""Which runs may be ranked against each other."""

from collections.abc import Mapping, Sequence

from runcard.naming import without_seed
from runcard.results import Result

Traits = Mapping[str, object]


def split_by_task(results: Sequence[Result], named: Sequence[str | None]) -> list[list[int]]:
    """Positions by task. Runs share a task unless their logs, or the `named` tasks, show a difference."""
    # A run that died before its third evaluation has another headline, but must stay with its peers.
    evaluated = {mark: r for r in results if r.summary.headline_is_evaluation for mark in _kinship(r)}
    models = [
        r if r.summary.headline_is_evaluation else next(filter(None, map(evaluated.get, _kinship(r))), r)
        for r in results
    ]
    return agreeing([_traits(model, name, at) for at, (model, name) in enumerate(zip(models, named))])


def _kinship(result: Result) -> list[object]:
    """What a run shares with its peers even if it stopped early: its name, settings or evaluation."""
    words, stem = result.summary.words, without_seed(result.run.name)
    scores = frozenset(m.identity for m in words.meanings.values() if m.split and m.direction)
    settings = frozenset(item for item in result.run.settings.items() if "seed" not in item[0])
    marks = [stem is not None and (stem,), "seed" in result.run.settings and settings, scores]
    return [] if words.reinforcement else [(words.kind, mark) for mark in marks if mark]


def agreeing(traits: Sequence[Traits]) -> list[list[int]]:
    """Clusters of positions within which no trait has two values. An unknown trait agrees with any."""
    clusters: list[tuple[dict[str, object], list[int]]] = []
    for position, own in enumerate(traits):
        known = {name: value for name, value in own.items() if value is not None}
        for shared, members in clusters:
            if all(_same(shared.get(name, value), value) for name, value in known.items()):
                shared.update(known | shared)
                members.append(position)
                break
        else:
            clusters.append((known, [position]))
    return [members for _, members in clusters]


class Roughly(float):
    """A measured trait, which agrees with values within a tenth of it."""


def _same(first: object, second: object) -> bool:
    if isinstance(first, Roughly) and isinstance(second, Roughly):
        return abs(first - second) <= 0.1 * max(abs(first), abs(second))
    return first == second


def _traits(result: Result, named: str | None, position: int) -> Traits:
    summary, words, settings = result.summary, result.summary.words, result.run.settings
    if summary.headline is None:
        return {"task": position}
    headline = words.meanings[summary.headline]
    if named:
        return {"task": (named, headline.identity)}
    functions = frozenset(words.meanings[key].function for key in words.keys("function"))
    scores = frozenset(m.identity for m in words.meanings.values() if m.split and m.direction > 0)
    return {
        "task": (words.kind, headline.key, functions, None if words.reinforcement else scores),
        **{f"weight of {name}": weight for name, weight in result.diagnosis.weights.items()},
        "unit of time": result.run.step_name.partition(" ")[0],
        "configured weights": settings.get("reward_weights"),
        # A loss per token depends on the tokenizer, and a preference loss on its formula.
        "model type": settings.get("model_type") if headline.role == "loss" else None,
        "loss type": settings.get("loss_type") if headline.role == "loss" else None,
        "evaluation size": _evaluation_size(result, headline.split),
    }


def _evaluation_size(result: Result, split: str) -> Roughly | None:
    timing = {m.topic: m.key for m in result.summary.words.meanings.values() if split and m.split == split}
    seconds, rate = (
        result.summary.metrics.get(timing.get(name, "")) for name in ("runtime", "samples_per_second")
    )
    return Roughly(seconds.first * rate.first) if seconds and rate else None
