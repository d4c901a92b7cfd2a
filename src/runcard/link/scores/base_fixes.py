"""The lines that declare base models: one for the whole project, or else one for each model."""

from collections.abc import Sequence
from glob import escape

from runcard.link.scores.declared import model_fix, places_of, row_pattern
from runcard.link.scores.origins import Origins
from runcard.link.subjects import file_pattern
from runcard.model.decision import Fix
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.names.identifiers import matches


def answers_to(evaluation: Evaluation, pattern: str) -> bool:
    """Whether `base = pattern` makes it a base model's."""
    return any(matches(name, pattern) for name in _names(evaluation))


class BaseFixes:
    def __init__(self, evaluations: Sequence[Evaluation], runs: Sequence[Run]) -> None:
        self._origins = Origins(runs)
        self._rows = _one_of_each_row(evaluations)

    def declaring(self, bases: Sequence[Evaluation], for_model: str = "") -> Fix | None:
        """None if no pattern means just these, or if they would become the base of a model that they are not.

        `for_model` is to get them whatever speaks against that.
        """
        wanted = _one_of_each_row(bases)
        trained = [
            row
            for row in self._rows.values()
            if not row.is_base and row.model not in (for_model, bases[0].model)
        ]
        for pattern in (escape(bases[0].model), file_pattern(bases[0].score.source)):
            if {key for key, row in self._rows.items() if answers_to(row, pattern)} == wanted.keys():
                is_unfit = any(
                    self._origins.objection(base, row) for base in wanted.values() for row in trained
                )
                return None if is_unfit else {"benchmarks": {"base": pattern}}
        return None

    def for_model(self, model: str, base: str) -> Fix:
        return model_fix(escape(model), base=self._pattern_of(base))

    def for_rows(
        self, scores: Sequence[Evaluation], base: str, *, apart_from: Sequence[Evaluation]
    ) -> Fix | None:
        """For some of a model's scores. None if they share a row with its others."""
        patterns = dict.fromkeys(row_pattern(scored.score.source, scored.row) for scored in scores)
        if any(row_pattern(scored.score.source, scored.row) in patterns for scored in apart_from):
            return None
        return {"benchmarks": {"models": {pattern: {"base": self._pattern_of(base)} for pattern in patterns}}}

    def _pattern_of(self, base: str) -> str:
        """A run's own start is named by its row, since the run's name means all of its steps."""
        rows = [row for row in self._rows.values() if row.model == base]
        starts = [row for row in rows if row.is_base]
        if starts and len(starts) < len(rows):
            return row_pattern(starts[0].score.source, starts[0].row, starts[0].step)
        return escape(base)


def _names(evaluation: Evaluation) -> tuple[str, ...]:
    return evaluation.model, evaluation.score.subject.model, evaluation.score.source, *places_of(evaluation)


def _one_of_each_row(evaluations: Sequence[Evaluation]) -> dict[object, Evaluation]:
    return {(*_names(scored), scored.score.subject, scored.step): scored for scored in evaluations}
