import numpy as np

from runcard.analyse.episodes.outages import Outage, outage_in
from runcard.analyse.episodes.tool_use import OTHERS, UNNAMED, Tally, Tool, ToolUse
from runcard.analyse.noise import jitter, median
from runcard.common.wording import capital, code_span, from_to, listed, percent
from runcard.diagnose.evidence import Evidence
from runcard.diagnose.remedies import GO_BACK, Tip
from runcard.diagnose.rule import Finding, Limits, NotChecked, Rule, Severity
from runcard.diagnose.tools import CHECK_PARSER, OF_AGENTS, READ_EPISODES
from runcard.model.run import Floats
from runcard.names.metrics.roles import Role

_CHECK_ENVIRONMENT = Tip(
    "Check the environment: call the tool by hand, and read its own log from that step on"
)
_MASK_FAILURES = Tip("Retry such failures, or leave their episodes out of the loss")
# Around the onset, so many points of another curve are compared.
_POINTS = 10
# A measure of the policy that grows so many times over shows that the model changed too.
_SEVERALFOLD = 3
_CLEAR_FALL = 3


def check(evidence: Evidence, limits: Limits) -> Finding | None:
    use, logged = evidence.summary.tool_use, evidence.anywhere(Role.TOOL_FAILURES)
    if use and use.answered and (finding := _in_episodes(evidence, use, limits)):
        return finding
    if logged:
        return _in_log(evidence, limits)
    if use and use.answered:
        return None
    raise NotChecked("no results of tools were saved, and `tools/failure_frequency` is not logged")


def _in_episodes(evidence: Evidence, use: ToolUse, limits: Limits) -> Finding | None:
    found: list[tuple[Tool, Outage]] = []
    for tool in use.tools:
        is_one_tool = tool.name not in (UNNAMED, OTHERS)
        if (
            is_one_tool
            and tool.failed
            and (outage := outage_in(tool.results, limits["share"], limits["rise"]))
        ):
            found.append((tool, outage))
    if not found:
        return None
    found.sort(key=lambda pair: (_blames_call(*pair), -pair[0].failed))
    tool, outage = found[0]
    message, count = tool.errors.commonest(outage.first, outage.last)
    details = (
        [f"Its commonest error, {count:,} times, is {code_span(message)}."] if message and count > 1 else []
    )
    if len(found) > 1:
        details.append(f"{listed([code_span(other.name) for other, _ in found[1:]])} mostly failed too.")
    if 2 * use.of_unknown_author > use.answered:
        details.append("The files do not say who wrote these results.")
    verb = "has failed" if outage.lasts else "failed"
    what = f"{code_span(tool.name)} {verb} {percent(outage.share)} of its calls"
    return _finding(evidence, use.key(Role.FAILED_CALLS), what, outage, details, _blames_call(tool, outage))


def _blames_call(tool: Tool, outage: Outage) -> bool:
    return tool.errors.share_blaming_call(outage.first, outage.last) > 1 / 2


def _in_log(evidence: Evidence, limits: Limits) -> Finding | None:
    key = evidence.key(Role.TOOL_FAILURES)
    shares = evidence.finite(key)
    if calls := evidence.optional(Role.TOOL_CALLS, evaluation=evidence.is_evaluation(key)):
        shares = shares.where(~np.isin(shares.steps, calls.steps[calls.values == 0]))
    if not shares:
        raise NotChecked("no call was made")
    if shares.values.min() < 0 or shares.values.max() > 1:
        raise NotChecked(f"`{key}` holds no share of calls")
    # A share of 0 or 1 may be that of a single call.
    units = np.where(np.isin(shares.values, (0, 1)), 1.0, 2.0)
    outage = outage_in(
        Tally(shares.steps, np.ones(len(shares)), shares.values, units), limits["share"], limits["rise"]
    )
    if outage is None:
        return None
    what = f"the tools {'have failed' if outage.lasts else 'failed'} {percent(outage.share)} of their calls"
    return _finding(evidence, key, what, outage, [], blames_call=False)


def _finding(
    evidence: Evidence, key: str, what: str, outage: Outage, details: list[str], blames_call: bool
) -> Finding:
    if outage.before is None:
        told = f"{what} from the start"
    else:
        when = (
            f"since step {outage.first:,}"
            if outage.lasts
            else f"from step {outage.first:,} to {outage.last:,}"
        )
        told = f"{what} {when}"
        details = [f"Until then, {percent(outage.before)} had failed.", *details]
    steps = ((outage.first, evidence.run.last_step if outage.lasts else outage.last),)
    if doubt := _why_maybe_the_model(evidence, outage, blames_call):
        remedies = (READ_EPISODES, CHECK_PARSER if blames_call else _CHECK_ENVIRONMENT)
        severity = Severity.WARNING if outage.lasts else Severity.NOTE
        return Finding(
            severity,
            (key,),
            steps,
            f"{capital(told)}.",
            " ".join(details),
            means=doubt,
            remedies=remedies,
            explains_nothing=True,
        )
    metrics: tuple[str, ...] = (key,)
    if fall := _fall_of_reward(evidence, outage):
        metrics += (evidence.key(Role.REWARD),)
        details.append(f"The reward fell at the same time, {fall}.")
    return Finding(
        Severity.ERROR if outage.lasts else Severity.WARNING,
        metrics,
        steps,
        f"{capital(told)}: check the environment.",
        " ".join(details),
        remedies=(_CHECK_ENVIRONMENT, *([GO_BACK] if fall and outage.lasts else []), _MASK_FAILURES),
        in_lead=told,
    )


def _why_maybe_the_model(evidence: Evidence, outage: Outage, blames_call: bool) -> str:
    if blames_call:
        return "Most errors speak of a bad call. Either the model writes those, or the tool has changed."
    if outage.before is None:
        return "The tool is broken, or the model cannot call it rightly. Either way it learns little from it."
    if not outage.is_sudden:
        return "The failures grew slowly. Either the model's calls or the environment got worse."
    for role in (Role.KL, Role.ENTROPY, Role.GRAD_NORM):
        before, after = _around(evidence, role, outage)
        if len(before) and len(after) and median(after) > _SEVERALFOLD * median(before) > 0:
            return "The policy changed sharply at the same time, so the model's calls may be at fault."
    return ""


def _around(evidence: Evidence, role: Role, outage: Outage) -> tuple[Floats, Floats]:
    series = evidence.optional(role)
    if not series:
        return np.array([]), np.array([])
    during = series.between(outage.first, outage.last).values
    return series.values[series.steps < outage.first][-_POINTS:], during[:_POINTS]


def _fall_of_reward(evidence: Evidence, outage: Outage) -> str:
    before, after = _around(evidence, Role.REWARD, outage)
    if min(len(before), len(after)) < 2:
        return ""
    error = (
        jitter(evidence.finite(evidence.key(Role.REWARD)).values) * (1 / len(before) + 1 / len(after)) ** 0.5
    )
    is_clear = before.mean() - after.mean() > _CLEAR_FALL * error
    return from_to(float(before.mean()), float(after.mean())) if is_clear else ""


RULE = Rule(
    "tool-errors",
    "Failing tool",
    (),
    check,
    looks_for="A stretch in which most calls of a tool end in an error, far more than before; or nearly all, "
    "from the start. It reads the saved episodes, or `tools/failure_frequency`. If that came suddenly, with "
    "a steady policy and errors that do not blame the call, it explains a fall of the reward.",
    means="The environment probably broke: a sandbox, a server or a quota. The reward then says little about "
    "the model, and no setting of the optimiser will bring it back.",
    remedies=(_CHECK_ENVIRONMENT, GO_BACK, _MASK_FAILURES),
    thresholds={
        "share": (0.5, "the least share of a tool's results that are errors"),
        "rise": (0.3, "the least rise over that share until then"),
    },
    explains=(
        "collapse",
        "no-signal",
        "no-progress",
        "frozen-weights",
        "length-drift",
        "reward-tradeoff",
        "format-only",
        "tool-use-vanished",
    ),
    also_with=OF_AGENTS,
)
