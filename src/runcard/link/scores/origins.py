"""What the files say of the model that a trained one began as, and so which base it cannot have."""

from collections.abc import Sequence

from runcard.model.decision import Clue, Strength
from runcard.model.evaluation import Evaluation
from runcard.model.run import Run
from runcard.names.models import is_published
from runcard.names.name import parse
from runcard.names.paths import last_name

_OTHER_ORIGIN = Clue("other-origin", Strength.STATED, "it was trained from another model", against=True)
_OTHER_SIZE = Clue("other-size", Strength.NAMED, "their names give different sizes", against=True)


class Origins:
    def __init__(self, runs: Sequence[Run], evaluations: Sequence[Evaluation] = ()) -> None:
        trained = {scored.model for scored in evaluations if not scored.is_base}
        self._of_trained = {word for model in trained for word in _conditions(model)}
        self._of_runs = {run.name: str(run.all_settings.get("model") or "") for run in runs}

    def of(self, trained: Evaluation) -> str:
        """Empty if it is not known."""
        return trained.score.subject.parent or self._of_runs.get(trained.run or "", "")

    def is_stated(self, base: Evaluation, trained: Evaluation) -> bool:
        origin = last_name(self.of(trained)).lower()
        return bool(origin) and origin == last_name(base.score.subject.model).lower()

    def is_same_size(self, base: Evaluation, trained: Evaluation) -> bool:
        return not sizes_of(base).isdisjoint(sizes_of(trained, self.of(trained)))

    def shared_conditions(self, base: Evaluation, trained: Evaluation) -> int:
        """`base_maj8` is for `ours_maj8`, and not for `ours`. Only words of trained models count."""
        conditions = _conditions(base.model) & self._of_trained
        shared = conditions & _conditions(trained.model)
        return len(shared) - len(conditions - shared)

    def objection(self, base: Evaluation, trained: Evaluation) -> Clue | None:
        origin, model = self.of(trained), base.score.subject.model
        # A table may give one name for both, however the run's own settings spell it.
        if last_name(model) and model == trained.score.subject.model:
            return None
        if is_published(origin) and is_published(model):
            return None if self.is_stated(base, trained) else _OTHER_ORIGIN
        base_sizes, sizes = sizes_of(base), sizes_of(trained, origin)
        return _OTHER_SIZE if base_sizes and sizes and base_sizes.isdisjoint(sizes) else None


def _conditions(model: str) -> set[str]:
    return {word for word in parse(last_name(model)).words if parse(word).role is None}


def sizes_of(evaluation: Evaluation, origin: str = "") -> frozenset[str]:
    score = evaluation.score
    return parse(f"{evaluation.model} {score.subject.model} {origin}").sizes or parse(score.source).sizes
