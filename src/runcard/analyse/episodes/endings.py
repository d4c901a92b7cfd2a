"""How one episode ended."""

from enum import StrEnum

from runcard.model.completion import Completion, Speaker


class Ending(StrEnum):
    ANSWER = "answer"
    CALL = "call"
    BROKEN_CALL = "broken-call"
    RESULT = "result"
    USER = "user"
    # Only where the file says so.
    LENGTH_LIMIT = "length-limit"
    TURN_LIMIT = "turn-limit"


def ending_of(episode: Completion) -> Ending:
    if episode.out_of_turns:
        return Ending.TURN_LIMIT
    if episode.cut_off:
        return Ending.LENGTH_LIMIT
    if not episode.turns:
        return Ending.ANSWER
    last = episode.turns[-1]
    if last.speaker is not Speaker.MODEL:
        return Ending.RESULT if last.is_result else Ending.USER
    if not last.calls:
        return Ending.ANSWER
    return Ending.CALL if any(call.is_parsed for call in last.calls) else Ending.BROKEN_CALL


def breaks_off_in_call(episode: Completion) -> bool:
    """As at a length limit, which most files do not record."""
    last = episode.turns[-1]
    if episode.cut_off or not last.calls:
        return bool(episode.cut_off)
    rest = last.text[last.calls[-1].start :]
    return "</tool_call>" not in rest and (rest.count("{") > rest.count("}") or "}" not in rest)
