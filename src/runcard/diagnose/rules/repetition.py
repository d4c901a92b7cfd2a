from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import GO_BACK, KL_WEIGHT, Tip, higher
from runcard.diagnose.rule import Effect, Finding, Limits, Mention, Rule, Severity
from runcard.diagnose.text_flaws import LEAST_RISE, WITH_TEXT, grown_loops, one_word
from runcard.names.metrics.roles import Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    growth = grown_loops(evidence, limits["rise"])
    if growth is None:
        return None
    gist = f"Loops rose {growth.words}. {one_word(evidence)}".strip()
    return Finding(Severity.WARNING, (growth.key,) if growth.key else (), (growth.steps,), gist)


RULE = Rule(
    "repetition",
    "The text runs in loops",
    WITH_TEXT,
    check,
    looks_for="A share of saved completions that mostly repeat themselves, which at least doubles. Short "
    "answers that are alike do not count, nor do loops that are right answers.",
    means="The policy has learned to repeat itself. The reward pays for that, or does not object.",
    remedies=(
        Tip("Give a completion that loops, or is cut off, the lowest reward"),
        GO_BACK,
        higher(KL_WEIGHT),
    ),
    thresholds={
        "rise": (LEAST_RISE, "the least rise in the share of completions"),
    },
    effects=Effect.CASTS_DOUBT,
    explains=("truncation", "length-drift"),
    explained_by=("reward-hacking", "collapse"),
    names_its_metric=True,
    mention=Mention.EVEN_AS_SYMPTOM,
    also_with=(Role.LOOPS,),
)
