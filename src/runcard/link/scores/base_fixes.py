"""The line that declares base models. It is one for the whole project, so it often settles too much."""

from collections.abc import Sequence
from glob import escape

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
        trained = [row for row in self._rows.values() if not row.is_base and row.model != for_model]
        for pattern in (escape(bases[0].model), file_pattern(bases[0].score.source)):
            if {key for key, row in self._rows.items() if answers_to(row, pattern)} == wanted.keys():
                is_unfit = any(
                    self._origins.objection(base, row) for base in wanted.values() for row in trained
                )
                return None if is_unfit else {"benchmarks": {"base": pattern}}
        return None


def _names(evaluation: Evaluation) -> tuple[str, str, str]:
    return evaluation.model, evaluation.score.subject.model, evaluation.score.source


def _one_of_each_row(evaluations: Sequence[Evaluation]) -> dict[object, Evaluation]:
    return {(*_names(scored), scored.score.subject, scored.step): scored for scored in evaluations}
