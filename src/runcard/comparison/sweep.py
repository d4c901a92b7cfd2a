"""The settings that differ between groups: saved ones, or else what the log and the names reveal."""

import re
from collections.abc import Callable, Sequence

from runcard.model import Setting
from runcard.results import Group, Result, Varied

_BOOKKEEPING = {
    "seed",
    "data_seed",
    "logging_steps",
    "save_steps",
    "save_strategy",
    "eval_steps",
    "eval_strategy",
}
_IN_NAME = re.compile(r"(?<![a-z\d])([a-z]+)=?(\d+(?:\.\d+)?(?:e-?\d+)?)(?![a-z\d])")
_SEPARATED = re.compile(
    r"\b(lr|beta|bs|rank|temp|wd|kl)[-_](?=\d)|(?<=_)(lr|beta|bs|rank|temp|wd|kl)[-_](?=\d)"
)
_ABBREVIATIONS = {"lr": "learning_rate", "wd": "weight_decay", "temp": "temperature", "rank": "lora_rank"}
_NOT_SETTINGS = {"seed", "s", "run", "v", "exp", "trial", "version", "job"}


def meaningful_settings(result: Result) -> dict[str, Setting]:
    return {name: value for name, value in result.run.settings.items() if name not in _BOOKKEEPING}


def peak_rate(result: Result) -> float | None:
    """None if the log ends before the rate has stopped rising."""
    rate = result.summary.metrics.get(result.summary.words.key("learning_rate") or "")
    return rate.max if rate and (rate.constant or rate.last < rate.max) else None


def varied_settings(groups: Sequence[Group]) -> tuple[Varied, ...]:
    def from_log(group: Group) -> dict[str, Setting]:
        rates = [rate for rate in map(peak_rate, group.members) if rate]
        return {"learning_rate": float(f"{max(rates):.2g}")} if rates else {}

    origins: dict[str, Callable[[Group], dict[str, Setting]]] = {
        "settings": lambda group: _shared([meaningful_settings(member) for member in group.members]),
        "log": from_log,
        "name": lambda group: _shared([_from_name(member.original_name) for member in group.members]),
    }
    varied, settled = {}, set[str]()
    for origin, read in origins.items():
        known = {group.id: read(group) for group in groups}
        for name in sorted({name for values in known.values() for name in values} - settled):
            by_group = {group: values[name] for group, values in known.items() if name in values}
            # A better source that covers every group has the last word, even if it shows no difference.
            if len(by_group) == len(groups):
                settled.add(name)
            if len(set(by_group.values())) > 1 and (name not in varied or name in settled):
                varied[name] = Varied(name, origin, by_group)
    return tuple(varied.values())


def _shared(settings: list[dict[str, Setting]]) -> dict[str, Setting]:
    return {
        name: value
        for name, value in settings[0].items()
        if all(s.get(name, value) == value for s in settings)
    }


def _from_name(name: str) -> dict[str, Setting]:
    joined = _SEPARATED.sub(lambda match: match[1] or match[2], name.lower())
    pairs = ((_ABBREVIATIONS.get(word, word), float(digits)) for word, digits in _IN_NAME.findall(joined))
    return {word: value for word, value in pairs if word not in _NOT_SETTINGS and value < 1e9}
