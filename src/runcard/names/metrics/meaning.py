"""What one key stands for."""

import re
from dataclasses import dataclass, replace

from runcard.common.wording import uncapital
from runcard.names.metrics.roles import Basis, Role
from runcard.names.metrics.scores import Unit, unit_of
from runcard.names.metrics.table import ENTRIES, NEITHER, OVERALL_SCORES, PENALTIES, SHAPING, UP
from runcard.names.metrics.words import BOOKKEEPING, words_of

EVALUATION = "evaluation"
ENTRY_OF = {entry.role: entry for entry in ENTRIES}
_POSITION = {entry.role: position for position, entry in enumerate(ENTRIES)}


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
    # Its place on the page, then its claim to the role: of several keys, the lowest fills it.
    order: tuple[int, int] = (len(ENTRIES), 0)
    basis: Basis = Basis.LISTED

    @property
    def label(self) -> str:
        """A name that tells training from evaluation."""
        if not self.split:
            return self.title
        named = f"Evaluation {uncapital(self.title) if self.role in _POSITION else self.title}"
        return named if self.split == EVALUATION else f"{named} ({self.split})"

    @property
    def identity(self) -> str:
        """Equal in two runs if they log the same thing, however they spell it."""
        if self.split in ("", EVALUATION):
            return f"eval_{self.topic}" if self.split else self.topic
        return f"eval_{self.split}_{self.topic}"

    @property
    def guessed(self) -> bool:
        return self.basis == Basis.GUESSED

    @property
    def is_overall_score(self) -> bool:
        return bool(re.fullmatch(OVERALL_SCORES, self.topic, re.I))

    @property
    def is_held_out_score(self) -> bool:
        """As an accuracy or a success rate: it means the same in every run, whatever was trained on."""
        is_a_share = self.role is None and unit_of(self.topic) is Unit.ITEMS
        is_a_score = self.role in (Role.ACCURACY, Role.F1) or is_a_share or self.is_overall_score
        return bool(self.split) and self.direction > 0 and is_a_score

    @property
    def is_penalty(self) -> bool:
        return bool(re.search(PENALTIES, self.function, re.I))

    @property
    def is_shaping(self) -> bool:
        return bool(re.search(SHAPING, self.key, re.I))

    @property
    def is_unexplained(self) -> bool:
        """Nothing is known of it, so it may be what its author set out to measure."""
        if self.role or self.help or self.basis == Basis.ASSIGNED:
            return False
        return BOOKKEEPING.isdisjoint(words_of(self.key))


def plain(key: str, base: str, split: str) -> Meaning:
    """`base` is the key without its mark of training or evaluation."""
    return Meaning(key, None, base, "other", NEITHER, "", base, split)


def in_role(key: str, role: Role, split: str, rank: int, basis: Basis) -> Meaning:
    entry = ENTRY_OF[role]
    return Meaning(
        key, role, entry.title, entry.section, entry.direction, entry.help,
        topic=entry.keys.split()[0], split=split, order=(_POSITION[role], rank), basis=basis,
    )  # fmt: skip


def of_function(key: str, role: Role, name: str, split: str, basis: Basis) -> Meaning:
    """The mean or the spread of one reward function."""
    order = (_POSITION[Role.TIED], len(ENTRIES))
    reading = "One reward function, before its weight."
    mean = Meaning(key, role, name, "reward", UP, reading, f"rewards/{name}", split, name, order, basis)
    if role == Role.FUNCTION:
        return mean
    return replace(
        mean,
        title=f"Spread of {name}",
        direction=NEITHER,
        help="This function's standard deviation over the batch.",
        topic=f"rewards/{name}/std",
        order=(order[0], order[1] + 1),
    )
