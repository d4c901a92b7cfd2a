"""What the reward is made of, and where its gain came from."""

from dataclasses import dataclass, replace

from runcard.diagnose.evidence import Evidence
from runcard.names.metrics.roles import Role


@dataclass(frozen=True)
class RewardPart:
    key: str
    name: str
    weight: float | None
    # Unweighted: the function's own levels, as everywhere else in the report.
    early: float | None
    late: float | None
    # Of the sum of all parts' weighted changes.
    share_of_gain: float | None = None

    @property
    def weighted_change(self) -> float | None:
        if not self.weight or self.early is None or self.late is None:
            return None
        return self.weight * (self.late - self.early)


def reward_parts(evidence: Evidence) -> list[RewardPart]:
    summary, vocabulary = evidence.summary, evidence.vocabulary
    total, keys = vocabulary.key(Role.REWARD), vocabulary.keys(Role.FUNCTION)
    if total not in summary.metrics or len(keys) < 2 or not any(summary.weights.values()):
        return []
    parts = []
    for key in keys:
        name, metric = vocabulary.meanings[key].function, summary.metrics.get(key)
        early, late = (metric.early.value, metric.late.value) if metric else (None, None)
        parts.append(RewardPart(key, name, summary.weights.get(name), early, late))
    gain = sum(part.weighted_change or 0 for part in parts)
    # Where the parts miss much of the reward's own gain, their shares would say nothing about it.
    if evidence.moved(total) <= 0 or gain < evidence.change(total).ends.difference / 2:
        return parts
    return [
        part if part.weighted_change is None else replace(part, share_of_gain=part.weighted_change / gain)
        for part in parts
    ]
