"""A score with what has been worked out about it."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from runcard.model.score import Score


class Link(StrEnum):
    """How a score came to its run, or to being the base model's. The values are shown."""

    NONE = "not tied to a run"
    CHOSEN = "set in runcard.toml"
    MODEL_PATH = "by the model path in the file"
    NAME = "by its name"
    PLACE = "by lying in the run's folder"
    COPY = "as a copy of a score that is tied"
    STEP_ZERO = "base model: it is at step 0"
    TRAINED_FROM = "base model: others were trained from it"
    CALLED_BASE = "base model, inferred from its name"
    PUBLISHED = "base model, inferred: the only published one"


@dataclass(frozen=True, eq=False)
class Evaluation:
    score: Score
    # What the model is called at all of its steps: by its run, if it has one.
    model: str
    run: str | None = None
    step: int | None = None
    is_base: bool = False
    link: Link = Link.NONE
    # The author chose its name, so it may be shown in an anonymous report.
    is_named: bool = False
    # It is called "best" or the like, so it was chosen by some score.
    is_picked: bool = False
    # The step is a bare number in a name.
    step_is_guessed: bool = False
    # Another score stands for it: a copy, or a later evaluation of the same.
    is_spare: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """Scores that were measured alike, and may be compared."""

    # The benchmark, with whatever tells this measurement of it from others.
    label: str
    evaluations: tuple[Evaluation, ...]

    @property
    def example(self) -> Score:
        return self.evaluations[0].score

    @property
    def is_main(self) -> bool:
        return any(each.score.is_main for each in self.evaluations)

    @property
    def n(self) -> int | None:
        counts = Counter(each.score.n for each in self.evaluations if each.score.n)
        return counts.most_common(1)[0][0] if counts else None

    @property
    def bases(self) -> list[Evaluation]:
        return [each for each in self.evaluations if each.is_base]
