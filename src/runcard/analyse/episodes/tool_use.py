"""How a model used its tools, from its saved episodes. Other parts call `tool_use_in`."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from runcard.analyse.episodes.endings import Ending, breaks_off_in_call, ending_of
from runcard.analyse.episodes.errors import Errors, errors_of
from runcard.analyse.quantiles import student_ppf
from runcard.analyse.text.batch import Batch
from runcard.common.masking import masked
from runcard.model.completion import Call, Completion, Completions, Outcome, Speaker
from runcard.model.run import Floats, Series, Steps
from runcard.names.metrics import evaluation_key, usual_key
from runcard.names.metrics.roles import Role

UNNAMED, OTHERS = "(no name)", "(others)"
# A model that has gone astray makes up names without end.
_MOST_TOOLS = 30
# One answer in a thousand that looks like a call makes no agent.
_LEAST_SHARE_OF_EPISODES = 0.01
# Chat templates list the tools so.
_TOOL_LIST = "<tools>\n"
_CONFIDENCE = 0.99


@dataclass(frozen=True, eq=False)
class Tally:
    """At each step that has any cases: how many there are, and of how many something is true."""

    steps: Steps
    cases: Floats
    hits: Floats
    # How many of the cases are independent. Those of one prompt are not.
    units: Floats

    @property
    def shares(self) -> Series:
        return Series(self.steps, self.hits / self.cases)


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    calls: int
    parsed: int
    # Its results, and the errors among them.
    results: Tally
    errors: Errors

    @property
    def answered(self) -> int:
        return int(self.results.cases.sum())

    @property
    def failed(self) -> int:
        return int(self.results.hits.sum())


@dataclass(frozen=True)
class PerEpisode:
    """A count, as a mean over prompts."""

    curve: Series
    mean: float
    # None where all episodes are of one step.
    ends: tuple[float, float] | None
    is_beyond_chance: bool


@dataclass(frozen=True, eq=False)
class ToolUse:
    # How many were looked at, of those that were saved.
    episodes: int
    saved: int
    is_evaluation: bool
    late: tuple[int, int]
    # The most called first.
    tools: tuple[Tool, ...]
    outcomes: dict[Outcome, int]
    endings: dict[Ending, int]
    turns: PerEpisode
    calls: PerEpisode
    # Of all calls, those without a result.
    unanswered: Tally
    # Of the turns with a call, those that should have had a result and got none; and how many were malformed.
    lost_turns: Tally
    lost_and_malformed: int
    # Results of which the files do not say who wrote them; episodes in which the model wrote one itself.
    of_unknown_author: int
    with_invented_result: int
    are_tools_offered: bool

    @property
    def written(self) -> int:
        return sum(self.outcomes.values())

    @property
    def answered(self) -> int:
        return sum(tool.answered for tool in self.tools)

    @property
    def curves(self) -> dict[str, Series]:
        curves = {Role.MODEL_TURNS: self.turns.curve}
        if self.written or self.are_tools_offered:
            curves[Role.WRITTEN_CALLS] = self.calls.curve
        if self.written:
            curves[Role.UNANSWERED_CALLS] = self.unanswered.shares
        if self.answered:
            curves[Role.FAILED_CALLS] = _sum([tool.results for tool in self.tools]).shares
        return {self.key(role): curve for role, curve in curves.items()}

    def key(self, role: Role) -> str:
        return evaluation_key(usual_key(role)) if self.is_evaluation else usual_key(role)


class _Case(NamedTuple):
    step: int
    group: int
    is_hit: bool


def tool_use_in(batch: Batch, saved: Completions) -> ToolUse | None:
    """None unless `batch`, which is a sample of `saved`, is of episodes or was offered tools."""
    episodes = batch.completions
    are_tools_offered = 2 * sum(_TOOL_LIST in episode.prompt for episode in episodes) > len(episodes)
    with_turns = sum(bool(episode.turns) for episode in episodes)
    if with_turns < _LEAST_SHARE_OF_EPISODES * len(episodes) and not are_tools_offered:
        return None
    calls = [episode.calls for episode in episodes]
    places = list(zip(batch.steps.tolist(), batch.groups.tolist()))
    unanswered = [_Case(*place, not call.is_answered) for place, made in zip(places, calls) for call in made]
    lost_turns, lost_and_malformed = _lost_turns(episodes, places)
    speakers = [[turn.speaker for turn in episode.turns] for episode in episodes]
    return ToolUse(
        episodes=len(episodes),
        saved=saved.count,
        is_evaluation=saved.is_evaluation,
        late=batch.spans[1],
        tools=_tools(episodes, calls, places),
        outcomes=dict(Counter(call.outcome for made in calls for call in made)),
        endings=dict(Counter(map(ending_of, episodes)).most_common()),
        turns=_per_episode(batch, [max(spoke.count(Speaker.MODEL), 1) for spoke in speakers]),
        calls=_per_episode(batch, list(map(len, calls))),
        unanswered=_tally(unanswered),
        lost_turns=lost_turns,
        lost_and_malformed=lost_and_malformed,
        of_unknown_author=sum(spoke.count(Speaker.UNKNOWN) for spoke in speakers),
        with_invented_result=sum(map(invents_result, episodes)),
        are_tools_offered=are_tools_offered,
    )


def invents_result(episode: Completion) -> bool:
    """Whether the model wrote a result itself, after a call in the same turn."""
    return any(turn.calls and "<tool_response>" in turn.text[turn.calls[0].stop :] for turn in episode.turns)


def shown_name(tool: str) -> str:
    return masked(tool) or UNNAMED


def _tools(
    episodes: Sequence[Completion], calls: list[list[Call]], places: list[tuple[int, int]]
) -> tuple[Tool, ...]:
    counts = Counter(call.tool for made in calls for call in made)
    names = dict.fromkeys(counts, OTHERS) | {
        tool: shown_name(tool) for tool, _ in counts.most_common(_MOST_TOOLS)
    }
    written: dict[str, list[Call]] = defaultdict(list)
    results: dict[str, list[_Case]] = defaultdict(list)
    errors: dict[str, list[str]] = defaultdict(list)
    for episode, made, place in zip(episodes, calls, places):
        for call in made:
            written[names[call.tool]].append(call)
            if call.is_answered:
                results[names[call.tool]].append(_Case(*place, call.outcome is Outcome.FAILED))
        for turn in episode.turns:
            if turn.failed and turn.tool is not None:
                errors[names[turn.tool]].append(turn.text)
    tools = []
    for name, made in written.items():
        failed_at = [case.step for case in results[name] if case.is_hit]
        parsed = sum(call.is_parsed for call in made)
        tools.append(Tool(name, len(made), parsed, _tally(results[name]), errors_of(failed_at, errors[name])))
    return tuple(sorted(tools, key=lambda tool: (tool.name in (UNNAMED, OTHERS), -tool.calls)))


def _lost_turns(episodes: Sequence[Completion], places: list[tuple[int, int]]) -> tuple[Tally, int]:
    """A sound last call may be the answer itself, or have met a limit. So may one that breaks off."""
    cases, malformed = [], 0
    for episode, place in zip(episodes, places):
        for turn in episode.turns:
            if not turn.calls:
                continue
            outcome, is_parsed = turn.calls[0].outcome, any(call.is_parsed for call in turn.calls)
            is_broken_end = outcome is Outcome.LAST and not is_parsed and not breaks_off_in_call(episode)
            is_lost = outcome is Outcome.IGNORED or is_broken_end
            cases.append(_Case(*place, is_lost))
            malformed += is_lost and not is_parsed
    return _tally(cases), malformed


def _tally(cases: Sequence[_Case]) -> Tally:
    table = np.array(cases, dtype=np.int64).reshape(-1, 3)
    steps, at = np.unique(table[:, 0], return_inverse=True)
    first_of_group = np.unique(table[:, 1], return_index=True)[1]
    counts = (np.bincount(at), np.bincount(at, table[:, 2]), np.bincount(at[first_of_group]))
    return Tally(steps, *(count.astype(float) for count in counts))


def _sum(tallies: Sequence[Tally]) -> Tally:
    steps, at = np.unique(np.concatenate([tally.steps for tally in tallies]), return_inverse=True)
    columns = zip(*((tally.cases, tally.hits, tally.units) for tally in tallies))
    return Tally(steps, *(np.bincount(at, np.concatenate(column)).astype(float) for column in columns))


def _per_episode(batch: Batch, counts: list[int]) -> PerEpisode:
    values = np.array(counts, dtype=float)
    curve, mean = batch.curve(values), float(values.mean())
    if batch.windows is None:
        return PerEpisode(curve, mean, None, is_beyond_chance=False)
    by_group = batch.group_means(values)
    early, late = (by_group[np.unique(batch.groups[window])] for window in (batch.is_early, batch.is_late))
    ends = float(early.mean()), float(late.mean())
    fewest = min(len(early), len(late))
    if fewest < 2:
        return PerEpisode(curve, mean, ends, is_beyond_chance=False)
    error = math.sqrt(early.var(ddof=1) / len(early) + late.var(ddof=1) / len(late))
    return PerEpisode(
        curve, mean, ends, abs(ends[1] - ends[0]) > student_ppf(fewest - 1, (1 + _CONFIDENCE) / 2) * error
    )


def without_names(use: ToolUse) -> ToolUse:
    """Its numbers stay, so that no finding changes."""
    tools = [
        replace(
            tool,
            name=tool.name if tool.name in (UNNAMED, OTHERS) else f"tool {number}",
            errors=replace(tool.errors, messages=()),
        )
        for number, tool in enumerate(use.tools, 1)
    ]
    return replace(use, tools=tuple(tools))
