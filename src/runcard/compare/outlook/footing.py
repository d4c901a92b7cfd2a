"""Which runs and rankings are sure enough to build advice on."""

from collections.abc import Iterable, Sequence
from typing import Any

from runcard.compare.ranking import Lead, Ranking
from runcard.compare.results import Experiment, Group, GroupLevel, RunResult
from runcard.model.decision import Certainty, Decision, Question
from runcard.model.run import Status

# No ranking changes with the answer to these.
_OF_REFERENCES = (Question.BASE, Question.BASELINE)


class Footing:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        self._in_question: set[str] = set()
        for decision in decisions:
            if decision.certainty == Certainty.OPEN and decision.question not in _OF_REFERENCES:
                self._in_question.update((decision.subject, *decision.rivals))

    def is_settled(self, groups: Iterable[Group]) -> bool:
        """No open decision is about these, or has one of them as a possible answer."""
        names: set[str] = set()
        for group in groups:
            names.update((group.original_name, *(member.original_name for member in group.members)))
        return not names & self._in_question

    def ranking_of(self, experiment: Experiment) -> Ranking[Any] | None:
        """The one that its conclusion rests on, if it puts the groups in an order."""
        ranking: Ranking[Any] | None = experiment.by_scores or next(iter(experiment.rankings), None)
        if ranking is None or not ranking.has_order or ranking.lead == Lead.SURVIVORS_ONLY:
            return None
        claims = experiment.claims.on_scores or experiment.claims.on_curves
        if any(claim.certainty == Certainty.OPEN for claim in claims):
            return None
        return ranking if self.is_settled(experiment.groups) else None


def rows_by_group(ranking: Ranking[Any], experiment: Experiment) -> dict[Group, Any]:
    """Best first. A model that has scores and no run is left out."""
    groups = {group.id: group for group in experiment.groups}
    rows = {}
    for row in ranking.placed:
        group_id = row.group.id if isinstance(row, GroupLevel) else row.model.group_id
        if group_id in groups:
            rows[groups[group_id]] = row
    return rows


def is_underway(result: RunResult) -> bool:
    """It is running, or its log ends short of its plan and does not say why."""
    run = result.run
    return run.status == Status.RUNNING or (run.status == Status.UNKNOWN and run.is_short_of_plan)


def went_wrong(group: Group) -> bool:
    return any(member.ended_badly or member.diagnosis.doubted_by for member in group.members)
