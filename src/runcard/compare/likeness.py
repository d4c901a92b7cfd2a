"""Whether the levels of one metric mean the same in several groups. Other parts call `why_unlike`."""

import re
from collections.abc import Sequence

from runcard.compare.methods import last_method
from runcard.compare.results import ComparisonOptions, Differences, Group, Unlike
from runcard.names.hyperparameters import is_listed
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import Role
from runcard.names.name import parse
from runcard.names.named_settings import settings_in
from runcard.names.words import key_words, pieces_in

# Settings that say which data is used, and not how much of it or in what batches.
_DATA = re.compile(
    r"(.*[._])?(datasets?|data)([._](\d+\.)?(name|path|id|config|hf|files?|fingerprint))?"
    r"|(.*[._])?(train|val|eval|test)_files?|(.*\.)?(env|task)(_name|_id)?"
)
_OF_EVALUATION = re.compile(r"(^|[._])(eval|val|valid|validation|test)_")
_OF_TRAINING = re.compile(r"(^|[._])(train|prompt)_|fingerprint")
_RECORDED_FUNCTION = "code.reward."
_REWARD = re.compile(
    r"(.*\.)?(reward_(funcs?|functions?|fn|model|model_path|pretrain)|custom_reward_function\.(name|path))"
)
# In a setting of the author's own, these speak of a term of the reward or of the loss.
_OF_A_TERM = frozenset(
    ["reward", "rewards", "lambda", "alpha", "weight", "weights", "bonus", "penalty", "shaping"]
)
_KINDS_OF_REWARD = _OF_A_TERM | {"binary", "dense", "sparse", "shaped", "partial", "outcome", "process"}
_REWARD_VERSION = re.compile(r"rewards?[-_ ]?v(\d+)", re.I)
_OF_THE_UPDATE = frozenset(["kl", "entropy", "decay", "lora", "gae", "clip", "norm"])
_OBJECTIVE = re.compile(r"(.*\.)?(loss|loss_fn|objective|stage|pref_loss|rlhf_type|training_type)")


def why_unlike(groups: Sequence[Group], metric: Meaning, differences: Differences) -> Unlike | None:
    names = differing_among(groups, differences)
    data = [name for name in names if _is_data(name, groups)]
    if metric.split:
        data = [name for name in data if _chooses_evaluation(name, groups)]
    if data:
        return Unlike.DATA
    if any(_changes_reward(name, metric) for name in names):
        return Unlike.REWARD
    if metric.role == Role.REWARD and not metric.split and any(map(_may_be_a_term, names)):
        return Unlike.REWARD_SETTING
    if metric.role == Role.LOSS:
        methods = {last_method(group.original_name) for group in groups} - {None}
        if len(methods) > 1 or any(map(_OBJECTIVE.fullmatch, names)):
            return Unlike.OBJECTIVE
    return None


def on_other_data(groups: Sequence[Group], metric: Meaning, differences: Differences) -> list[Group]:
    """The few whose data alone keep most of the groups from being ranked."""
    if why_unlike(groups, metric, differences) != Unlike.DATA:
        return []
    sets: list[list[Group]] = []
    for group in groups:
        for peers in sets:
            if why_unlike([peers[0], group], metric, differences) != Unlike.DATA:
                peers.append(group)
                break
        else:
            sets.append([group])
    most = max(sets, key=len)
    if 2 * len(most) <= len(groups) or why_unlike(most, metric, differences):
        return []
    return [group for group in groups if group not in most]


def _may_be_a_term(name: str) -> bool:
    words = key_words(name.rpartition(".")[2])
    return not is_listed(name) and not _OF_A_TERM.isdisjoint(words) and _OF_THE_UPDATE.isdisjoint(words)


def name_other_rewards(groups: Sequence[Group]) -> bool:
    """Whether their names differ in a word for a kind of reward, or in its version."""
    kinds = {frozenset(pieces_in(group.original_name.lower())) & _KINDS_OF_REWARD for group in groups}
    return len(kinds) > 1 or _name_other_versions(groups)


def _name_other_versions(groups: Sequence[Group]) -> bool:
    versions = {frozenset(_REWARD_VERSION.findall(group.original_name)) for group in groups}
    return len(versions - {frozenset()}) > 1


def share_an_objective(
    groups: Sequence[Group], metric: Meaning, differences: Differences, options: ComparisonOptions
) -> bool:
    """Whether anything shows that a curve measures the same in all: the author, settings or names."""
    if options.has_declared_headline or options.of_declared_tasks.issuperset(groups):
        return True
    if metric.role in (Role.REWARD, Role.FUNCTION) and _name_other_versions(groups):
        return False
    if metric.split or metric.role == Role.FUNCTION or set(groups).isdisjoint(differences.unknown):
        return True
    variants = [group for group in groups if not parse(group.original_name.rpartition("/")[2]).role]
    return all(any(map(is_listed, settings_in(group.original_name))) for group in variants)


def differing_among(groups: Sequence[Group], differences: Differences) -> list[str]:
    """Of the settings that differ in an experiment, those that also differ among these groups."""
    names = []
    for setting in differences.varied:
        values = {setting.by_group[group.id] for group in groups if group.id in setting.by_group}
        if len(values) > 1:
            names.append(setting.name)
    for name in filter(None, differences.withheld):
        # One that no group saved was read from their names.
        if len({_saved_as(name, group) for group in groups} - {()}) != 1:
            names.append(name)
    return names


def _saved_as(short_name: str, group: Group) -> tuple[object, ...]:
    settings = group.members[0].run.all_settings
    return tuple(value for name, value in settings.items() if f".{name}".endswith(f".{short_name}"))


def _is_data(name: str, groups: Sequence[Group]) -> bool:
    """A switch such as `shuffle_dataset` chooses none."""
    values = [value for group in groups for value in _saved_as(name, group)]
    return bool(_DATA.fullmatch(name.lower())) and not any(isinstance(value, int | float) for value in values)


def _chooses_evaluation(name: str, groups: Sequence[Group]) -> bool:
    """A plain `dataset` gives the evaluation its items too, unless that has a setting of its own."""
    if _OF_EVALUATION.search(name):
        return True
    if _OF_TRAINING.search(name):
        return False
    saved = groups[0].members[0].run.all_settings
    return not any(
        isinstance(value, str) and _DATA.fullmatch(other) and _OF_EVALUATION.search(other)
        for other, value in saved.items()
    )


def _changes_reward(name: str, metric: Meaning) -> bool:
    if metric.role == Role.FUNCTION:
        return name == _RECORDED_FUNCTION + metric.function
    is_reward = metric.role in (Role.REWARD, Role.PENALISED_REWARD)
    return is_reward and (name.startswith(_RECORDED_FUNCTION) or bool(_REWARD.fullmatch(name)))
