from runcard.analysis.shapes import steps_of, sustained
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during, mean_over
from runcard.findings.rule import (
    Finding,
    Limits,
    NotChecked,
    Rule,
    Severity,
)
from runcard.metrics.roles import REINFORCEMENT, Role
from runcard.wording import capital, number, percent


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    if not evidence.vocabulary.key(Role.TRUNCATED):
        return _pinned_length(evidence, limits)
    key = evidence.key(Role.TRUNCATED)
    cut = evidence.finite(key, 3)
    found = sustained(cut.values >= limits["cut"], limits["share"], fewest=5, purity=0.6)
    if not found:
        return None
    span = steps_of(cut, found)
    share = mean_over(cut, span)
    subject = "Every completion was" if share == 1 else f"{capital(percent(share))} of completions were"
    when = "" if found == (0, len(cut) - 1) else f" {during(span, cut)}"
    outgrown = evidence.improved and found[1] < len(cut) / 2
    gist = f"{subject} cut off at {_limit(evidence)}{when}."
    return Finding(Severity.NOTE if outgrown else Severity.WARNING, (key,), (span,), gist)


def _limit(evidence: Evidence) -> str:
    if configured := evidence.run.settings.get("max_completion_length"):
        return f"{configured} tokens"
    if longest := evidence.summary.of_role(Role.MAX_LENGTH):
        return f"{number(longest.max)} tokens"
    return "the length limit"


def _pinned_length(evidence: Evidence, limits: Limits) -> Finding | None:
    """Before TRL 0.17, the only sign is a mean length that sits on one whole number."""
    lengths = evidence.optional(Role.LENGTH)
    if lengths and len(lengths) >= 5 and (cap := float(lengths.values.max())).is_integer():
        found = sustained(lengths.values == cap, limits["share"], fewest=5, purity=0.8)
        if found:
            span = steps_of(lengths, found)
            gist = (
                f"The mean length was exactly {number(cap)} tokens {during(span, lengths)}, so "
                "completions were probably cut off (inferred)."
            )
            return Finding(Severity.WARNING, (evidence.key(Role.LENGTH),), (span,), gist)
    raise NotChecked("`completions/clipped_ratio` is not logged")


RULE = Rule(
    "truncation",
    "Completions cut off",
    REINFORCEMENT,
    check,
    looks_for="A stretch in which most completions hit the length limit before they end.",
    means="An answer that comes last is never written, so it cannot be rewarded. A wrong "
    "end-of-sequence token looks the same.",
    remedy="Raise `max_completion_length`, and check the tokenizer's `eos_token`. "
    "`mask_truncated_completions` does not help when nearly all are cut off.",
    thresholds={
        "cut": (0.5, "the share of cut-off completions at which a batch counts"),
        "share": (0.15, "the least share of the run"),
    },
    explains=("no-signal", "frozen-weights"),
)
