"""The scale and the direction of each benchmark's metric."""

from collections.abc import Sequence
from dataclasses import replace

from runcard.config.settings import ScoreSettings
from runcard.model.decision import Decision
from runcard.model.score import Score
from runcard.names.identifiers import matches


def with_scales_settled(
    scores: Sequence[Score], settings: ScoreSettings
) -> tuple[list[Score], list[Decision]]:
    settled = []
    for score in scores:
        for declared in settings.metrics:
            if matches(f"{score.benchmark} {score.metric}".strip(), declared.pattern):
                score = replace(score, scale=declared.scale or score.scale)
                if declared.direction:
                    score = replace(score, lower_is_better=declared.direction < 0, has_known_direction=True)
        settled.append(score)
    return settled, []
