"""Episodes in the viewer: as conversations, and the filters to which the section on tools links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache

from runcard.analyse.episodes.endings import Ending, ending_of
from runcard.analyse.episodes.errors import kind_of_error
from runcard.analyse.episodes.tool_use import OTHERS, ToolUse, invents_result, shown_name
from runcard.common.masking import covered, masked, secrets_in
from runcard.model.completion import Call, Completion, Outcome, Speaker, Turn

# The page names no more tools than this.
MOST_TOOLS_SHOWN = 16
INVENTED = "invented"
ENDINGS = {
    Ending.ANSWER: "with the model's own words",
    Ending.CALL: "with a call that got no result",
    Ending.BROKEN_CALL: "with a malformed call",
    Ending.RESULT: "with a tool's result",
    Ending.USER: "with the user's words",
    Ending.LENGTH_LIMIT: "at the limit on length",
    Ending.TURN_LIMIT: "at the limit on turns",
}
_WHY_UNANSWERED = {
    Outcome.PASSED_OVER: "no result; another call of this turn ran",
    Outcome.IGNORED: "no result",
    Outcome.LAST: "no result; the episode ends",
}


class Aspect(StrEnum):
    """Of one tool."""

    CALLS = auto()
    MALFORMED = auto()
    UNANSWERED = auto()
    ERRORS = auto()
    COMMONEST = auto()


_ASPECTS = {
    Aspect.CALLS: "a call of {}",
    Aspect.MALFORMED: "a malformed call of {}",
    Aspect.UNANSWERED: "an unanswered call of {}",
    Aspect.ERRORS: "an error from {}",
    Aspect.COMMONEST: "the commonest error of {}",
}


def tool_filter(position: int, aspect: Aspect) -> str:
    """By its position in `ToolUse.tools`, so that no address holds a name."""
    return f"tool-{position + 1}-{aspect}"


def ending_filter(ending: Ending) -> str:
    return f"ends-{ending}"


class EpisodeFilters:
    def __init__(self, use: ToolUse) -> None:
        self._use = use
        self._name = cache(shown_name)
        tools = use.tools[:MOST_TOOLS_SHOWN]
        self._positions = {tool.name: at for at, tool in enumerate(tools) if tool.name != OTHERS}
        self._commonest = {tool.name: kind_of_error(tool.errors.commonest()[0]) for tool in tools}

    @property
    def labels(self) -> dict[str, str]:
        """By key. Each follows “with”."""
        labels: dict[str, str] = {}
        for name, position in self._positions.items():
            labels |= {tool_filter(position, aspect): text.format(name) for aspect, text in _ASPECTS.items()}
        labels |= {ending_filter(ending): f"an ending {ENDINGS[ending]}" for ending in self._use.endings}
        return labels | {INVENTED: "a result that the model wrote itself"}

    def keys_of(self, episode: Completion) -> list[str]:
        keys = [ending_filter(ending_of(episode))]
        if invents_result(episode):
            keys.append(INVENTED)
        for turn in episode.turns:
            for tool, aspect in self._aspects(turn):
                if (position := self._positions.get(self._name(tool))) is not None:
                    keys.append(tool_filter(position, aspect))
        return list(dict.fromkeys(keys))

    def _aspects(self, turn: Turn) -> Iterator[tuple[str, Aspect]]:
        for call in turn.calls:
            yield call.tool, Aspect.CALLS
            if not call.is_parsed:
                yield call.tool, Aspect.MALFORMED
            if not call.is_answered:
                yield call.tool, Aspect.UNANSWERED
        if turn.failed and turn.tool is not None:
            yield turn.tool, Aspect.ERRORS
            if kind_of_error(masked(turn.text)) == self._commonest.get(self._name(turn.tool)):
                yield turn.tool, Aspect.COMMONEST

    def examples(self, episodes: Sequence[Completion]) -> list[Completion]:
        """Few, from late in the run, so that every link finds an episode."""
        missing, chosen = self._expected(), []
        for episode in reversed(episodes):
            if not missing:
                break
            if found := missing.intersection(self.keys_of(episode)):
                missing -= found
                chosen.append(episode)
        return chosen

    def _expected(self) -> set[str]:
        keys = set(map(ending_filter, self._use.endings))
        if self._use.with_invented_result:
            keys.add(INVENTED)
        for position in self._positions.values():
            tool = self._use.tools[position]
            counts = {
                Aspect.CALLS: tool.calls,
                Aspect.MALFORMED: tool.calls - tool.parsed,
                Aspect.UNANSWERED: tool.calls - tool.answered,
                Aspect.ERRORS: tool.failed,
                Aspect.COMMONEST: tool.failed,
            }
            keys |= {tool_filter(position, aspect) for aspect, count in counts.items() if count}
        return keys


@dataclass(frozen=True)
class Said:
    """One box of a conversation, masked and still whole."""

    kind: str
    label: str
    # What went wrong with it, if anything.
    trouble: str
    text: str


def conversation(episode: Completion) -> list[Said]:
    boxes: list[Said] = []
    for turn in episode.turns:
        secrets, at = secrets_in(turn.text), 0
        if turn.speaker is not Speaker.MODEL:
            boxes.append(_of_another(turn, covered(turn.text, secrets)))
            continue
        for call in turn.calls:
            if turn.text[at : call.start].strip():
                boxes.append(Said("model", "Model", "", covered(turn.text, secrets, at, call.start).strip()))
            text = covered(turn.text, secrets, call.start, call.stop).strip()
            if text.startswith("<tool_call>") and text.endswith("</tool_call>"):
                text = text.removeprefix("<tool_call>").removesuffix("</tool_call>").strip()
            boxes.append(Said("call", f"Call of {shown_name(call.tool)}", _trouble(call), text))
            at = call.stop
        if turn.text[at:].strip() or not turn.calls:
            boxes.append(Said("model", "Model", "", covered(turn.text, secrets, at).strip()))
    return boxes


def _of_another(turn: Turn, text: str) -> Said:
    if not turn.is_result:
        return Said("user", "User", "", text)
    label = f"Result of {shown_name(turn.tool)}" if turn.tool else "Result"
    if turn.speaker is Speaker.UNKNOWN:
        label += " (the file does not say who wrote it)"
    return Said("result", label, "error" if turn.failed else "", text)


def _trouble(call: Call) -> str:
    if call.is_answered:
        return ""
    return _WHY_UNANSWERED[call.outcome] if call.is_parsed else f"malformed, {_WHY_UNANSWERED[call.outcome]}"
