"""Tell the symptoms of one incident together, under their likely cause."""

from dataclasses import replace

from runcard.findings.rule import SEVERITIES, Finding

_SPIKES = ("kl-spike", "grad-spike")
# A cause explains these symptoms if they begin while it lasts. An earlier cause has the first claim.
_EXPLAINS = {
    "masked-labels": ("non-finite", "no-progress"),
    "non-finite": (*_SPIKES, "loss-spike", "frozen-weights", "no-progress", "collapse", "entropy-collapse"),
    "collapse": (
        *_SPIKES, "kl-runaway", "entropy-collapse", "entropy-explosion", "length-drift", "truncation",
        "no-signal", "frozen-weights",
    ),
    "reward-tradeoff": ("length-drift", "truncation"),
    "saturation": ("entropy-collapse",),
    "entropy-collapse": ("truncation", "no-signal"),
    "entropy-explosion": ("truncation", "no-signal"),
    "truncation": ("no-signal", "frozen-weights"),
    "no-signal": ("dead-reward", "no-progress"),
    "frozen-weights": ("no-progress", "preference-stuck"),
    "preference-stuck": ("no-progress",),
    "loss-spike": ("grad-spike",),
    "kl-spike": ("grad-spike",),
}  # fmt: skip
_SLACK = 0.03


def link_causes(findings: list[Finding], last_step: int) -> list[Finding]:
    by_id = {finding.id: finding for finding in findings}
    for cause_id, symptom_ids in _EXPLAINS.items():
        for symptom_id in symptom_ids:
            cause, symptom = by_id.get(cause_id), by_id.get(symptom_id)
            if not cause or not symptom or symptom.cause or not _explains(cause, symptom, _SLACK * last_step):
                continue
            root = by_id[cause.cause or cause_id]
            by_id[symptom_id] = replace(symptom, cause=root.id)
            by_id[root.id] = replace(
                root, severity=min(root.severity, symptom.severity, key=SEVERITIES.index)
            )
    # Once its cause is known, a lack of progress is no news.
    return [finding for finding in by_id.values() if not (finding.id == "no-progress" and finding.cause)]


def _explains(cause: Finding, symptom: Finding, slack: float) -> bool:
    if cause.id == "non-finite" and cause.severity != "error":
        return False
    first, last = cause.steps[0]
    return first - slack <= symptom.steps[0][0] <= last + slack
