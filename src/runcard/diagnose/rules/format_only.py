from dataclasses import replace

from runcard.common.wording import capital, listed, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.measures import independent_measures, name_of
from runcard.diagnose.phrases import journey
from runcard.diagnose.remedies import PAY_FORMAT_IF_RIGHT, Tip
from runcard.diagnose.reward_parts import RewardPart, reward_parts
from runcard.diagnose.rule import Effect, Finding, Limits, NotChecked, Rule, Severity
from runcard.names.metrics.functions import measures_correctness, pays_for_form
from runcard.names.metrics.roles import REINFORCEMENT, Role

_TASK_ROSE_TOO = "The task was learned too, but the total reward overstates by how much."


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    total = evidence.key(Role.REWARD, training_only=True)
    of_form = [pays_for_form(function.function) for function in evidence.functions()]
    if not any(of_form) or all(of_form):
        raise NotChecked("it needs a reward function named for format or length, and one for the task")
    if evidence.moved(total) <= 0:
        return None
    parts = reward_parts(evidence)
    if all(part.share_of_gain is None for part in parts):
        raise NotChecked("the gain cannot be split among the reward functions")
    form = [part for part in parts if pays_for_form(part.name) and part.share_of_gain]
    share = sum(part.share_of_gain or 0 for part in form)
    if share < limits["share"]:
        return None
    form.sort(key=lambda part: -(part.share_of_gain or 0))
    names = listed([f"`{part.name}`" for part in form if (part.share_of_gain or 0) > 0])
    how_much = "all" if share >= 1 else percent(share)
    gist = f"{capital(how_much)} of the gain came from rewards for format or length"
    finding = Finding(
        Severity.NOTE,
        (total, *(part.key for part in form)),
        (evidence.whole_run,),
        gist,
        f"By their names, those are {names}." if len(form) > 1 else f"By its name, that is {names}.",
    )
    task = [part for part in parts if not pays_for_form(part.name) and part.weight != 0]
    if progress := _progress_on_task(evidence, task):
        return replace(finding, gist=f"{gist}, though {progress}.", means=_TASK_ROSE_TOO)
    # Format is usually learned first. While the task's reward holds, that is no fault, but no gain either.
    harmed = any(evidence.moved(part.key) * (part.weight or 1) < 0 for part in task)
    return replace(
        finding,
        severity=Severity.WARNING if harmed else Severity.NOTE,
        gist=f"{gist}, while {_lack_of_progress(evidence, task)}.",
        effects=Effect.CASTS_DOUBT,
    )


def _progress_on_task(evidence: Evidence, task: list[RewardPart]) -> str:
    for part in task:
        if evidence.moved(part.key) * (part.weight or 1) > 0:
            verb = "rose" if evidence.moved(part.key) > 0 else "fell"
            return f"`{part.name}` {verb} too, {journey(evidence, part.key)}"
    # An evaluation of the total reward would rise with the format as well.
    for measure in independent_measures(evidence):
        of_the_task = (
            measures_correctness(measure.function) if measure.function else measure.role != Role.REWARD
        )
        if of_the_task and evidence.moved(measure.key) > 0:
            return f"{name_of(measure)} rose too, {journey(evidence, measure.key)}"
    return ""


def _lack_of_progress(evidence: Evidence, task: list[RewardPart]) -> str:
    metrics = evidence.summary.metrics
    varying = [part for part in task if part.key in metrics and not metrics[part.key].constant]
    if not varying:
        return "no reward for the task ever changed"
    main = max(varying, key=lambda part: abs(part.weighted_change or 0))
    if evidence.moved(main.key) < 0:
        return f"`{main.name}` fell {journey(evidence, main.key)}"
    return f"`{main.name}` did not clearly rise ({journey(evidence, main.key)})"


RULE = Rule(
    "format-only",
    "The gain is in format",
    REINFORCEMENT,
    check,
    looks_for="A gain in reward that came almost wholly from functions named for format or length. It casts "
    "doubt unless the task's own reward rose too, and is a warning if that fell.",
    means="The model learned how to lay out its answers. Nothing here shows that more of them are right.",
    remedies=(Tip("Judge the run by the task's own reward"), PAY_FORMAT_IF_RIGHT),
    thresholds={
        "share": (0.8, "the least share of the gain"),
    },
    effects=Effect.CASTS_DOUBT,
    explains=("reward-tradeoff",),
)
