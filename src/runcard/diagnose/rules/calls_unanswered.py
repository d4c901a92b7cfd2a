from runcard.analyse.episodes.tool_use import ToolUse
from runcard.common.wording import capital, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import WARM_UP_SUPERVISED, Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.diagnose.tools import CHECK_PARSER, OF_AGENTS, READ_EPISODES
from runcard.model.completion import Outcome
from runcard.names.metrics.roles import Role

_FEWEST = 10
_TRY_PARSER = Tip("Run the environment's parser on a saved call")


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    use = evidence.summary.tool_use
    if use is None:
        raise NotChecked("no episodes were saved")
    if use.written < _FEWEST:
        return None
    if not use.answered:
        return _none_answered(evidence, use)
    if 2 * use.of_unknown_author > use.answered:
        raise NotChecked("the episodes have no roles, so a result may be missing only from the file")
    turns = use.lost_turns
    is_late = turns.steps >= use.late[0]
    if turns.hits[is_late].sum() < max(_FEWEST, limits["share"] * turns.cases[is_late].sum()):
        return None
    lost, malformed = int(turns.hits.sum()), use.lost_and_malformed
    detail = f"In {lost:,} of the {int(turns.cases.sum()):,} turns with a call, nothing ran"
    detail += f"; in {malformed:,} of those the call is malformed." if malformed else "."
    if passed_over := use.outcomes.get(Outcome.PASSED_OVER):
        detail += f" Of the unanswered calls, {passed_over:,} stand beside one that did run."
    is_models_fault = 2 * malformed > lost
    unanswered = use.written - use.answered
    return Finding(
        Severity.WARNING,
        (use.key(Role.UNANSWERED_CALLS),),
        _steps(use),
        f"{unanswered:,} of the {use.written:,} calls that the model wrote "
        f"({percent(unanswered / use.written)}) got no result.",
        detail,
        means="The model often misses the format that the parser asks for." if is_models_fault else "",
        remedies=(READ_EPISODES, CHECK_PARSER, WARM_UP_SUPERVISED) if is_models_fault else (),
    )


def _none_answered(evidence: Evidence, use: ToolUse) -> Finding | None:
    """In many tasks the call is itself the answer, and nothing is meant to run."""
    ignored, parsed = use.outcomes.get(Outcome.IGNORED, 0), evidence.anywhere(Role.TOOL_CALLS)
    turns = evidence.anywhere(Role.TURNS)
    if 2 * ignored > use.written:
        detail = f"After {ignored:,} of them the conversation went on without a result."
    elif parsed and not parsed.values.any():
        detail = f"The trainer parsed none: `{evidence.key(Role.TOOL_CALLS)}` is always 0."
    elif parsed or turns:
        raise NotChecked("the episodes hold no results, which may be missing only from the file")
    else:
        raise NotChecked("the files do not show whether the calls were meant to run")
    sound = sum(tool.parsed for tool in use.tools)
    told = f"none of the {use.written:,} calls that the model wrote was answered"
    return Finding(
        Severity.ERROR,
        (use.key(Role.UNANSWERED_CALLS),),
        _steps(use),
        f"{capital(told)}.",
        f"{detail} Of all the calls, {sound:,} are well formed.",
        in_lead=told,
    )


def _steps(use: ToolUse) -> tuple[tuple[int, int]]:
    return ((int(use.turns.curve.steps[0]), int(use.turns.curve.steps[-1])),)


RULE = Rule(
    "calls-unanswered",
    "Unanswered calls",
    (),
    check,
    looks_for="Calls in the saved episodes that never get a result: none at all, although they were meant to "
    "run, or many late in the run. A sound last call does not count, since it may be the answer or have met "
    "a limit; nor does one that breaks off, or a second call in a turn.",
    means="The parser or the chat template probably does not fit the calls that the model writes. The reward "
    "then measures a model without tools.",
    remedies=(_TRY_PARSER, CHECK_PARSER),
    thresholds={"share": (0.2, "the least share of late turns with a call in which nothing ran")},
    explains=("tools-unused", "tool-use-vanished", "no-progress", "no-signal", "dead-reward"),
    also_with=OF_AGENTS,
)
