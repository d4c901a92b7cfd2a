import numpy as np

from runcard.analysis.shapes import steps_of, stretches
from runcard.findings.evidence import Evidence
from runcard.findings.phrases import during
from runcard.findings.rule import (
    ANY_KIND,
    Finding,
    Limits,
    NotChecked,
    Rule,
)
from runcard.wording import listed, number

# A single reward function is left out: NaN there only means that it gave no score.
_WATCHED = (
    "loss",
    "rl_loss",
    "reward",
    "grad_norm",
    "kl",
    "sequence_kl",
    "entropy",
    "policy_loss",
    "value_loss",
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    watched = [
        m.key
        for m in evidence.words.meanings.values()
        if m.role in _WATCHED or m.key == evidence.summary.headline
    ]
    if not watched:
        raise NotChecked("no loss, reward or gradient norm is logged")
    broken = [key for key in watched if evidence.summary.non_finite[key]]
    if not broken:
        return _hidden_by_filter(evidence)
    key = min(broken, key=lambda key: (not _fatal(evidence, key), -evidence.summary.non_finite[key]))
    series, count = evidence.run.series[key], evidence.summary.non_finite[key]
    spans = [steps_of(series, found) for found in stretches(~np.isfinite(series.values))]
    others = f"Also in {listed([f'`{other}`' for other in broken if other != key])}. " if broken[1:] else ""
    if _fatal(evidence, key):
        losses = evidence.optional("loss")
        hidden = losses and losses.values[-1] == 0
        detail = others + (
            "The loss reads 0 there, which is how the Trainer's filter shows NaN." if hidden else ""
        )
        return Finding(
            "error",
            tuple(broken),
            (spans[-1],),
            f"`{key}` was NaN or infinite {during(spans[-1], series)}.",
            detail.strip(),
        )
    where = (
        during(spans[0], series)
        if len(spans) == 1
        else f"in {count:,} of {len(series):,} rows, first at step {spans[0][0]:,}"
    )
    frequent = count > max(limits["share"] * len(series), 1) or count == len(series)
    return Finding(
        "warning" if frequent else "note",
        tuple(broken),
        tuple(spans[:50]),
        f"`{key}` was NaN or infinite {where}.",
        others.strip(),
    )


def _fatal(evidence: Evidence, key: str) -> bool:
    """Whether training itself ended in NaN, and not only something measured beside it."""
    meaning, values = evidence.words.meanings[key], evidence.run.series[key].values
    if (
        meaning.split
        or meaning.role not in ("loss", "rl_loss", "grad_norm", "reward")
        or np.isfinite(values[-3:]).any()
    ):
        return False
    losses = evidence.optional("loss") or evidence.optional("rl_loss")
    still_learning = evidence.improved and losses is not None and losses.values[-1] != 0
    return meaning.role != "grad_norm" or not still_learning


def _hidden_by_filter(evidence: Evidence) -> Finding | None:
    """The Trainer logs a window of NaN losses as exactly 0."""
    losses, gradients = evidence.optional("loss"), evidence.optional("grad_norm")
    if not losses or not losses.values.any() or (gradients and gradients.values[-1] > 0):
        return None
    last = int(np.flatnonzero(losses.values)[-1])
    if len(losses) - last <= 3 or losses.values[last] < 0.05 * losses.values[0] or losses.values[last] < 0.01:
        return None
    span = steps_of(losses, (last + 1, len(losses) - 1))
    gist = (
        f"The loss dropped from {number(float(losses.values[last]))} to exactly 0 {during(span, losses)}, "
        "which is how the Trainer logs NaN (inferred)."
    )
    return Finding("error", (evidence.key("loss"),), (span,), gist)


RULE = Rule(
    "non-finite",
    "NaN or infinite values",
    ANY_KIND,
    check,
    looks_for="NaN, infinity or null in the loss, reward, KL, entropy or gradient norm; or a loss that "
    "drops to exactly 0 and stays there.",
    means="If it lasts, the weights are probably ruined or every update is being skipped. A few skipped "
    "steps are ordinary in fp16.",
    remedy="Use `bf16=True`, try another `attn_implementation`, and set `logging_nan_inf_filter=False` "
    "to see the true loss. Restart from before the first NaN.",
    thresholds={
        "share": (0.05, "the share of rows above which passing NaNs are a warning"),
    },
)
