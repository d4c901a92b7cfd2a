from runcard.common.wording import capital, number
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import WARM_UP_SUPERVISED, Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.diagnose.tools import CHECK_PARSER, OF_AGENTS, has_tools_set_up, use_of_tools

_FEWEST_STEPS, _FEWEST_EPISODES = 5, 50
# A model that has just begun to call shows it in the last fifth of the log.
_LATE = 5


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    saved = evidence.summary.tool_use
    use = use_of_tools(evidence, 1 if saved and saved.episodes >= _FEWEST_EPISODES else _FEWEST_STEPS)
    values = use.series.values
    if max(values.mean(), values[-max(len(values) // _LATE, 1) :].mean()) > limits["calls"]:
        return None
    if not has_tools_set_up(evidence) and not (saved and saved.are_tools_offered):
        raise NotChecked("nothing shows that the model had tools")
    if not saved and len(values) < _FEWEST_STEPS:
        raise NotChecked(f"it needs calls or turns at {_FEWEST_STEPS} steps")
    told = f"the model {'hardly ever' if values.any() else 'never'} used its tools"
    return Finding(
        Severity.WARNING,
        (use.key,),
        (evidence.whole_run,),
        f"{capital(told)}.",
        f"There were {number(float(values.mean()), 2)} {use.unit} per episode." if values.any() else "",
        in_lead=told,
    )


RULE = Rule(
    "tools-unused",
    "Tools never used",
    (),
    check,
    looks_for="Almost no calls in a whole run, although the log, the settings or the prompts show that the "
    "model had tools.",
    means="The model does not see its tools, or does not know how to call them, or its calls are not parsed. "
    "Training cannot reward what is never tried.",
    remedies=(
        Tip("Print a prompt as the model gets it, and look for the tools"),
        CHECK_PARSER,
        WARM_UP_SUPERVISED,
    ),
    thresholds={"calls": (0.01, "the most calls or rounds per episode")},
    explains=("no-progress", "no-signal"),
    also_with=OF_AGENTS,
)
