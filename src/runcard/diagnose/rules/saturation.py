from runcard.analyse.shapes import rolling_mean, steps_of, sustained
from runcard.common.wording import number, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during, mean_over
from runcard.diagnose.remedies import HARDER_PROMPTS, STOP_EARLIER, Tip
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import Kind, Role

# A stretch that reaches this share of the log lasts to its end.
_THE_END = 0.9
_NEARLY_ALL_TIED, _NEARLY_ALL_RIGHT = 0.9, 0.995


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    if evidence.vocabulary.kind == Kind.PREFERENCE:
        return _pairs_separated(evidence, limits)
    key = evidence.key(Role.REWARD_STD, Role.TIED, training_only=True)
    series = evidence.finite(key, 10)
    if not evidence.improved:
        return None
    if evidence.vocabulary.meanings[key].role == Role.TIED:
        spent, widest = series.values >= _NEARLY_ALL_TIED, None
    else:
        widest = float(rolling_mean(series.values, max(3, len(series) // 50)).max())
        spent = series.values <= limits["spread"] * widest
    found = sustained(spent, limits["share"], fewest=8, purity=0.75)
    if not found or found[0] == 0 or found[1] < _THE_END * len(series):
        return None
    span = (int(series.steps[found[0]]), int(series.steps[-1]))
    rewards = evidence.finite(evidence.key(Role.REWARD))
    if not rewards.between(*span) or mean_over(rewards, span) < rewards.values.mean():
        return None
    details = []
    if widest is None:
        what = "nearly all groups were tied"
    else:
        late = number(evidence.summary.metrics[key].late.value, 2)
        what = f"the spread of rewards was small, ending near {late}"
        details.append(f"The spread had been as wide as {number(widest)}.")
    tied = evidence.optional(Role.TIED)
    if tied and tied.between(*span):
        details.append(f"In that time, {percent(mean_over(tied, span))} of groups were tied.")
    return Finding(
        Severity.WARNING if found[0] <= len(series) / 2 else Severity.NOTE,
        (key,),
        (span,),
        f"From about step {span[0]:,} {what}, so later steps had little to learn from.",
        " ".join(details),
    )


def _pairs_separated(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.PREFERENCE_ACCURACY)
    accuracy = evidence.finite(key, 10)
    found = sustained(accuracy.values >= _NEARLY_ALL_RIGHT, limits["share"], fewest=15, purity=0.97)
    if not found or found[1] < _THE_END * len(accuracy):
        return None
    span = steps_of(accuracy, found)
    gist = f"The model ranked nearly every pair rightly {during(span, accuracy)}"
    if evidence.pairs_far_apart:
        gist += f", by a margin of {number(evidence.summary.metrics[evidence.key(Role.MARGIN)].late.value)}"
        gist += " at the end"
    return Finding(
        Severity.WARNING if found[0] < len(accuracy) / 2 else Severity.NOTE,
        (key,),
        (span,),
        f"{gist}.",
        means="The pairs are trivial to tell apart, perhaps by length or style alone. The loss is then near "
        "0, and further steps teach little.",
        remedies=(Tip("Use harder pairs"), STOP_EARLIER, Tip("Check the gain on real generations")),
    )


RULE = Rule(
    "saturation",
    "Little left to learn",
    (Kind.GRPO, Kind.PREFERENCE),
    check,
    looks_for="After real gains, the spread of rewards shrinks to a small share of what it was and stays "
    "there; or preference accuracy stays at 1.",
    means="The model has mastered these prompts as far as the reward can tell, and further steps buy little.",
    remedies=(
        STOP_EARLIER,
        HARDER_PROMPTS,
        Tip("Check on held-out data that the gain is real"),
    ),
    thresholds={
        "spread": (0.12, "the share of its widest level under which the spread counts as small"),
        "share": (0.2, "the least share of the run"),
    },
    explains=("entropy-collapse", "no-progress"),
)
