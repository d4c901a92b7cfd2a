import numpy as np

from runcard.analyse.levels import end_window
from runcard.analyse.shapes import reached_for_good, rolling_mean
from runcard.common.wording import from_to
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.phrases import journey
from runcard.diagnose.remedies import Tip
from runcard.diagnose.rule import Finding, Limits, Rule, Severity
from runcard.diagnose.tools import OF_AGENTS, READ_EPISODES, use_of_tools
from runcard.model.run import Series
from runcard.names.metrics.roles import Role

_FEWEST_STEPS, _LEAST_WINDOW = 6, 3
# Above this, a good part of the episodes still use a tool, however many calls they once made.
_MOST_LEFT = 0.15


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    use = use_of_tools(evidence, _FEWEST_STEPS)
    steps, values = use.series.steps, use.series.values
    window = max(end_window(len(values)), _LEAST_WINDOW)
    levels = rolling_mean(values[:-window], window)
    top = int(np.argmax(levels))
    peak, late = float(levels[top]), float(values[-window:].mean())
    if peak < limits["use"] or late > min(limits["left"] * peak, _MOST_LEFT):
        return None
    since_top = Series(steps[top:], values[top:])
    halved = reached_for_good(since_top, peak / 2, -1)
    key = evidence.vocabulary.key(Role.REWARD)
    rose = evidence.moved(key) > 0
    what = "The model stopped using its tools" if use.counts_calls else "The episodes shrank to a single turn"
    return Finding(
        Severity.WARNING,
        (use.key,),
        ((_onset(since_top, halved), evidence.run.last_step),),
        f"{what} around step {halved:,}: {use.unit} per episode fell {from_to(peak, late, 2)}.",
        f"The reward rose all the same, {journey(evidence, key)}." if key and rose else "",
        in_lead="the model stopped using its tools"
        if use.counts_calls
        else "the episodes shrank to one turn",
    )


def _onset(use: Series, halved: int) -> int:
    """The noise falls with the level, so the fall is traced back from its lower part, where it is clear."""
    level = float(np.median(use.values[use.steps <= halved]))
    at_half, at_tenth = (reached_for_good(use, share * level, -1) for share in (0.5, 0.1))
    return max(round(at_half - (at_tenth - at_half) * 0.5 / 0.4), int(use.steps[0]))


RULE = Rule(
    "tool-use-vanished",
    "Tool use vanished",
    (),
    check,
    looks_for="Calls per episode, or turns beyond the first answer, that fall to almost none and stay there, "
    "even if the reward rises. Fewer calls for the same success are no fault.",
    means="The model earns its reward without tools: it guesses or recalls the answer, or a penalty on "
    "length or on failed calls costs more than a tool gains.",
    remedies=(
        READ_EPISODES,
        Tip("Check that the task needs the tools, and that no penalty outweighs them"),
        Tip("Evaluate on questions that cannot be answered without a tool"),
    ),
    thresholds={
        "use": (0.3, "the least calls or rounds per episode at their height"),
        "left": (0.15, "the most that is left at the end, as a share of that"),
    },
    explains=("length-drift",),
    explained_by=("non-finite", "collapse"),
    also_with=OF_AGENTS,
)
