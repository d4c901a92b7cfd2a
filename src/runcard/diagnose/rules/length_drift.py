from runcard.analyse.shapes import ramp
from runcard.common.wording import capital
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import is_empty, length_change
from runcard.diagnose.remedies import READ_COMPLETIONS, Tip
from runcard.diagnose.rule import SAMPLES_TEXT, Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import REINFORCEMENT, Role
from runcard.names.metrics.trainers import Trainer

_GREW = "The policy may be running into loops, or the loss may punish long wrong answers too little."
_SHRANK = "The policy may have stopped reasoning, because a short answer costs it little or nothing."
_IMITATED = "The model may be taking on the length of its teacher or its data."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.LENGTH)
    lengths, metric = evidence.finite(key, 10), evidence.summary.metrics[key]
    low, high = sorted((metric.early.value, metric.late.value))
    if not evidence.moved(key) or high < limits["factor"] * low:
        return None
    drift = capital(length_change(metric.early.value, metric.late.value))
    if not evidence.vocabulary.reinforcement and not is_empty(metric.late.value):
        return Finding(
            Severity.NOTE,
            (key,),
            (ramp(lengths),),
            f"{drift}.",
            means=_IMITATED,
            remedies=(READ_COMPLETIONS,),
        )
    if evidence.improved and not is_empty(metric.late.value):
        harmless = "The reward rose meanwhile, so this is probably a part of what was learned."
        return Finding(
            Severity.NOTE, (key,), (ramp(lengths),), f"{drift}.", means=harmless, remedies=(READ_COMPLETIONS,)
        )
    if is_empty(metric.late.value) or evidence.moved(evidence.summary.headline):
        gist = f"{drift}."
    else:
        gist = f"{drift}, with no clear gain in reward."
    means = _GREW if evidence.moved(key) > 0 else _SHRANK
    return Finding(Severity.WARNING, (key,), (ramp(lengths),), gist, means=means)


RULE = Rule(
    "length-drift",
    "Completion length drifted",
    REINFORCEMENT,
    check,
    looks_for="Completions that end up far longer or shorter than they began. A note if the reward improved "
    "too, or if there is none.",
    means="Without a gain in reward, this suggests repetition loops, empty answers, or a loss that "
    "favours one length.",
    remedies=(
        READ_COMPLETIONS,
        Tip(
            "Use a loss that favours no length",
            {
                Trainer.TRL_GRPO: 'loss_type="dr_grpo"',
                Trainer.VERL: "actor_rollout_ref.actor.loss_agg_mode=seq-mean-token-sum-norm",
            },
            needs_option=True,
        ),
        Tip("Check whether the reward itself favours one"),
    ),
    thresholds={
        "factor": (1.8, "the least ratio between the two lengths"),
    },
    untold_beside=("collapse", "truncation"),
    also_with=SAMPLES_TEXT,
)
