"""The settings that differ between groups: saved ones, or else what the log and the names reveal.

Other parts call `differences`.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from runcard.compare.results import Differences, Group, Origin, Varied
from runcard.link.measures import peak_rate
from runcard.names.hyperparameters import (
    UNSET,
    Fact,
    Facts,
    Setting,
    comparable,
    is_listed,
    short_names,
    showable,
)
from runcard.names.name import parse
from runcard.names.named_settings import settings_in

# A state file gives these even where no settings were saved, and they mostly follow from others.
_FROM_ANY_LOG = {"max_steps", "train_batch_size", "num_train_epochs"}
_FEW_SETTINGS = 30
_MODEL = re.compile(r"(.*\.)?((base_)?model([._](name|id|path|name_or_path))?|pretrain)")


def differences(groups: Sequence[Group]) -> Differences:
    if len(groups) == 1:
        return Differences()
    saved = _without_naming_columns({group: _saved(group) for group in groups})
    varied: dict[str, Varied] = {}
    withheld = []
    # A better origin that covers every group has the last word, even if it shows no difference.
    settled: set[str] = set()
    for origin in Origin:
        by_name = _saved_by_name(saved) if origin == Origin.SETTINGS else _revealed_by_name(groups, origin)
        differing = [name for name, facts in sorted(by_name.items()) if len(set(facts.values())) > 1]
        for name, short in short_names(_without_tables(differing)).items():
            if origin != Origin.SETTINGS and name in settled:
                continue
            values = _shown_values(name, origin, by_name[name])
            if len(set(values.values())) < 2:
                withheld.append(short)
            elif short not in varied or len(values) > len(varied[short].by_group):
                varied[short] = Varied(short, origin, values)
        settled |= {name.rpartition(".")[2] for name, facts in by_name.items() if _covers(facts, groups)}
        settled |= {"learning_rate"} if "lr" in settled else set()
    if not any(map(_MODEL.fullmatch, [*varied, *withheld])) and (sizes := _sizes_in_names(groups)):
        varied[sizes.name] = sizes
    most = max(len(facts) for facts in saved.values())
    unknown = tuple(
        group
        for group, facts in saved.items()
        if facts.keys() <= _FROM_ANY_LOG or most - len(facts) > max(_FEW_SETTINGS, most / 2)
    )
    return Differences(_bundled(list(varied.values()), groups), tuple(withheld), unknown)


def _sizes_in_names(groups: Sequence[Group]) -> Varied | None:
    """No gap is put down to a setting between a `0.5B` and a `7B`, even if no model was saved."""
    by_group: dict[str, Setting] = {}
    for group in groups:
        sizes = {size for part in group.original_name.split("/") for size in parse(part).sizes}
        if len(sizes) == 1:
            by_group[group.id] = sizes.pop().upper()
    return Varied("model", Origin.NAME, by_group) if len(set(by_group.values())) > 1 else None


def _saved(group: Group) -> Facts:
    return _shared([comparable(member.run.all_settings) for member in group.members])


def _without_naming_columns(saved: dict[Group, Facts]) -> dict[Group, Facts]:
    """The column of a table that names its runs adds nothing to their names."""
    mention = set()
    for group, facts in saved.items():
        run = group.members[0].run
        configured = run.configured_names
        for name, value in facts.items():
            is_its_name = run.in_table and value == group.original_name and name not in configured
            if not is_its_name:
                mention.add(name)
    rest = {group: {n: v for n, v in facts.items() if n in mention} for group, facts in saved.items()}
    first, *others = rest.values()
    # Without the column, these runs would be said to have the same settings.
    if first and all(facts == first for facts in others):
        return saved
    return rest


def _covers(facts: Mapping[Group, Fact], groups: Sequence[Group]) -> bool:
    return sum(fact is not None for fact in facts.values()) == len(groups)


def _without_tables(names: list[str]) -> list[str]:
    """A table differs only by what is in it."""
    tables = {name.rpartition(".")[0] for name in names}
    return [name for name in names if name not in tables]


def _saved_by_name(saved: Mapping[Group, Facts]) -> dict[str, dict[Group, Fact]]:
    """Where two groups saved settings of one kind, one that only the first has is unset in the second."""
    by_name: dict[str, dict[Group, Fact]] = defaultdict(dict)
    for group, facts in saved.items():
        for name, value in facts.items():
            by_name[name][group] = value
    kinds = {group: facts.keys() - _FROM_ANY_LOG for group, facts in saved.items()}
    for name, values in by_name.items():
        if len(values) < len(saved) and name not in _FROM_ANY_LOG and not _is_recorded_apart(name):
            saved_by_other = kinds[next(iter(values))]
            values |= {
                g: None for g in saved if g not in values and _are_of_one_kind(kinds[g], saved_by_other)
            }
    return by_name


def _are_of_one_kind(names: set[str], other: set[str]) -> bool:
    """Where a great many are missing, a whole file is."""
    return 2 * len(names & other) > len(names) and len(other - names) <= max(_FEW_SETTINGS, len(other) / 2)


def _is_recorded_apart(name: str) -> bool:
    """Every run has versions, code and data, whether or not they were noted."""
    return name.endswith("_version") or name.startswith("code.") or name == "data.fingerprint"


def _revealed_by_name(groups: Sequence[Group], origin: Origin) -> dict[str, dict[Group, Fact]]:
    by_name: dict[str, dict[Group, Fact]] = defaultdict(dict)
    for group in groups:
        if origin == Origin.NAME:
            facts = _shared([settings_in(member.original_name) for member in group.members])
        else:
            rates = [rate for member in group.members if (rate := peak_rate(member.measured))]
            facts = {"learning_rate": float(f"{max(rates):.2g}")} if rates else {}
        for name, value in facts.items():
            by_name[name][group] = value
    return by_name


def _shown_values(name: str, origin: Origin, facts: Mapping[Group, Fact]) -> dict[str, Setting]:
    """By the group's id. None at all, unless each may be shown."""
    values = {}
    for group, fact in facts.items():
        if isinstance(fact, tuple) or (origin == Origin.SETTINGS and name in group.members[0].run.withheld):
            return {}
        value = UNSET if fact is None else showable(name, fact) if origin == Origin.SETTINGS else fact
        if value is None:
            return {}
        values[group.id] = value
    return values


def _shared(members: list[Facts]) -> Facts:
    """What the first member has and no other contradicts."""
    first, *others = members
    return {
        name: value
        for name, value in first.items()
        if all(other.get(name, value) == value for other in others)
    }


def _bundled(varied: list[Varied], groups: Sequence[Group]) -> tuple[Varied, ...]:
    """The most telling first. Of settings that always change together, the first stands for all."""
    names = " ".join(group.original_name for group in groups).lower()

    def obscurity(setting: Varied) -> tuple[bool, bool, bool, bool, int]:
        words = setting.name.lower().replace(".", "_").split("_")
        spelled_out = any(len(word) > 3 and word in names for word in words) or all(
            str(setting.by_group.get(group.id)).removesuffix(".0").replace("e-0", "e-").lower()
            in group.original_name.lower()
            for group in groups
        )
        derived = setting.name in _FROM_ANY_LOG or _is_recorded_apart(setting.name)
        is_model, values = bool(_MODEL.fullmatch(setting.name)), len(set(setting.by_group.values()))
        return derived, not is_model, not spelled_out, not is_listed(setting.name), -values

    saved = [setting for setting in varied if setting.origin == Origin.SETTINGS]
    # What a name spells out is mostly a saved setting, by another word.
    varied = [
        s
        for s in varied
        if s.origin != Origin.NAME or not any(s.by_group.items() <= o.by_group.items() for o in saved)
    ]
    bundled: list[Varied] = []
    for setting in sorted(varied, key=obscurity):
        leaders = (other.name for other in bundled if not other.follows and _move_together(other, setting))
        bundled.append(replace(setting, follows=next(leaders, None)))
    return tuple(bundled)


def _move_together(first: Varied, second: Varied) -> bool:
    if first.by_group.keys() != second.by_group.keys():
        return False
    pairs = {(first.by_group[group], second.by_group[group]) for group in first.by_group}
    if not len(pairs) == len({one for one, _ in pairs}) == len({other for _, other in pairs}):
        return False
    numbers = sorted(
        (one, other) for one, other in pairs if not isinstance(one, str) and not isinstance(other, str)
    )
    # In a random search every run has values of its own, and yet no setting follows another.
    followers = [other for _, other in numbers]
    return followers in (sorted(followers), sorted(followers, reverse=True))
