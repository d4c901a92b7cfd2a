"""A question about the project that its files may or may not settle. `link/policy.py` makes these."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum, auto

# Part of `runcard.toml`, as `tomllib` would give it.
Fix = Mapping[str, object]
# The answer that there is none, as in `run = ""`. That is settled, unlike a question that stays open.
NOBODY = ""
BASE_MODEL = "base model"
# The subject of a question about all scores together.
THE_SCORES = "the scores"
THE_RUNS = "the runs"
THE_FINDINGS, THE_FILES = "the findings", "the files"
WHOLE_PROJECT = (THE_SCORES, THE_RUNS, THE_FINDINGS, THE_FILES)
EVERYTHING = "all"


class Question(StrEnum):
    """Each says what its subject is, and what its answer."""

    # A further record of a training; the run that it is counted as.
    RUN = auto()
    # A file; what it holds.
    KIND = auto()
    # A run, or `THE_SCORES`; the metric that it is judged by.
    HEADLINE = auto()
    # A metric; "higher" or "lower".
    DIRECTION = auto()
    # A benchmark's metric; "share", "percent" or "other".
    SCALE = auto()
    # A run; its group of seeds.
    GROUP = auto()
    # A run or a group; its experiment.
    EXPERIMENT = auto()
    # A file of scores, completions or settings, or a row of one; its run, or `NOBODY`.
    OWNER = auto()
    # A file of scores from before training, or a row of one; `BASE_MODEL`.
    ROLE = auto()
    # A trained model; the model that it was before training.
    BASE = auto()
    # A run, or a model that has only scores; the one of the project that it was trained from, or `NOBODY`.
    STAGE = auto()
    # An experiment or a folder; what the others in it are measured against.
    BASELINE = auto()
    # The rest are the author's to choose, and no claim rests on them.
    # `THE_SCORES` or `THE_RUNS`; the model or run that most of them are measured against, or `NOBODY`.
    REFERENCE = auto()
    # `THE_RUNS`; the metric that most of them are judged by.
    MEASURE = auto()
    # Any of `WHOLE_PROJECT`; which of them count.
    FOCUS = auto()
    # `THE_RUNS`; the task on which they are all ranked.
    TASK = auto()
    # `THE_SCORES` or `THE_RUNS`; the stage that all the others follow.
    ORDER = auto()
    # `THE_SCORES` or `THE_RUNS`; what the author calls them.
    NAME = auto()


class Strength(IntEnum):
    """Where a clue comes from. Any clue outweighs all weaker ones together."""

    PLACED = auto()
    NAMED = auto()
    STATED = auto()
    DECLARED = auto()


class Certainty(StrEnum):
    """The surest first."""

    DECLARED = auto()
    STATED = auto()
    GUESSED = auto()
    OPEN = auto()


@dataclass(frozen=True)
class Clue:
    # Names the rule that found it, such as "model-path".
    kind: str
    strength: Strength
    # To follow "because". It quotes nothing from the project, so an anonymous report may show it.
    detail: str
    # Orders clues of one strength, such as by the number of shared folders. More is better.
    closeness: tuple[float, ...] = ()
    # It speaks against its candidate.
    against: bool = False


@dataclass(frozen=True)
class Alternative:
    """Another answer, with the settings that would declare it."""

    answer: str
    fix: Fix
    # The runs of which it gives something away, besides by their names.
    runs: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Decision:
    question: Question
    subject: str
    # None if it stays open.
    answer: str | None
    # What puts the answer ahead, the strongest first. If there is none, what speaks for the best
    # candidate, or against the one that was ruled out.
    clues: tuple[Clue, ...] = ()
    # The other candidates, the likeliest first.
    rivals: tuple[str, ...] = ()
    # What settles it: on the answer, or else on the likeliest rival.
    fix: Fix | None = field(default=None, hash=False)
    # If not, nothing makes the answer in `fix` better than another, so its lines are not offered.
    is_likely: bool = True
    # For the answers other than that in `fix`, the likeliest first.
    alternatives: tuple[Alternative, ...] = field(default=(), hash=False)

    def is_about(self, names: Collection[str]) -> bool:
        return self.subject in names or self.answer in names

    def without(self, names: Collection[str]) -> "Decision":
        """With no rival of these names, and no fix that would have to name one."""
        fix = None if self.fix is None or _mentions(self.fix, names) else self.fix
        rivals = tuple(rival for rival in self.rivals if rival not in names)
        alternatives = tuple(
            other
            for other in self.alternatives
            if other.runs.isdisjoint(names) and not _mentions([other.answer, other.fix], names)
        )
        return replace(self, rivals=rivals, fix=fix, alternatives=alternatives)

    def renamed(self, name_of: Callable[[str], str]) -> "Decision":
        """With other names for its candidates. Rivals that come to share a name count once."""
        answer = None if self.answer is None else name_of(self.answer)
        rivals = dict.fromkeys(map(name_of, self.rivals))
        return replace(
            self,
            answer=answer,
            rivals=tuple(rival for rival in rivals if rival != answer),
            alternatives=tuple(replace(other, answer=name_of(other.answer)) for other in self.alternatives),
        )

    @property
    def certainty(self) -> Certainty:
        if self.answer is None:
            return Certainty.OPEN
        strength = max(clue.strength for clue in self.clues)
        if strength is Strength.DECLARED:
            return Certainty.DECLARED
        return Certainty.STATED if strength is Strength.STATED else Certainty.GUESSED


def _mentions(value: object, names: Collection[str]) -> bool:
    if isinstance(value, Mapping):
        return any(_mentions(part, names) for part in (*value, *value.values()))
    if isinstance(value, list):
        return any(_mentions(item, names) for item in value)
    return value in names
