from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import GO_BACK, KL_WEIGHT, LEARNING_RATE, higher, lower
from runcard.diagnose.rule import Effect, Finding, Limits, Mention, NotChecked, Rule, Severity
from runcard.diagnose.text_flaws import LEAST_RISE, WITH_TEXT, growth_of
from runcard.names.metrics.roles import Role


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    writing = evidence.writing()
    flaws = {
        "Empty answers": (writing.empty, Role.EMPTY),
        "Texts with letters of a stray script": (writing.stray, Role.STRAY_SCRIPT),
        "Texts full of unmatched tags": (writing.tag_soup, None),
        "Copies of one text, whatever the prompt,": (writing.one_text, None),
    }
    grown, doubts = {}, []
    for name, (shift, role) in flaws.items():
        try:
            if growth := growth_of(evidence, shift, role, limits["rise"]):
                grown[name] = growth
        except NotChecked as doubt:
            doubts.append(doubt)
    if doubts and not grown:
        raise doubts[0]
    if not grown:
        return None
    return Finding(
        Severity.WARNING,
        tuple(growth.key for growth in grown.values() if growth.key),
        tuple(growth.steps for growth in grown.values()),
        " ".join(f"{name} rose {growth.words}." for name, growth in grown.items()),
    )


RULE = Rule(
    "degenerate-text",
    "The text degenerates",
    WITH_TEXT,
    check,
    looks_for="A share of saved completions that at least doubles: empty ones, ones with letters of a script "
    "that neither the prompt nor the run uses, ones full of unmatched tags, or copies of one long text for "
    "different prompts.",
    means="The policy is losing its language, or has found one answer that the reward always accepts.",
    remedies=(GO_BACK, higher(KL_WEIGHT), lower(LEARNING_RATE)),
    thresholds={
        "rise": (LEAST_RISE, "the least rise in the share of completions"),
    },
    effects=Effect.CASTS_DOUBT,
    explained_by=("reward-hacking", "collapse", "repetition"),
    names_its_metric=True,
    mention=Mention.EVEN_AS_SYMPTOM,
    also_with=(Role.EMPTY,),
)
