"""A score with what has been worked out about it."""

from collections import Counter
from dataclasses import dataclass

from runcard.model.decision import Certainty, Decision
from runcard.model.score import Score

_FEWEST_ITEMS = 6


@dataclass(frozen=True, eq=False)
class Evaluation:
    score: Score
    # What the model is called at all of its steps: by its run, if it has one.
    model: str
    run: str | None = None
    step: int | None = None
    is_base: bool = False
    # Whose it is. None if there is no run that it could be of.
    owner: Decision | None = None
    # For a base model's score, that it is one. For any other, which base model it is compared with.
    base: Decision | None = None
    # The author chose its name, so it may be shown in an anonymous report.
    is_named: bool = False
    # It is called "best" or the like, so it was chosen by some score.
    is_picked: bool = False
    # The step is a bare number in a name.
    step_is_guessed: bool = False
    # Another score stands for it: a copy, or a later evaluation of the same.
    is_spare: bool = False
    # The project did not train it: a hosted model, a teacher, an oracle or a rule. It has no base model.
    is_outsider: bool = False
    # What tells its row from the others of its file. Empty if the file has only one model.
    row: str = ""
    # What `[benchmarks.models]` says of it. None leaves a thing to be found.
    said_is_base: bool | None = None
    said_base: str | None = None
    said_trained_from: str | None = None
    # It is the `base` of `[benchmarks]`, and so every model's.
    is_base_of_all: bool = False

    @property
    def rests_on(self) -> tuple[Decision, ...]:
        """A claim about this score is only as sure as the least sure of these."""
        return tuple(decision for decision in (self.owner, self.base) if decision)

    @property
    def link(self) -> str:
        """As it is shown: how it came to be a base model's, or else to its run."""
        decision = self.base if self.is_base else self.owner
        if decision is None or not decision.answer:
            return "not tied to a run"
        if decision.certainty is Certainty.DECLARED:
            return "set in runcard.toml"
        marks = ["base model"] if self.is_base else []
        if decision.certainty is Certainty.GUESSED:
            marks.append("inferred")
        why = decision.clues[0].detail
        return f"{', '.join(marks)}: {why}" if marks else why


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
        return any(evaluation.score.is_main for evaluation in self.evaluations)

    @property
    def n(self) -> int | None:
        counts = Counter(scored.score.n for scored in self.evaluations if scored.score.n)
        return counts.most_common(1)[0][0] if counts else None

    @property
    def step(self) -> int | None:
        """If all its scores are of one."""
        steps = {scored.step for scored in self.evaluations}
        return steps.pop() if len(steps) == 1 else None

    @property
    def is_counted(self) -> bool:
        return all(scored.score.n for scored in self.evaluations)

    @property
    def is_a_trial(self) -> bool:
        """So few items only show that the evaluation runs."""
        return self.n is not None and self.n < _FEWEST_ITEMS

    @property
    def bases(self) -> list[Evaluation]:
        return [evaluation for evaluation in self.evaluations if evaluation.is_base]
