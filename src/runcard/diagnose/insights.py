"""What can be inferred from a log, beyond its curves."""

import numpy as np

from runcard.analyse.schedule import infer_schedule
from runcard.common.wording import capital, number, percent
from runcard.diagnose.checkpoint import Checkpoint
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.reward_parts import RewardPart
from runcard.diagnose.rule import Finding
from runcard.diagnose.story import gains_ended
from runcard.diagnose.verdict import Verdict
from runcard.names.metrics.roles import Role


def insights(
    evidence: Evidence,
    verdict: Verdict,
    findings: list[Finding],
    parts: list[RewardPart],
    checkpoint: Checkpoint | None,
) -> dict[str, str]:
    found = {
        "Source of the gain": _gain(parts),
        "Checkpoint to keep": checkpoint.advice if checkpoint else "",
        "Effort": _effort(evidence, verdict, findings),
        "Learning rate": _schedule(evidence),
    }
    return {title: text for title, text in found.items() if text}


def _gain(parts: list[RewardPart]) -> str:
    shares = sorted(((part.share_of_gain, part.name) for part in parts if part.share_of_gain), reverse=True)
    if not shares or shares[0][0] <= 0:
        return ""
    share, name = shares[0]
    if share >= 0.995:
        return f"All of the gain in reward came from `{name}`."
    return f"The largest part of the gain in reward, {percent(share)}, came from `{name}`."


def _effort(evidence: Evidence, verdict: Verdict, findings: list[Finding]) -> str:
    sentences = []
    tied = evidence.tied
    if tied and (share := float(tied.values.mean())) >= 0.1:
        unit = "groups" if evidence.vocabulary.key(Role.TIED) else "logged batches"
        sentences.append(f"{percent(share)} of all {unit} were tied, and gave no signal.")
    if verdict == Verdict.IMPROVED and (step := gains_ended(evidence)):
        rest = percent(1 - step / max(evidence.run.last_step, 1))
        sentences.append(
            f"The last {rest} of the steps{_tokens_after(evidence, step)} brought about a tenth of the gain."
        )
    sentences += [finding.cost for finding in findings if finding.cost]
    return " ".join(map(capital, sentences))


def _tokens_after(evidence: Evidence, step: int) -> str:
    tokens = evidence.optional(Role.TOKENS)
    if not tokens or tokens.values[-1] != evidence.summary.tokens:
        return ""
    return f" ({number(float(tokens.values[-1] - np.interp(step, tokens.steps, tokens.values)), 2)} tokens)"


def _schedule(evidence: Evidence) -> str:
    rates = evidence.optional(Role.LEARNING_RATE)
    schedule = infer_schedule(rates, evidence.run.planned_steps or evidence.run.last_step) if rates else None
    if schedule is None:
        return ""
    peak, last = number(schedule.peak), number(schedule.last)
    if schedule.shape == "rising":
        return f"Still rising when the log ends, at {last}."
    if schedule.shape == "constant" and not schedule.warmup:
        return f"Constant at {peak}."
    start = (
        f"Warm-up to {peak} over about {schedule.warmup:,} steps"
        if schedule.warmup
        else f"{peak} in the first row"
    )
    if schedule.shape == "constant":
        return f"{start}, then constant."
    if schedule.shape == "other":
        return f"{start}, and {last} in the last row; the decay fits neither a line nor a cosine clearly."
    return f"{start}, then a {schedule.shape} decay, at {last} in the last row."
