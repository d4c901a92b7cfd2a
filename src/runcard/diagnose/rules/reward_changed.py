from runcard.analyse.levels import end_levels
from runcard.analyse.noise import estimate_noise
from runcard.common.wording import from_to, listed
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Effect, Finding, Limits, Mention, NotChecked, Rule, Severity
from runcard.model.run import RewardChange
from runcard.names.metrics.roles import ANY_KIND


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    changes = evidence.run.reward_changes
    if not changes and not evidence.run.is_recorded:
        raise NotChecked("only the record of `ReportCallback` tells")
    if not changes:
        return None
    meanings, headline = evidence.vocabulary.meanings, evidence.summary.headline
    altered = [key for key, meaning in meanings.items() if any(change.alters(meaning) for change in changes)]
    altered.sort(key=lambda key: (key != headline, key != evidence.training_key))
    resumes = listed([f"after step {change.step:,} with {_what(change)}" for change in changes], 3)
    return Finding(
        # A held-out score of its own is measured alike on both sides.
        Severity.WARNING if headline in altered else Severity.NOTE,
        tuple(altered),
        tuple((change.step, change.step + 1) for change in changes),
        f"The run was resumed {resumes}, so no gain across that point counts.",
        _until_then(evidence, altered[0], changes[0]) if altered else "",
    )


def _what(change: RewardChange) -> str:
    parts = []
    if change.functions:
        parts.append(f"a changed reward ({listed([f'`{name}`' for name in change.functions], 3)})")
    if change.weights:
        parts.append("other reward weights")
    if change.data:
        parts.append("other training data")
    return " and ".join(parts)


def _until_then(evidence: Evidence, key: str, change: RewardChange) -> str:
    series = evidence.whole_series[key].finite()
    before = series.where(series.steps <= change.step)
    if len(before) < 2:
        return ""
    early, late = end_levels(before, estimate_noise(before.values), is_evaluation=evidence.is_evaluation(key))
    return f"Up to step {change.step:,}, `{key}` went {from_to(early.value, late.value)}."


RULE = Rule(
    "reward-changed",
    "Reward or data changed within the run",
    ANY_KIND,
    check,
    looks_for="A run that was resumed with an edited, added or removed reward function, other reward weights "
    "or other training data, by the record of `ReportCallback`. A warning if that alters the headline.",
    means="The curve measures one thing before that step and another after it. A looser checker or easier "
    "data lifts it without any learning, so the run is judged by the steps since the change.",
    remedies=(
        Tip("Score a checkpoint from each side with one checker, on the same held-out data"),
        Tip("To compare the two rewards, train with each from the start"),
    ),
    effects=Effect.CASTS_DOUBT,
    mention=Mention.EVEN_AS_SYMPTOM,
)
