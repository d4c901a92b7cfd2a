"""Which files of scores have nothing to do with any run."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from runcard.link.scores.base import is_declared_base
from runcard.link.scores.owner_clues import CALLED_AFTER
from runcard.model.evaluation import Evaluation


def untied_files(sources: Collection[str], evaluations: Sequence[Evaluation]) -> set[str]:
    """A file of the base model alone is tied through the runs that are compared with it."""
    by_source = defaultdict(list)
    for evaluation in evaluations:
        by_source[evaluation.score.source].append(evaluation)
    of_runs = {evaluation.score.benchmark for evaluation in evaluations if _is_of_a_run(evaluation)}

    def is_tied(of_file: list[Evaluation]) -> bool:
        if any(_is_of_a_run(evaluation) or is_declared_base(evaluation) for evaluation in of_file):
            return True
        is_of_base = all(evaluation.is_base for evaluation in of_file)
        return is_of_base and any(evaluation.score.benchmark in of_runs for evaluation in of_file)

    return {source for source in sources if not is_tied(by_source[source])}


def _is_of_a_run(evaluation: Evaluation) -> bool:
    """Of one that is called trained, it may only be open which of the runs beside it that is."""
    owner = evaluation.owner
    return bool(evaluation.run) or (owner is not None and CALLED_AFTER in owner.clues)
