"""Which of the project's decisions lie under a claim."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from runcard.compare.results import Group, Report
from runcard.compare.score_results import Gap, Model, ScoreTable
from runcard.model.claim import Claim, Claims
from runcard.model.decision import THE_SCORES, Certainty, Decision, Question
from runcard.model.evaluation import Column


class Grounds:
    def __init__(self, report: Report, decisions: Sequence[Decision]) -> None:
        self._groups = {group.id: group for group in report.groups}
        self._group_of_run = {
            decision.subject: decision for decision in decisions if decision.question is Question.GROUP
        }
        self.is_main_declared = any(
            (decision.question, decision.subject, decision.certainty)
            == (Question.HEADLINE, THE_SCORES, Certainty.DECLARED)
            for decision in decisions
        )
        self._baselines = [decision for decision in decisions if decision.question is Question.BASELINE]

    def of_groups(self, groups: Iterable[Group]) -> list[Decision]:
        """That their runs are seeds of one another."""
        runs = [member.original_name for group in groups for member in group.members]
        return [self._group_of_run[run] for run in runs if run in self._group_of_run]

    def of_baseline(self, compared: Iterable[Group | Model]) -> list[Decision]:
        """Which of these is the baseline. Where that is open, one of them only stands in."""
        names = {row.original_name for row in compared}
        found = []
        for decision in self._baselines:
            likeliest = decision.answer or next(iter(decision.rivals), None)
            if likeliest in names:
                found.append(decision)
        return found

    def of_scores(self, models: Iterable[Model], columns: Sequence[Column]) -> list[Decision]:
        """Whose these scores are, and that the runs of a model are its seeds. No base model matters here."""
        found = []
        for model in models:
            for column in columns:
                # A score that is tied to no run goes by its own name, whoever's it may be.
                tied = [scored for scored in model.cells[column].evaluations if scored.run]
                found += [scored.owner for scored in tied if scored.owner]
            if model.group_id:
                found += self.of_groups([self._groups[model.group_id]])
        return found

    def of_gaps(self, gaps: Iterable[Gap], table: ScoreTable) -> list[Decision]:
        """Also that the other side is this model's base, or else that it is the baseline."""
        found = []
        for gap in gaps:
            if gap.baseline.is_base:
                found += self.of_scores([gap.other], [gap.column])
                for model in (gap.other, gap.baseline):
                    found += [scored.base for scored in model.cells[gap.column].evaluations if scored.base]
            else:
                found += self.of_scores([gap.other, gap.baseline], [gap.column])
                found += self.of_baseline(table.models)
        return found


def resting_on(decisions: Iterable[Decision], claims: Iterable[Claim[Any] | None]) -> Claims:
    """Those claims that are made, each with these decisions under it."""
    under = tuple(dict.fromkeys(decisions))
    return tuple(replace(claim, rests_on=under) for claim in claims if claim)
