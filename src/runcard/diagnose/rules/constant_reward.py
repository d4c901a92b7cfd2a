from dataclasses import dataclass

import numpy as np

from runcard.common.wording import listed, number, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import HARDER_PROMPTS, READ_COMPLETIONS, WARM_UP_SUPERVISED, Tip
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.names.metrics import Meaning
from runcard.names.metrics.functions import pays_for_form
from runcard.names.metrics.roles import Kind, Role

_FEWEST_POINTS = 10
# A spread under this share of the function's size is rounding error.
_NO_SPREAD = 1e-6
# A batch leaves the ceiling when one completion in hundreds does. Fewer will do if the mean stays this near.
_MOSTLY, _NEAR = 0.8, 0.005
_MET = "The model met it from the start, so it only adds a constant to the reward."
_OUT_OF_REACH = "The model hardly ever earns it, so there is seldom a better completion to learn from."


@dataclass(frozen=True)
class _Pinned:
    function: Meaning
    value: float
    share: float
    # None if it never left its value, and the sign does not tell.
    at_top: bool | None

    @property
    def harmless(self) -> bool:
        shapes = pays_for_form(self.function.function) or self.function.is_shaping
        return shapes and self.at_top is not False


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    functions = evidence.functions()
    evidence.finite(evidence.key(Role.REWARD), _FEWEST_POINTS)
    found = [pinned for f in functions if (pinned := _pinned(evidence, f, limits["share"]))]
    if not found:
        return None
    main, *others = sorted(found, key=lambda pinned: pinned.harmless)
    name, value = f"`{main.function.function}`", number(main.value)
    if main.share == 1:
        gist = f"{name} was {value} in every logged batch, so it taught nothing."
    else:
        end = "highest" if main.at_top else "lowest"
        gist = f"{name} sat at its {end} value, {value}, in {percent(main.share)} of the logged batches, "
        gist += "so it taught little."
    more = listed([f"`{other.function.function}` at {number(other.value)}" for other in others])
    means, remedies = "", RULE.remedies
    if main.at_top is False:
        means, remedies = _OUT_OF_REACH, (READ_COMPLETIONS, WARM_UP_SUPERVISED)
    elif main.harmless:
        means, remedies = _MET, (Tip("Nothing: it still guards against a relapse"),)
    elif main.at_top:
        means, remedies = _MET, (HARDER_PROMPTS,)
    return Finding(
        Severity.NOTE if main.harmless else Severity.WARNING,
        tuple(pinned.function.key for pinned in (main, *others)),
        (evidence.whole_run,),
        gist,
        f"Also pinned: {more}." if others else "",
        means=means,
        remedies=remedies,
    )


def _pinned(evidence: Evidence, function: Meaning, least_share: float) -> _Pinned | None:
    series = evidence.finite(function.key, 0)
    if len(series) < _FEWEST_POINTS or evidence.summary.weights.get(function.function) == 0:
        return None
    # One that is always 0 is dead, and one that moved has taught something.
    if not series.values.any() or evidence.moved(function.key):
        return None
    alike = np.ones(len(series), dtype=bool)
    if spread_key := evidence.spread_key(function):
        spread = evidence.finite(spread_key)
        varied = spread.steps[spread.values > _NO_SPREAD * np.abs(series.values).max()]
        alike = ~np.isin(series.steps, varied)
    lowest, highest = float(series.values.min()), float(series.values.max())
    for value in (highest, lowest):
        share = float(np.mean(alike & (series.values == value)))
        hardly_leaves = share >= _MOSTLY and abs(float(series.values.mean()) - value) < _NEAR * abs(value)
        if share < least_share and not hardly_leaves:
            continue
        if lowest < highest:
            # A penalty at 0 is at its best, whichever sign it is given.
            return _Pinned(function, value, share, value == highest or (function.is_penalty and value == 0))
        return _Pinned(function, value, share, False if value < 0 else None)
    return None


RULE = Rule(
    "constant-reward",
    "Reward function is pinned",
    (Kind.GRPO,),
    check,
    looks_for="A reward function that sits at its ceiling or its floor in nearly every logged batch. A note "
    "if it is for format or length and is met.",
    means="It gives all completions the same score, so it cannot tell the better from the worse. It may be "
    "too easy, too hard, or always return its default.",
    remedies=(READ_COMPLETIONS, Tip("Run the function on a good and on a bad one")),
    thresholds={
        "share": (0.95, "the least share of the logged batches"),
    },
    explained_by=("no-signal",),
    dropped_once_explained=True,
    also_with=(Role.FUNCTION,),
)
