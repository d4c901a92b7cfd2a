"""From the scores that were read to all that is settled about them. Other parts call `link_scores`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from runcard.config.settings import ScoreModel, ScoreSettings
from runcard.link.scores.base_choice import bases_of
from runcard.link.scores.columns import columns_of
from runcard.link.scores.declared import entries_for, in_chosen_files, names_of, of_chosen_models
from runcard.link.scores.doubtful import untied_files
from runcard.link.scores.tying import evaluations_of
from runcard.model.decision import Decision
from runcard.model.evaluation import Column, Evaluation
from runcard.model.run import Run
from runcard.model.score import Score


@dataclass(frozen=True)
class LinkedScores:
    evaluations: tuple[Evaluation, ...]
    columns: tuple[Column, ...]
    bases: dict[Evaluation, Evaluation]
    # Files that may be private and are tied to no run. All is settled as if they were not there.
    left_out: set[str]

    @property
    def decisions(self) -> list[Decision]:
        return list(dict.fromkeys(decision for score in self.evaluations for decision in score.rests_on))


def for_chosen_files(scores: Sequence[Score], runs: Sequence[Run], settings: ScoreSettings) -> ScoreSettings:
    """Without the entries for models that `only` leaves out. Those are no mistake."""
    if not (settings.only and settings.models):
        return settings
    chosen = set(in_chosen_files(scores, settings.only))
    kept, left_out = set[ScoreModel](), set[ScoreModel]()
    for scored in evaluations_of(scores, runs, ScoreSettings()):
        (kept if scored.score in chosen else left_out).update(entries_for(names_of(scored), settings.models))
    return replace(settings, models=tuple(one for one in settings.models if one not in left_out - kept))


def link_scores(
    scores: Sequence[Score], runs: Sequence[Run], settings: ScoreSettings, doubtful: Collection[str]
) -> LinkedScores:
    evaluations = evaluations_of(scores, runs, settings)
    left_out = untied_files({score.source for score in scores if score.source in doubtful}, evaluations)
    if left_out:
        evaluations = evaluations_of(
            [score for score in scores if score.source not in left_out], runs, settings
        )
    evaluations = of_chosen_models(evaluations, settings.only, {score.source for score in scores})
    columns = columns_of(evaluations)
    bases = bases_of(evaluations, columns, runs, settings.base)
    final = {score: replace(score, base=bases.decisions.get(score, score.base)) for score in evaluations}
    return LinkedScores(
        evaluations=tuple(final.values()),
        columns=tuple(
            replace(column, evaluations=tuple(final[score] for score in column.evaluations))
            for column in columns
        ),
        bases={final[score]: final[base] for score, base in bases.scores.items()},
        left_out=left_out,
    )
