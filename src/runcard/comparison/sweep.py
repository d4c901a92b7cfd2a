"""The settings that differ between groups: saved ones, or else what the log and the names reveal."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from runcard.hyperparameters import LISTED, UNSET, Fact, Facts, Setting, comparable, is_listed
from runcard.metrics.roles import Role
from runcard.results import Group, Origin, Result, Varied

_IN_NAME = re.compile(r"(?<![a-z\d])([a-z]+)=?(\d+(?:\.\d+)?(?:e-?\d+)?)(?![a-z\d])")
_SEPARATED = re.compile(
    r"\b(lr|beta|bs|rank|temp|wd|kl)[-_](?=\d)|(?<=_)(lr|beta|bs|rank|temp|wd|kl)[-_](?=\d)"
)
_ABBREVIATIONS = {"lr": "learning_rate", "wd": "weight_decay", "temp": "temperature", "rank": "lora_rank"}
_NOT_SETTINGS = {"seed", "s", "run", "v", "exp", "trial", "version", "job"}
# A larger number in a name is a date or an id.
_LARGEST_IN_NAME = 1e9


@dataclass(frozen=True)
class Differences:
    varied: tuple[Varied, ...]
    withheld: tuple[str | None, ...]

    def without_free_text(self) -> "Differences":
        """For an anonymous report: the name of a run, or of an unlisted setting, may hold any word."""
        return Differences(
            tuple(setting for setting in self.varied if setting.name in LISTED),
            tuple(name if name in LISTED else None for name in self.withheld),
        )


def peak_rate(result: Result) -> float | None:
    """None if the log ends before the rate has stopped rising."""
    rate = result.summary.of_role(Role.LEARNING_RATE)
    return rate.max if rate and (rate.constant or rate.last < rate.max) else None


def differences(groups: Sequence[Group]) -> Differences:
    if len(groups) == 1:
        return Differences((), ())
    varied: dict[str, Varied] = {}
    withheld = []
    # A better origin that covers every group has the last word, even if it shows no difference.
    settled: set[str] = set()
    for origin in Origin:
        for name, facts in sorted(_by_name(groups, origin).items()):
            if name in settled:
                continue
            if len(facts) == len(groups):
                settled.add(name)
            if len(set(facts.values())) == 1:
                continue
            values = _shown_values(name, origin, facts)
            if len(set(values.values())) < 2:
                withheld.append(name)
            elif name not in varied or name in settled:
                varied[name] = Varied(name, origin, values)
    return Differences(tuple(varied.values()), tuple(withheld))


def _by_name(groups: Sequence[Group], origin: Origin) -> dict[str, dict[Group, Fact]]:
    by_name: dict[str, dict[Group, Fact]] = defaultdict(dict)
    for group in groups:
        for name, value in _read(group, origin).items():
            by_name[name][group] = value
    return by_name


def _read(group: Group, origin: Origin) -> Facts:
    if origin == Origin.SETTINGS:
        return _shared([comparable(member.run.all_settings) for member in group.members])
    if origin == Origin.NAME:
        return _shared([_from_name(member.original_name) for member in group.members])
    rates = [rate for rate in map(peak_rate, group.members) if rate]
    return {"learning_rate": float(f"{max(rates):.2g}")} if rates else {}


def _shown_values(name: str, origin: Origin, facts: Mapping[Group, Fact]) -> dict[str, Setting]:
    """By the group's id. None at all, unless each may be shown."""
    values = {}
    for group, fact in facts.items():
        run = group.members[0].run
        if isinstance(fact, tuple):
            return {}
        if origin != Origin.SETTINGS and fact is not None:
            values[group.id] = fact
        elif is_listed(name) and name not in run.withheld:
            values[group.id] = run.settings.get(name, UNSET)
        else:
            return {}
    return values


def _shared(members: list[Facts]) -> Facts:
    """What the first member has and no other contradicts."""
    first, *others = members
    return {
        name: value
        for name, value in first.items()
        if all(other.get(name, value) == value for other in others)
    }


def _from_name(name: str) -> Facts:
    joined = _SEPARATED.sub(lambda match: match[1] or match[2], name.lower())
    found: Facts = {}
    for word, digits in _IN_NAME.findall(joined):
        if word not in _NOT_SETTINGS and float(digits) < _LARGEST_IN_NAME:
            found[_ABBREVIATIONS.get(word, word)] = float(digits)
    return found
