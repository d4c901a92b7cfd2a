"""Look up what a run's keys mean."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from runcard.metrics.roles import REINFORCEMENT, Kind, Role
from runcard.metrics.table import (
    ENTRIES,
    EVALUATED,
    FAMILIES,
    NEITHER,
    OVERALL_SCORES,
    PENALTIES,
    RL_LOSS,
    SHAPING,
    UP,
)
from runcard.wording import uncapital

_BY_KEY = {key: (entry, rank) for entry in ENTRIES for rank, key in enumerate(entry.keys.split())}
_POSITION = {entry.role: position for position, entry in enumerate(ENTRIES)}
_EVALUATION = re.compile(r"(eval[_/]|(?:val|valid|validation)[_/]|test[_/])", re.I)
_TRAINING = re.compile(r"^train[_/]", re.I)
_COMPONENT = re.compile(r"rewards/(.+?)(?:/(mean|std))?", re.S)
# In TRL's PPO trainer, `val/` stands for the value function.
_NOT_EVALUATION = {"val/ratio", "val/ratio_var", "val/clipfrac_avg", "val/num_eos_tokens"}
_SIGNS_OF_GRPO = {
    Role.REWARD_STD,
    Role.FUNCTION,
    Role.TIED,
    Role.LENGTH,
    Role.TRUNCATED,
    Role.KL,
    Role.SEQUENCE_KL,
}


@dataclass(frozen=True)
class Meaning:
    key: str
    # None for a key that has no entry in the table.
    role: Role | None
    title: str
    section: str
    direction: int
    help: str
    # The same for every spelling of a metric, in training and in evaluation.
    topic: str
    # Empty in training; else "evaluation", or the name of the evaluation set.
    split: str = ""
    function: str = ""
    order: tuple[int, int] = (len(ENTRIES), 0)

    @property
    def label(self) -> str:
        """A name that tells training from evaluation."""
        if not self.split:
            return self.title
        named = f"Evaluation {uncapital(self.title) if self.role in _POSITION else self.title}"
        return named if self.split == "evaluation" else f"{named} ({self.split})"

    @property
    def identity(self) -> str:
        """Equal in two runs if they log the same thing, however they spell it."""
        if self.split in ("", "evaluation"):
            return f"eval_{self.topic}" if self.split else self.topic
        return f"eval_{self.split}_{self.topic}"

    @property
    def is_overall_score(self) -> bool:
        return bool(re.fullmatch(OVERALL_SCORES, self.topic, re.I))

    @property
    def is_penalty(self) -> bool:
        return bool(re.search(PENALTIES, self.function, re.I))

    @property
    def is_shaping(self) -> bool:
        return bool(re.search(SHAPING, self.key, re.I))


@dataclass(frozen=True)
class Vocabulary:
    """The meanings of one run's keys, in the order in which a page shows them."""

    meanings: dict[str, Meaning]
    kind: Kind

    @property
    def reinforcement(self) -> bool:
        return self.kind in REINFORCEMENT

    def keys(self, role: Role, *, evaluation: bool = False) -> list[str]:
        return [m.key for m in self.meanings.values() if m.role == role and bool(m.split) == evaluation]

    def key(self, role: Role, *, evaluation: bool = False) -> str | None:
        return next(iter(self.keys(role, evaluation=evaluation)), None)

    def why_missing(self, role: Role) -> str:
        """For the list of what was not checked."""
        return f"`{usual_key(role)}` is not logged"

    def same_topic(self, key: str) -> list[str]:
        """`key` with its training or evaluation counterparts, training first."""
        topic = self.meanings[key].topic
        return [m.key for m in self.meanings.values() if m.topic == topic]

    def evaluation_timing(self, split: str) -> tuple[str, str] | None:
        """The keys of that evaluation set's seconds and samples per second."""
        keys = {m.topic: m.key for m in self.meanings.values() if m.split == split}
        if not split or not keys.keys() >= {"runtime", "samples_per_second"}:
            return None
        return keys["runtime"], keys["samples_per_second"]

    def find(self, name: str) -> str | None:
        """The run's own key for `name`, which may be another framework's spelling."""
        if name in self.meanings:
            return name
        wanted = {name, _describe(name, ()).identity}
        return next((m.key for m in self.meanings.values() if m.identity in wanted), None)


@lru_cache(maxsize=64)
def vocabulary_of(keys: tuple[str, ...]) -> Vocabulary:
    prefixes = _evaluation_prefixes(keys)
    found = sorted((_describe(key, prefixes) for key in keys), key=lambda m: (m.order, bool(m.split), m.key))
    kind = _kind(found)
    meanings: dict[str, Meaning] = {}
    taken: set[str] = set()
    for meaning in found:
        if kind in REINFORCEMENT and meaning.role == Role.LOSS:
            meaning = replace(
                meaning, role=RL_LOSS.role, section=RL_LOSS.section, direction=NEITHER, help=RL_LOSS.help
            )
        # In Stable-Baselines3, `entropy_loss` is minus the entropy; elsewhere it is the entropy.
        negated = meaning.key.endswith("entropy_loss") and "rollout/ep_rew_mean" in keys
        if meaning.identity in taken or negated:
            reading = "" if negated else meaning.help
            meaning = replace(meaning, role=None, title=meaning.key, topic=meaning.key, help=reading)
        taken.add(meaning.identity)
        meanings[meaning.key] = meaning
    return Vocabulary(meanings, kind)


def with_slashes(flattened: str) -> str:
    """A key from a file's name, where slashes have become underscores."""
    return next((key for key in _BY_KEY if key.replace("/", "_") == flattened), flattened)


@lru_cache(maxsize=4096)
def is_known(key: str) -> bool:
    """Whether `key` names something that training logs hold and other tables seldom do."""
    meaning = _describe(key, ())
    return bool(meaning.role or meaning.direction)


@lru_cache(maxsize=4096)
def is_evaluation(key: str) -> bool:
    split, _ = _split(key, ())
    return bool(split)


@lru_cache(maxsize=4096)
def role_of(key: str) -> Role | None:
    """By the key alone. `vocabulary_of` knows better, since it sees the run's other keys."""
    return _describe(key, ()).role


def usual_key(role: Role) -> str:
    """As TRL spells it."""
    if role == Role.FUNCTION:
        return "rewards/…"
    return next(entry.keys.split()[0] for entry in (*ENTRIES, RL_LOSS) if entry.role == role)


def _evaluation_prefixes(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The Trainer times each evaluation set under its own prefix, which reveals the sets' names."""
    timed = (key.removesuffix("runtime") for key in keys if key.endswith("_runtime"))
    return tuple(sorted((p for p in timed if f"{p}samples_per_second" in keys), key=len, reverse=True))


def _split(key: str, prefixes: tuple[str, ...]) -> tuple[str, str]:
    if key.lower() in _BY_KEY or key in _NOT_EVALUATION:
        return "", key
    for pattern, plain in EVALUATED:
        if match := re.fullmatch(pattern, key):
            return match[1] or "evaluation", plain
    prefix = next((p for p in prefixes if key.startswith(p) and p != "train_"), None)
    if prefix:
        return prefix.removeprefix("eval_").rstrip("_") or "evaluation", key.removeprefix(prefix)
    if match := _EVALUATION.match(key):
        return "test" if key.lower().startswith("test") else "evaluation", key[match.end() :]
    return "", _TRAINING.sub("", key)


def _describe(key: str, prefixes: tuple[str, ...]) -> Meaning:
    split, base = _split(key, prefixes)
    if known := _BY_KEY.get(base.lower()):
        entry, rank = known
        return Meaning(
            key, entry.role, entry.title, entry.section, entry.direction, entry.help,
            topic=entry.keys.split()[0], split=split, order=(_POSITION[entry.role], rank),
        )  # fmt: skip
    if match := _COMPONENT.fullmatch(base):
        return _component(key, split, name=match[1], spread=match[2] == "std")
    for pattern, section, direction, reading in FAMILIES:
        if re.search(pattern, base, re.I):
            return Meaning(key, None, base, section, direction, reading, base, split)
    return Meaning(key, None, base, "other", NEITHER, "", base, split)


def _component(key: str, split: str, name: str, spread: bool) -> Meaning:
    if spread:
        role, title, direction, topic = Role.FUNCTION_STD, f"Spread of {name}", NEITHER, f"rewards/{name}/std"
        reading = "This function's standard deviation over the batch."
    else:
        role, title, direction, topic = Role.FUNCTION, name, UP, f"rewards/{name}"
        reading = "One reward function, before its weight."
    order = (_POSITION[Role.TIED], 2 if spread else 1)
    return Meaning(key, role, title, "reward", direction, reading, topic, split, name, order)


def _kind(meanings: list[Meaning]) -> Kind:
    roles = {meaning.role for meaning in meanings}
    if roles & {Role.CHOSEN, Role.REJECTED, Role.PREFERENCE_ACCURACY}:
        return Kind.PREFERENCE
    rewards = [meaning for meaning in meanings if meaning.role == Role.REWARD]
    trained_on_reward = any(not reward.split for reward in rewards)
    # A supervised run may be evaluated by a reward.
    if trained_on_reward or (rewards and (Role.LOSS not in roles or Role.FUNCTION in roles)):
        if Role.VALUE_LOSS in roles:
            return Kind.PPO
        by_trl = any(reward.key == "reward" for reward in rewards)
        return Kind.GRPO if by_trl or roles & _SIGNS_OF_GRPO else Kind.PPO
    if roles & {Role.LOSS, Role.ACCURACY, Role.F1, Role.TOKEN_ACCURACY}:
        return Kind.SUPERVISED
    return Kind.OTHER
