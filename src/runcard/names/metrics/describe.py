"""What a key means by itself: as the table lists it, or as its words suggest."""

import re
from dataclasses import replace
from functools import lru_cache

from runcard.names.metrics.meaning import ENTRY_OF, EVALUATION, Meaning, in_role, of_function, plain
from runcard.names.metrics.roles import Basis, Role
from runcard.names.metrics.scores import METRICS, metric_spelled
from runcard.names.metrics.table import DOWN, ENTRIES, EVALUATED, FAMILIES, UP
from runcard.names.metrics.words import (
    FUNCTION_NAMES,
    OTHER_THINGS,
    STATISTICS,
    guess_role,
    guess_role_in_folder,
    rank_of_guess,
    telling_words,
    words_of,
)
from runcard.names.words import written_words

LISTED_KEYS = {key: (entry.role, rank) for entry in ENTRIES for rank, key in enumerate(entry.keys.split())}
_EVALUATION = re.compile(r"(?:(?:eval|val|valid|validation|test)[_/])+|val-(?=core/|aux/)", re.I)
_TRAINING = re.compile(r"^train[_/]", re.I)
_SPLIT_WORDS = dict.fromkeys(("eval", "val", "valid", "validation", "dev"), EVALUATION) | {"test": "test"}
# In TRL's PPO trainer, `val/` stands for the value function.
_NOT_EVALUATION = {"val/ratio", "val/ratio_var", "val/clipfrac_avg", "val/num_eos_tokens"}
_FUNCTION = re.compile(r"(?:self_distillation/)?rewards/(.+?)(?:/(mean|std|group_std))?", re.S)
_RESPELLED_FUNCTION = re.compile(
    r"(?:rewards?\s*[/.]|rewards[\s_-])[\s/_]*(.+?)(?:[\s/_.-]+(mean|avg|std|group_std))?", re.S | re.I
)
# Under `reward/`, people also file figures that are worked out from the reward.
_NO_FUNCTION = OTHER_THINGS | {"mean", "fraction", "zero", "group", "normalized", "advantage", "at", "kl"}
_SPREADS = ("std", "group_std")
_READINGS = {DOWN: "Lower is better.", UP: "Higher is better."}


def _score_families(*, worded: bool) -> list[tuple[str, str, int, str]]:
    """The table of scores as further `FAMILIES`, one for each direction."""
    families = []
    for direction, reading in _READINGS.items():
        metrics = [metric for metric in METRICS if metric.direction == direction]
        endings = [metric.logged for metric in metrics]
        if worded:
            endings += [metric.worded for metric in metrics]
        families.append((rf"(^|[_/])({'|'.join(filter(None, endings))})$", "objective", direction, reading))
    return families


_FAMILIES_BY_TEXT = (*FAMILIES, *_score_families(worded=False))
_FAMILIES_BY_WORDS = (*FAMILIES, *_score_families(worded=True))


def split_of(key: str, prefixes: tuple[str, ...] = ()) -> tuple[str, str]:
    """The evaluation set, if any, and the rest of the key. `prefixes` are those of the run's named sets."""
    if key.lower() in LISTED_KEYS or key in _NOT_EVALUATION:
        return "", key
    for pattern, base in EVALUATED:
        if match := re.fullmatch(pattern, key):
            return match[1] or EVALUATION, base
    prefix = next((p for p in prefixes if key.startswith(p) and p != "train_"), None)
    if prefix:
        return prefix.removeprefix("eval_").rstrip("_") or EVALUATION, key.removeprefix(prefix)
    if guess_role(key, in_rl=False) == Role.ENDED:
        return "", key
    return _split_by_prefix(key) or _split_by_words(key) or ("", _TRAINING.sub("", key))


def literal_identity(key: str) -> str:
    """The key with one spelling for its prefix, and nothing else read into it."""
    split, base = _split_by_prefix(key) or ("", _TRAINING.sub("", key))
    return plain(key, base, split).identity


def _split_by_prefix(key: str) -> tuple[str, str] | None:
    match = _EVALUATION.match(key)
    if not match:
        return None
    return "test" if key.lower().startswith("test") else EVALUATION, key[match.end() :]


def _split_by_words(key: str) -> tuple[str, str] | None:
    """As in `Loss/val` or `valAcc`. The rest must be a score: `format_valid` is no evaluation."""
    words = written_words(key)
    if len(words) < 2 or _FUNCTION.fullmatch(_TRAINING.sub("", key)):
        return None
    for mark, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
        if split := _SPLIT_WORDS.get(words_of(mark)[0]):
            base = "_".join(rest)
            role = guess_role(base, in_rl=False)
            metric = metric_spelled(base.lower())
            is_score = _in_family(key, base, split) or (metric and metric.direction)
            if ENTRY_OF[role].direction if role else is_score:
                return split, base
    return None


@lru_cache(maxsize=8192)
def describe(key: str, prefixes: tuple[str, ...] = (), *, in_rl: bool = False) -> Meaning:
    split, base = split_of(key, prefixes)
    return _listed(key, base, split) or _guessed(key, base, split, in_rl) or without_role(key, base, split)


def is_listed(key: str) -> bool:
    """Whether the table gives this very spelling a role or a direction."""
    split, base = split_of(key)
    if _split_by_words(key) and not _split_by_prefix(key):
        split, base = "", key
    meaning = _listed(key, base, split) or _in_family(key, base, split)
    return bool(meaning and (meaning.role or meaning.direction))


def without_role(key: str, base: str, split: str) -> Meaning:
    if meaning := _in_family(key, base, split):
        return meaning
    joined = "_".join(words_of(" ".join(telling_words(base))))
    for pattern, section, direction, reading in _FAMILIES_BY_WORDS:
        if re.search(pattern, joined):
            return replace(plain(key, base, split), section=section, direction=direction, help=reading)
    metric = metric_spelled(base.lower())
    if metric and metric.direction:
        reading = _READINGS[metric.direction]
        return replace(plain(key, base, split), section="objective", direction=metric.direction, help=reading)
    return plain(key, base, split)


def _in_family(key: str, base: str, split: str) -> Meaning | None:
    for pattern, section, direction, reading in _FAMILIES_BY_TEXT:
        if re.search(pattern, base, re.I):
            return replace(plain(key, base, split), section=section, direction=direction, help=reading)
    return None


def _listed(key: str, base: str, split: str) -> Meaning | None:
    if base.lower() in LISTED_KEYS:
        role, rank = LISTED_KEYS[base.lower()]
        if _split_by_words(key) and not _split_by_prefix(key):
            return in_role(key, role, split, rank_of_guess(base, evaluation=True), Basis.GUESSED)
        return in_role(key, role, split, rank, Basis.LISTED)
    match = _FUNCTION.fullmatch(base)
    if not match or _is_statistic(match[1].rpartition("/")[2]):
        return None
    return _function(key, match[1], match[2], split, Basis.LISTED)


def _is_statistic(name: str) -> bool:
    """`rewards/mean` and `rewards/format/max` name no function."""
    words = set(words_of(name))
    return bool(words) and words <= STATISTICS | {"mean"}


def _guessed(key: str, base: str, split: str, in_rl: bool) -> Meaning | None:
    if role := guess_role(base, in_rl=in_rl) or guess_role_in_folder(base):
        return in_role(key, role, split, rank_of_guess(base, evaluation=bool(split)), Basis.GUESSED)
    if match := _RESPELLED_FUNCTION.fullmatch(base):
        words = words_of(match[1])
        # Whoever writes `rewards` or a statistic after the name follows TRL, where any name is a function's.
        as_trl = base.lower().startswith("rewards") or match[2]
        if words and words[-1] not in STATISTICS and (as_trl or _NO_FUNCTION.isdisjoint(words)):
            return _function(key, match[1], (match[2] or "").lower(), split, Basis.GUESSED)
    return _named_function(key, base, split)


def _named_function(key: str, base: str, split: str) -> Meaning | None:
    """As in `format_reward`. Many other things end in `reward`, so the name must be a usual one."""
    folder = base.rpartition("/")[0]
    if "reward" in words_of(folder) and words_of(folder)[-1] != "reward":
        return None
    named = [word for word in telling_words(base) if word.lower() != "std"]
    words = set(words_of(" ".join(named)))
    if "reward" not in words or words.isdisjoint(FUNCTION_NAMES) or not words.isdisjoint(OTHER_THINGS):
        return None
    statistic = "std" if "std" in words_of(base) else None
    return _function(key, "_".join(named), statistic, split, Basis.GUESSED)


def _function(key: str, name: str, statistic: str | None, split: str, basis: Basis) -> Meaning:
    meaning = of_function(
        key, Role.FUNCTION_STD if statistic in _SPREADS else Role.FUNCTION, name, split, basis
    )
    if statistic == "group_std":
        return replace(meaning, help="This function's standard deviation within a group.")
    return meaning
