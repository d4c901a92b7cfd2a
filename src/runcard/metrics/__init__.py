"""Look up what a run's keys mean."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from runcard.metrics.table import ENTRIES, EVALUATED, FAMILIES, NEITHER, RL_LOSS, UP
from runcard.wording import uncapital

_BY_KEY = {key: (entry, rank) for entry in ENTRIES for rank, key in enumerate(entry.keys.split())}
_POSITION = {entry.role: position for position, entry in enumerate(ENTRIES)}
_EVALUATION = re.compile(r"(eval[_/]|(?:val|valid|validation)[_/]|test[_/])", re.I)
_TRAINING = re.compile(r"^train[_/]", re.I)
_COMPONENT = re.compile(r"rewards/(.+?)(?:/(mean|std))?", re.S)
# In TRL's PPO trainer, `val/` stands for the value function.
_NOT_EVALUATION = {"val/ratio", "val/ratio_var", "val/clipfrac_avg", "val/num_eos_tokens"}


@dataclass(frozen=True)
class Meaning:
    key: str
    role: str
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


@dataclass(frozen=True)
class Vocabulary:
    """The meanings of one run's keys, in the order in which a page shows them."""

    meanings: dict[str, Meaning]
    kind: str

    @property
    def reinforcement(self) -> bool:
        return self.kind in ("grpo", "ppo")

    def keys(self, role: str, *, evaluation: bool = False) -> list[str]:
        return [m.key for m in self.meanings.values() if m.role == role and bool(m.split) == evaluation]

    def key(self, role: str, *, evaluation: bool = False) -> str | None:
        return next(iter(self.keys(role, evaluation=evaluation)), None)

    def same_topic(self, key: str) -> list[str]:
        """`key` with its training or evaluation counterparts, training first."""
        topic = self.meanings[key].topic
        return [m.key for m in self.meanings.values() if m.topic == topic]

    def find(self, name: str) -> str | None:
        """The run's own key for `name`, which may be another framework's spelling."""
        if name in self.meanings:
            return name
        wanted = {name, _describe(name, ()).identity}
        return next((m.key for m in self.meanings.values() if m.identity in wanted), None)


@lru_cache(maxsize=64)
def vocabulary(keys: tuple[str, ...]) -> Vocabulary:
    prefixes = _evaluation_prefixes(keys)
    found = sorted((_describe(key, prefixes) for key in keys), key=lambda m: (m.order, bool(m.split), m.key))
    kind = _kind(found)
    meanings: dict[str, Meaning] = {}
    taken: set[str] = set()
    for meaning in found:
        if kind in ("grpo", "ppo") and meaning.role == "loss":
            meaning = replace(
                meaning, role=RL_LOSS.role, section=RL_LOSS.section, direction=NEITHER, help=RL_LOSS.help
            )
        # In Stable-Baselines3, `entropy_loss` is minus the entropy; elsewhere it is the entropy.
        negated = meaning.key.endswith("entropy_loss") and "rollout/ep_rew_mean" in keys
        if meaning.identity in taken or negated:
            reading = "" if negated else meaning.help
            meaning = replace(meaning, role="", title=meaning.key, topic=meaning.key, help=reading)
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
            return Meaning(key, "", base, section, direction, reading, base, split)
    return Meaning(key, "", base, "other", NEITHER, "", base, split)


def _component(key: str, split: str, name: str, spread: bool) -> Meaning:
    if spread:
        role, title, direction, topic = "function_std", f"Spread of {name}", NEITHER, f"rewards/{name}/std"
        reading = "This function's standard deviation over the batch."
    else:
        role, title, direction, topic = "function", name, UP, f"rewards/{name}"
        reading = "One reward function, before its weight."
    order = (_POSITION["tied"], 1 + spread)
    return Meaning(key, role, title, "reward", direction, reading, topic, split, name, order)


def _kind(meanings: list[Meaning]) -> str:
    roles = {meaning.role for meaning in meanings}
    if roles & {"chosen", "rejected", "preference_accuracy"}:
        return "preference"
    if any(
        meaning.role == "reward" and (not meaning.split or "loss" not in roles or "function" in roles)
        for meaning in meanings
    ):
        if "value_loss" in roles:
            return "ppo"
        grouped = {"reward_std", "function", "tied", "length", "truncated", "kl", "sequence_kl"}
        trainer_keys = any(meaning.key == "reward" for meaning in meanings)
        return "grpo" if roles & grouped or trainer_keys else "ppo"
    return "supervised" if roles & {"loss", "accuracy", "f1", "token_accuracy"} else "other"
