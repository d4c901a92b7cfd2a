import numpy as np

from runcard.analyse.steady import FEWEST_POINTS, steady_climb
from runcard.common.wording import from_to, number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.diagnose.workload import growth_of_work
from runcard.names.metrics.resources import is_step_time
from runcard.names.metrics.roles import ANY_KIND

# Most of the cost is in proportion to the length, and that of attention to its square.
_COST_OF_LENGTH = 1.5
_SAME_WORK = 1.1


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    key = next(filter(is_step_time, evidence.summary.metrics), None)
    if key is None:
        raise NotChecked("`step_time` is not logged")
    times = evidence.finite(key, FEWEST_POINTS)
    climb = steady_climb(times)
    if climb is None or climb.factor < limits["factor"]:
        return None
    if (np.diff(times.values) >= 0).all():
        raise NotChecked(f"`{key}` never falls, so it may be the time since the start")
    work = growth_of_work(evidence, climb)
    if work is None and evidence.vocabulary.reinforcement:
        raise NotChecked("the length of the answers is not logged")
    unexplained = climb.factor / max(work or 1, 1) ** _COST_OF_LENGTH
    if unexplained < limits["factor"]:
        return None
    gist = f"Steps took ever longer: `{key}` rose {from_to(climb.early, climb.late)}"
    if work is None:
        gist += "."
    elif work < _SAME_WORK:
        gist += ", although the text did not grow."
    else:
        gist += f", although the text grew only {number(work, 2)} times as long."
    severity = Severity.WARNING if unexplained >= limits["warning"] else Severity.NOTE
    return Finding(severity, (key,), (evidence.whole_run,), gist)


RULE = Rule(
    "slowdown",
    "Steps take ever longer",
    ANY_KIND,
    check,
    looks_for="A time per step that climbs in every part of the run after its first tenth, beyond what "
    "longer answers or more tokens explain.",
    means="Something grows with each step, such as a table of logged completions or a cache; or the "
    "machine, a tool or a reward service is ever busier.",
    remedies=(
        Tip("Profile an early step and a late one, and see which part grew"),
        Tip("Resume from a checkpoint: if steps are quick again, something piles up in the process"),
    ),
    thresholds={
        "factor": (1.5, "the least ratio of late to early time that the text does not explain"),
        "warning": (2.5, "the ratio from which it is a warning"),
    },
)
