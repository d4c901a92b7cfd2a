from dataclasses import replace

from runcard.analyse.shapes import ramp
from runcard.common.wording import capital, listed
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import independent_measures, name_of
from runcard.diagnose.phrases import journey
from runcard.diagnose.remedies import GO_BACK, KL_WEIGHT, READ_COMPLETIONS, Tip, higher
from runcard.diagnose.rule import Effect, Finding, Limits, Mention, NotChecked, Rule, Severity
from runcard.diagnose.text_flaws import grown_flaw, what_pays
from runcard.names.metrics import Meaning
from runcard.names.metrics.roles import REINFORCEMENT, Role

_BY_THE_TEXT = (
    "The policy has probably learned to write what the reward pays for, in place of doing the task."
)
_AFTER_READING = (Tip("Mend the reward, so that such text earns nothing"), GO_BACK, higher(KL_WEIGHT))
_BY_A_WATCHED_SCORE = (
    "The policy has probably found a way to earn the reward without doing the task. The curves cannot show "
    "how; the completions can."
)


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    by_text = _by_text(evidence)
    try:
        by_measure = _by_measure(evidence, limits)
    except NotChecked:
        if by_text is None:
            raise
        return by_text
    if by_measure and by_text:
        detail = f"{by_measure.detail} {capital(what_pays(evidence))}.".strip()
        return replace(by_measure, detail=detail, means=_BY_THE_TEXT, remedies=_AFTER_READING)
    return by_measure or by_text


def _by_text(evidence: Evidence) -> Finding | None:
    """The text went bad, and the reward pays for the very thing."""
    total = evidence.key(Role.REWARD)
    if evidence.summary.writing is None or evidence.moved(total) <= 0:
        return None
    growth, payment = grown_flaw(evidence), what_pays(evidence)
    if not growth or not payment:
        return None
    return Finding(
        Severity.ERROR,
        (total, *filter(None, [growth.key])),
        (growth.steps,),
        f"The reward rose {journey(evidence, total)}, but {payment}: the gain is probably not real.",
        means=_BY_THE_TEXT,
        remedies=_AFTER_READING,
    )


def _by_measure(evidence: Evidence, limits: Limits) -> Finding | None:
    total = evidence.key(Role.REWARD, training_only=True)
    measures = independent_measures(evidence)
    if not measures:
        raise NotChecked("it needs an evaluation score, or a reward function of weight 0")
    if evidence.moved(total) <= 0:
        return None
    if not any(evidence.moved(m.key) or evidence.change(m.key).flat for m in measures):
        raise NotChecked(f"{name_of(measures[0])} is too short or too noisy to tell")
    fallen = [m for m in measures if evidence.moved(m.key) < 0 and _share_lost(evidence, m) >= limits["fall"]]
    risen = [m for m in measures if evidence.moved(m.key) > 0]
    # One benchmark among several may well fall in an honest run.
    if len(fallen) <= len(risen):
        return None
    main, *others = sorted(fallen, key=lambda measure: -_share_lost(evidence, measure))
    subject = name_of(main)
    if main.function and not main.split:
        subject += ", which has weight 0 (inferred),"
    details = []
    if others:
        details.append(f"{listed([name_of(other) for other in others])} fell too.")
    if risen:
        details.append(f"{listed([name_of(other) for other in risen])} rose.")
    onset, _ = ramp(evidence.finite(main.key))
    return Finding(
        Severity.ERROR,
        (main.key, total, *(other.key for other in others)),
        ((onset, evidence.run.last_step),),
        f"The trained reward rose {journey(evidence, total)}, but {subject} fell "
        f"{journey(evidence, main.key)}: the gain is probably not real.",
        " ".join(details),
        means="" if main.split else _BY_A_WATCHED_SCORE,
    )


def _share_lost(evidence: Evidence, measure: Meaning) -> float:
    metric = evidence.summary.metrics[measure.key]
    size = max(abs(metric.early.value), abs(metric.late.value))
    return (metric.early.value - metric.late.value) / size if size else 0


RULE = Rule(
    "reward-hacking",
    "Probable reward hacking",
    REINFORCEMENT,
    check,
    looks_for="The trained reward rises while an independent measure clearly falls: an evaluation, an "
    "accuracy, or a reward function of weight 0. More such measures must fall than rise. Or it rises "
    "while the saved completions fill with loops or become empty, and it pays for what grew.",
    means="The policy earns the reward in a way that does not carry over: by a flaw in the reward, or by "
    "fitting the training prompts. The completions can tell which.",
    remedies=(READ_COMPLETIONS, Tip("Mend the reward before you train on"), GO_BACK, higher(KL_WEIGHT)),
    thresholds={
        "fall": (0.1, "the least fall of the measure, as a share of its level"),
    },
    effects=Effect.CASTS_DOUBT,
    explains=("overfitting", "truncation", "saturation", "length-drift", "entropy-collapse", "kl-runaway"),
    names_its_metric=True,
    mention=Mention.FIRST,
)
