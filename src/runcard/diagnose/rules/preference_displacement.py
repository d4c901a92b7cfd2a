from runcard.analyse.shapes import ramp
from runcard.common.wording import from_to
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import LEARNING_RATE, PREFERENCE_BETA, Tip, higher, lower
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.names.metrics.roles import Kind, Role
from runcard.names.metrics.trainers import Trainer


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key, margin = evidence.key(Role.CHOSEN), evidence.key(Role.MARGIN)
    chosen, metric = evidence.finite(key, 10), evidence.summary.metrics[key]
    fall = metric.early.value - metric.late.value
    if evidence.moved(key) >= 0 or evidence.moved(margin) <= 0 or fall < limits["fall"]:
        return None
    return Finding(
        Severity.WARNING if fall >= limits["severe"] else Severity.NOTE,
        (key, margin),
        (ramp(chosen),),
        "The margin grew, but the reward of the chosen answers fell too, "
        f"{from_to(metric.early.value, metric.late.value)}.",
    )


RULE = Rule(
    "preference-displacement",
    "Chosen answers became less likely",
    (Kind.PREFERENCE,),
    check,
    looks_for="A reward of the chosen answers that clearly falls while the margin grows.",
    means="The model is making both answers less likely. A moderate fall is routine; a large one can "
    "move probability to answers that neither side wanted.",
    remedies=(
        higher(PREFERENCE_BETA),
        lower(LEARNING_RATE),
        Tip("Drop near-identical pairs"),
        Tip(
            "Add a supervised term",
            {Trainer.TRL_DPO: 'loss_type=["sigmoid", "sft"]', Trainer.OPENRLHF: "--model.nll_loss_coef"},
            needs_option=True,
        ),
    ),
    thresholds={
        "fall": (0.5, "the least fall of `rewards/chosen`"),
        "severe": (3, "the fall at which it is a warning"),
    },
)
