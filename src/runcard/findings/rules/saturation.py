from runcard.analysis.shapes import rolling_mean, steps_of, sustained
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during, mean_over
from runcard.findings.rule import (
    Finding,
    Limits,
    Rule,
)
from runcard.wording import number, percent


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    if evidence.words.kind == "preference":
        return _pairs_separated(evidence, limits)
    key = evidence.key("reward_std", "tied")
    series = evidence.finite(key, 10)
    if not evidence.improved:
        return None
    if evidence.words.meanings[key].role == "tied":
        spent, widest = series.values >= 0.9, None
    else:
        widest = float(rolling_mean(series.values, max(3, len(series) // 50)).max())
        spent = series.values <= limits["spread"] * widest
    found = sustained(spent, limits["share"], fewest=8, purity=0.75)
    if not found or found[0] == 0 or found[1] < 0.9 * len(series):
        return None
    span = (int(series.steps[found[0]]), int(series.steps[-1]))
    rewards = evidence.finite(evidence.key("reward"))
    if not rewards.between(*span) or mean_over(rewards, span) < rewards.values.mean():
        return None
    share, tied = 1 - found[0] / len(series), evidence.optional("tied")
    late = number(evidence.summary.metrics[key].late.value, 2)
    what = (
        "nearly all groups were tied"
        if widest is None
        else f"the spread of rewards was small, ending near {late}"
    )
    details = [
        f"The spread had been as wide as {number(widest)}." if widest else "",
        f"In that time, {percent(mean_over(tied, span))} of groups were tied."
        if tied and tied.between(*span)
        else "",
    ]
    return Finding(
        "warning" if share >= 0.5 else "note",
        (key,),
        (span,),
        f"From about step {span[0]:,} {what}, so later steps had little to learn from.",
        " ".join(filter(None, details)),
    )


def _pairs_separated(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key("preference_accuracy")
    accuracy = evidence.finite(key, 10)
    found = sustained(accuracy.values >= 0.995, limits["share"], fewest=15, purity=0.97)
    if not found or found[1] < 0.9 * len(accuracy):
        return None
    span = steps_of(accuracy, found)
    gist = f"The model ranked nearly every training pair rightly {during(span, accuracy)}."
    return Finding("warning" if found[0] < len(accuracy) / 2 else "note", (key,), (span,), gist)


RULE = Rule(
    "saturation",
    "Little left to learn",
    ("grpo", "preference"),
    check,
    looks_for="After real gains, the spread of rewards shrinks to a small share of what it was and stays "
    "there; or preference accuracy stays at 1.",
    means="The model has mastered these prompts as far as the reward can tell, and further steps buy little.",
    remedy="Stop earlier (`max_steps`), or move to harder prompts or a stricter reward. Check on "
    "held-out data that the gain is real.",
    thresholds={
        "spread": (0.12, "the share of its widest level under which the spread counts as small"),
        "share": (0.2, "the least share of the run"),
    },
)
