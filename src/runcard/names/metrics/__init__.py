"""Look up what a run's keys mean."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from runcard.names.identifiers import matches_any
from runcard.names.metrics.assigned import (
    Assignment,
    as_assigned,
    assigning_line,
    assignment_for,
    escaped,
    role_name,
)
from runcard.names.metrics.describe import LISTED_KEYS, describe, is_listed, literal_identity, split_of
from runcard.names.metrics.kinds import in_context, kind_of
from runcard.names.metrics.meaning import Meaning as Meaning
from runcard.names.metrics.roles import REINFORCEMENT, Basis, Kind, Role
from runcard.names.metrics.table import ENTRIES, RL_LOSS
from runcard.names.metrics.words import hints_at

# Tables of results have columns with such words as often as training logs do.
_WEAK_GUESSES = (Role.LENGTH, Role.MAX_LENGTH, Role.MIN_LENGTH, Role.TRUNCATED, Role.MARGIN)


@dataclass(frozen=True)
class Vocabulary:
    """The meanings of one run's keys, in the order in which a page shows them."""

    meanings: dict[str, Meaning]
    kind: Kind
    # Patterns of the keys that no suggestion may name.
    hidden: tuple[str, ...] = ()

    @property
    def reinforcement(self) -> bool:
        return self.kind in REINFORCEMENT

    @property
    def training_key(self) -> str | None:
        """The key of what training works on."""
        return self.key(Role.REWARD if self.reinforcement else Role.LOSS)

    def keys(self, role: Role, *, evaluation: bool = False) -> list[str]:
        return [m.key for m in self.meanings.values() if m.role == role and bool(m.split) == evaluation]

    def key(self, role: Role, *, evaluation: bool = False) -> str | None:
        return next(iter(self.keys(role, evaluation=evaluation)), None)

    def held_out(self) -> list[Meaning]:
        """What may stand in for the training reward, the most telling first. A short key is of the whole."""
        rewards = [self.meanings[key] for key in self.keys(Role.REWARD, evaluation=True)[:1]]
        scores = [meaning for meaning in self.meanings.values() if meaning.is_held_out_score]
        return rewards + sorted(scores, key=lambda m: (m.role != Role.ACCURACY, 0 if m.role else len(m.key)))

    def why_missing(self, role: Role) -> str:
        """For the list of what was not checked."""
        missing = f"`{usual_key(role)}` is not logged"
        likely = self.likely_key(role)
        if likely is None:
            return missing
        return (
            f"{missing}; if `{escaped(likely)}` stands for it, add "
            f"`{assigning_line(likely, role_name(role))}` under `[metrics]` in runcard.toml"
        )

    def likely_key(self, role: Role) -> str | None:
        """The training key that comes nearest to a role which none has."""
        likely = [
            meaning.key
            for meaning in self.meanings.values()
            if not meaning.split and meaning.basis != Basis.ASSIGNED and role_of(meaning.key) is None
            if meaning.role is None and hints_at(meaning.key, role)
        ]
        return min((key for key in likely if not matches_any(key, self.hidden)), key=len, default=None)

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
        identity, literal = describe(name).identity, literal_identity(name)
        return (
            self._with_identity(name)
            or next((key for key in self.meanings if literal_identity(key) == literal), None)
            or self._with_identity(identity)
            or next((key for key in self.meanings if describe(key).identity == identity), None)
        )

    def counterpart(self, meaning: Meaning) -> str | None:
        """The run's own key for what `meaning` stands for in another run."""
        if key := self._with_identity(meaning.identity):
            return key
        key = self.find(meaning.key)
        return key if key and self.meanings[key].basis != Basis.ASSIGNED else None

    def _with_identity(self, identity: str) -> str | None:
        return next((m.key for m in self.meanings.values() if m.identity == identity), None)


@lru_cache(maxsize=64)
def vocabulary_of(
    keys: tuple[str, ...], assignments: tuple[Assignment, ...] = (), stated_kind: Kind | None = None
) -> Vocabulary:
    prefixes = _evaluation_prefixes(keys)
    found, directions = [], {}
    for key in keys:
        meaning = describe(key, prefixes)
        if assignment := assignment_for(meaning, assignments):
            meaning = as_assigned(meaning, assignment, split_of(key, prefixes)[1])
            if assignment.direction is not None:
                directions[key] = assignment.direction
        found.append(meaning)
    kind = kind_of(found)
    # Every trainer logs a loss, so a loss alone does not speak against what is stated.
    if stated_kind and kind in (Kind.SUPERVISED, Kind.OTHER):
        kind = stated_kind
    meanings = _one_key_for_each_role(in_context(found, kind, prefixes), keys)
    for key, direction in directions.items():
        # A family's "Lower is better" may be the very thing that was corrected.
        reading = meanings[key].help if meanings[key].role else ""
        meanings[key] = replace(meanings[key], direction=direction, help=reading)
    return Vocabulary(meanings, kind)


def _one_key_for_each_role(found: Sequence[Meaning], keys: Collection[str]) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    taken: set[str] = set()
    for meaning in sorted(found, key=lambda m: (m.order, bool(m.split), m.guessed, m.key)):
        # In Stable-Baselines3, `entropy_loss` is minus the entropy; elsewhere it is the entropy.
        negated = meaning.key.endswith("entropy_loss") and "rollout/ep_rew_mean" in keys
        if meaning.identity in taken or (negated and meaning.basis != Basis.ASSIGNED):
            reading = "" if negated else meaning.help
            meaning = replace(meaning, role=None, title=meaning.key, topic=meaning.key, help=reading)
        if meaning.identity in taken:  # It bears the usual name of a role that the author gave to another.
            meaning = replace(meaning, topic=f"{meaning.key} (as logged)")
        taken.add(meaning.identity)
        meanings[meaning.key] = meaning
    return meanings


def with_slashes(flattened: str) -> str:
    """A key from a file's name, where slashes have become underscores."""
    return next((key for key in LISTED_KEYS if key.replace("/", "_") == flattened), flattened)


@lru_cache(maxsize=4096)
def is_known(key: str) -> bool:
    """Whether `key` names something that training logs hold and other tables seldom do."""
    return is_listed(key) or role_of(key) not in (None, *_WEAK_GUESSES)


@lru_cache(maxsize=4096)
def is_evaluation(key: str) -> bool:
    return bool(describe(key).split)


def evaluation_key(key: str) -> str:
    """As the Trainer spells it."""
    return f"eval_{key}"


def role_of(key: str) -> Role | None:
    """By the key alone. `vocabulary_of` knows better, since it sees the run's other keys."""
    return describe(key).role


def usual_key(role: Role) -> str:
    """As TRL spells it."""
    if role == Role.FUNCTION:
        return "rewards/…"
    if role == Role.FUNCTION_STD:
        return "rewards/…/std"
    return next(entry.keys.split()[0] for entry in (*ENTRIES, RL_LOSS) if entry.role == role)


def _evaluation_prefixes(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The Trainer times each evaluation set under its own prefix, which reveals the sets' names."""
    timed = (key.removesuffix("runtime") for key in keys if key.endswith("_runtime"))
    return tuple(sorted((p for p in timed if f"{p}samples_per_second" in keys), key=len, reverse=True))
