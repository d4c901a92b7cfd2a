from dataclasses import replace

from runcard.analyse.shapes import ramp, steps_of, sustained
from runcard.common.wording import capital, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during, journey, mean_over
from runcard.diagnose.remedies import COMPLETION_LIMIT, READ_COMPLETIONS, Tip, higher
from runcard.diagnose.rule import SAMPLES_TEXT, Finding, Limits, NotChecked, Rule, Severity
from runcard.model.run import Series
from runcard.names.metrics.roles import REINFORCEMENT, Role

# A mean length this near the limit means that many completions reach it.
_NEAR_THE_LIMIT = 0.9
# The longest completion shows the limit once it has been at its highest value this often.
_FEWEST_AT_LIMIT = 3
_GREW = (
    "The policy learned to write more than the limit allows. What is cut off loses its answer, whether it "
    "was long reasoning or a loop."
)
_FOR_GROWTH = (READ_COMPLETIONS, Tip("If they loop, penalise overlong ones"), higher(COMPLETION_LIMIT))


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    try:
        key = evidence.key(Role.TRUNCATED, Role.ENDED)
    except NotChecked:
        finding = _pinned_length(evidence, limits) or _length_near_limit(evidence)
        if finding is None:
            raise
        return finding
    cut = evidence.finite(key, 3)
    metric = evidence.summary.metrics[key]
    early, late = metric.early.value, metric.late.value
    if evidence.vocabulary.meanings[key].role == Role.ENDED:
        cut, early, late = Series(cut.steps, 1 - cut.values), 1 - early, 1 - late
    grew = bool(evidence.moved(key)) and late >= limits["grown"] and late >= 2 * early
    finding = _mostly_cut(evidence, key, cut, limits)
    if finding is None and grew:
        gist = (
            f"Completions grew into {_limit(evidence, 'the limit of ')}: the share cut off rose from "
            f"{percent(early)} to {percent(late)}."
        )
        finding = Finding(Severity.WARNING, (key,), ((ramp(cut)[0], int(cut.steps[-1])),), gist)
    if finding and grew:
        return replace(finding, means=_GREW, remedies=_FOR_GROWTH)
    return finding


def _mostly_cut(evidence: Evidence, key: str, cut: Series, limits: Limits) -> Finding | None:
    found = sustained(cut.values >= limits["cut"], limits["share"], fewest=5, purity=0.6)
    if not found:
        return None
    span = steps_of(cut, found)
    share = mean_over(cut, span)
    subject = "Every completion was" if share == 1 else f"{capital(percent(share))} of completions were"
    when = "" if found == (0, len(cut) - 1) else f" {during(span, cut)}"
    gist = f"{subject} cut off at {_limit(evidence)}{when}."
    if evidence.improved and found[1] < len(cut) / 2:
        outgrown = "The policy learned to finish in time, which may be much of its early gain."
        return Finding(Severity.NOTE, (key,), (span,), gist, means=outgrown)
    return Finding(Severity.WARNING, (key,), (span,), gist)


def _limit(evidence: Evidence, lead: str = "") -> str:
    tokens = _limit_in_tokens(evidence)
    return f"{lead}{tokens:,} tokens" if tokens else "the length limit"


def _limit_in_tokens(evidence: Evidence) -> int | None:
    configured = evidence.run.settings.get("max_completion_length")
    if isinstance(configured, int):
        return configured
    longest = evidence.anywhere(Role.MAX_LENGTH) or evidence.anywhere(Role.LENGTH)
    if not longest or not (top := float(longest.values.max())).is_integer():
        return None
    return int(top) if (longest.values == top).sum() >= _FEWEST_AT_LIMIT else None


def _pinned_length(evidence: Evidence, limits: Limits) -> Finding | None:
    """Before TRL 0.17, the only sign is a mean length that sits on one whole number."""
    lengths = evidence.anywhere(Role.LENGTH)
    if not lengths or len(lengths) < 5 or not (cap := float(lengths.values.max())).is_integer():
        return None
    found = sustained(lengths.values == cap, limits["share"], fewest=5, purity=0.8)
    if not found:
        return None
    span = steps_of(lengths, found)
    gist = (
        f"The mean length was exactly {cap:,.0f} tokens {during(span, lengths)}, so completions were "
        "probably cut off (inferred)."
    )
    return Finding(Severity.WARNING, (evidence.key(Role.LENGTH),), (span,), gist)


def _length_near_limit(evidence: Evidence) -> Finding | None:
    lengths, limit = evidence.anywhere(Role.LENGTH), _limit_in_tokens(evidence)
    if not lengths or not limit:
        return None
    key = evidence.key(Role.LENGTH)
    metric = evidence.summary.metrics[key]
    if evidence.moved(key) <= 0 or not metric.early.value < _NEAR_THE_LIMIT * limit <= metric.late.value:
        return None
    gist = (
        f"Completions grew {journey(evidence, key)} tokens, against a limit of {limit:,}, so many were "
        "probably cut off (inferred)."
    )
    span = (ramp(lengths)[0], int(lengths.steps[-1]))
    return Finding(Severity.WARNING, (key,), (span,), gist, means=_GREW, remedies=_FOR_GROWTH)


RULE = Rule(
    "truncation",
    "Completions cut off",
    REINFORCEMENT,
    check,
    looks_for="A stretch in which most completions hit the length limit before they end, or a share "
    "of them that grows to a fifth.",
    means="An answer that comes last is never written, so it cannot be rewarded or learned. A wrong "
    "end-of-sequence token looks the same.",
    remedies=(
        higher(COMPLETION_LIMIT),
        Tip("Check the tokenizer's end-of-sequence token"),
    ),
    thresholds={
        "cut": (0.5, "the share of cut-off completions at which a batch counts"),
        "grown": (0.2, "the late share of cut-off completions that counts, if it has at least doubled"),
        "share": (0.15, "the least share of the run"),
    },
    explains=("no-signal", "frozen-weights"),
    also_with=SAMPLES_TEXT,
)
