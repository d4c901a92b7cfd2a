import numpy as np

from runcard.analyse.shapes import Span, steps_of, stretches
from runcard.common.wording import listed, number, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import during
from runcard.diagnose.remedies import LEARNING_RATE, Tip, lower
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics.roles import ANY_KIND, Role
from runcard.names.metrics.trainers import Trainer, trainers_of

# NaN in these means that training itself broke down.
_VITAL = (Role.LOSS, Role.RL_LOSS, Role.REWARD, Role.GRAD_NORM)
# A single reward function is left out: NaN there only means that it gave no score.
_WATCHED = (*_VITAL, Role.KL, Role.SEQUENCE_KL, Role.ENTROPY, Role.POLICY_LOSS, Role.VALUE_LOSS)
_LASTING_ROWS = 3
_MOST_SPANS = 50
# A loss under this share of its first value, or under this level, may honestly have reached 0.
_CONVERGED_SHARE, _CONVERGED_LEVEL = 0.05, 0.01
_LASTING = "The weights are probably ruined from there on, or every update is being skipped."
_SKIPPED = "Training went on, so those updates were probably skipped. A few such steps are ordinary in fp16."
_ONLY_MEASURED = "Only a measurement is hit, as when a batch has no token left to average over."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    summary = evidence.summary
    watched = [
        m.key
        for m in evidence.vocabulary.meanings.values()
        if m.role in _WATCHED or m.key == summary.headline
    ]
    if not watched:
        raise NotChecked("no loss, reward or gradient norm is logged")
    broken = tuple(key for key in watched if summary.non_finite[key])
    if not broken:
        return _hidden_by_filter(evidence)
    fatal = [key for key in broken if _fatal(evidence, key)]
    key = max(fatal or broken, key=lambda key: summary.non_finite[key])
    series, count = evidence.run.series[key], summary.non_finite[key]
    spans = [steps_of(series, found) for found in stretches(~np.isfinite(series.values))]
    others = [f"`{other}`" for other in broken if other != key]
    detail = f"Also in {listed(others)}." if others else ""
    if fatal:
        losses = evidence.optional(Role.LOSS)
        if losses and losses.values[-1] == 0 and _may_be_of_trainer(evidence):
            detail += " The loss reads 0 there, which is how the Trainer's filter shows NaN."
        gist = f"`{key}` was NaN or infinite {during(spans[-1], series)}."
        cost = _cost(evidence, spans[-1])
        return Finding(Severity.ERROR, broken, (spans[-1],), gist, detail.strip(), cost, means=_LASTING)
    if len(spans) == 1:
        where = during(spans[0], series)
    else:
        where = f"in {count:,} of {len(series):,} rows, first at step {spans[0][0]:,}"
    frequent = count > max(limits["share"] * len(series), 1) or count == len(series)
    gist = f"`{key}` was NaN or infinite {where}."
    meaning = evidence.vocabulary.meanings[key]
    skipped = meaning.role in _VITAL and not meaning.split
    return Finding(
        Severity.WARNING if frequent else Severity.NOTE,
        broken,
        tuple(spans[:_MOST_SPANS]),
        gist,
        detail,
        means=_SKIPPED if skipped else _ONLY_MEASURED,
        remedies=() if skipped and frequent else (Tip("Look at the data of those steps, if it recurs"),),
    )


def _fatal(evidence: Evidence, key: str) -> bool:
    """Whether training itself ended in NaN, and not only something measured beside it."""
    meaning, values = evidence.vocabulary.meanings[key], evidence.run.series[key].values
    if meaning.split or meaning.role not in _VITAL or np.isfinite(values[-_LASTING_ROWS:]).any():
        return False
    losses = evidence.optional(Role.LOSS) or evidence.optional(Role.RL_LOSS)
    still_learning = evidence.improved and losses is not None and losses.values[-1] != 0
    return meaning.role != Role.GRAD_NORM or not still_learning


def _may_be_of_trainer(evidence: Evidence) -> bool:
    """The Trainer leaves its totals, or its keys and a plan or a rate. Any other loop prints NaN as NaN."""
    run = evidence.run
    if "train_runtime" in run.totals:
        return True
    if "loss" not in run.series or run.has_own_lines:
        return False
    return bool(run.planned_steps) or Trainer.HUGGING_FACE in trainers_of(evidence.vocabulary, "")


def _hidden_by_filter(evidence: Evidence) -> Finding | None:
    """The Trainer logs a window of NaN losses as exactly 0."""
    losses, gradients = evidence.optional(Role.LOSS), evidence.optional(Role.GRAD_NORM)
    if not losses or not losses.values.any() or (gradients and gradients.values[-1] > 0):
        return None
    if evidence.pairs_far_apart or not _may_be_of_trainer(evidence):
        return None
    last = int(np.flatnonzero(losses.values)[-1])
    before = float(losses.values[last])
    zeros = len(losses) - last - 1
    if zeros < _LASTING_ROWS or before < max(_CONVERGED_SHARE * losses.values[0], _CONVERGED_LEVEL):
        return None
    span = steps_of(losses, (last + 1, len(losses) - 1))
    gist = (
        f"The loss dropped from {number(before)} to exactly 0 {during(span, losses)}, "
        "which is how the Trainer logs NaN (inferred)."
    )
    return Finding(
        Severity.ERROR, (evidence.key(Role.LOSS),), (span,), gist, cost=_cost(evidence, span), means=_LASTING
    )


def _cost(evidence: Evidence, broken: Span) -> str:
    onset, last_step = broken[0], evidence.run.last_step
    if not 0 <= onset < last_step:
        return ""
    return f"{percent(1 - onset / last_step)} of the steps came after the numbers broke down."


RULE = Rule(
    "non-finite",
    "NaN or infinite values",
    ANY_KIND,
    check,
    looks_for="NaN, infinity or null in the loss, reward, KL, entropy or gradient norm; or a loss that "
    "the Hugging Face Trainer may have logged, and that drops to exactly 0 and stays there.",
    means="If it lasts, the weights are probably ruined or every update is being skipped. A few skipped "
    "steps are ordinary in fp16.",
    remedies=(
        Tip(
            "Train in bf16",
            {Trainer.HUGGING_FACE: "bf16=True", Trainer.LIGHTNING: 'precision="bf16-mixed"'},
            needs_option=True,
        ),
        Tip("Log the true loss", {Trainer.HUGGING_FACE: "logging_nan_inf_filter=False"}, needs_option=True),
        lower(LEARNING_RATE),
        Tip("Try another attention implementation"),
    ),
    thresholds={
        "share": (0.05, "the share of rows above which passing NaNs are a warning"),
    },
    effects=Effect.FAILS_RUN | Effect.VOIDS_VALUES,
    explains=("kl-spike", "grad-spike", "loss-spike", "frozen-weights", "collapse", "entropy-collapse"),
    names_its_metric=True,
    explains_from=Severity.ERROR,
)
