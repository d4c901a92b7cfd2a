"""The calls in a model's turns, each with what came of it. Other parts call `with_calls`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from runcard.model.completion import Call, Completion, Outcome, Speaker, Turn
from runcard.read.completions.failures import is_failure
from runcard.read.completions.messages import TOOL_NAME
from runcard.read.files import parse_json

_OPEN, _CLOSE = "<tool_call>", "</tool_call>"
_NAME = f"({TOOL_NAME.pattern})"
_JSON_HEAD = re.compile(rf'\{{\s*"name"\s*:\s*"{_NAME}"\s*,\s*"(?:arguments|parameters)"')
_LIST_HEAD = re.compile(r'\{\s*"tool_calls"')
# A line that ends in a brace, unless the JSON goes on below.
_END_OF_JSON = re.compile(r"\}[ \t]*(?=\n(?![ \t}\]]))")
_NAME_IN_TAGS = re.compile(rf"""["']name["']\s*:\s*["']{_NAME}["']""")
# As Qwen3-Coder and GLM write a call within the tags.
_OTHER_SYNTAX = re.compile(rf"<function={_NAME}>|{_NAME}\s*(?:<arg_key>|\(|\Z)")
# The tool's name, if the call does not give it in group 1.
_OTHER_STYLES = (
    ("search", re.compile(r"<search>(?:(?!<search>).)*?</search>", re.S)),
    ("", re.compile(rf"^Action:[ \t]*{_NAME}[^\n]*\nAction Input:[^\n]*", re.M)),
)
# Code is a call only if a result follows it.
_CODE = re.compile(r"<code>(?:(?!<code>).)*?</code>|```python(?:(?!```).)*```", re.S)
# People speak of themselves and to someone, and tools hardly ever do.
_TALK = re.compile(r"\b(I|[Mm]y|me|[Yy]our?|[Ww]e|[Pp]lease|[Tt]hanks?|[Ll]et's|[Yy]es|[Ss]ure|[Oo]kay)\b")
_START_OF_REPLY = 300


def with_calls(completions: list[Completion]) -> list[Completion]:
    """They are read together, since only many episodes tell whether results come under the user's role."""
    found = [_with_written_calls(completion.turns) for completion in completions]
    replies = [reply for turns in found for reply in _plain_replies(turns)]
    replies_are_results = 2 * sum(map(_is_talk, replies)) < len(replies)
    return [
        replace(completion, turns=_paired(turns, replies_are_results)) if turns else completion
        for completion, turns in zip(completions, found)
    ]


def _with_written_calls(turns: Sequence[Turn]) -> list[Turn]:
    found = list(turns)
    for at, turn in enumerate(turns):
        if turn.speaker is Speaker.MODEL and not turn.calls:
            has_result = at + 1 < len(turns) and turns[at + 1].is_result
            found[at] = Turn(turn.speaker, turn.text, _calls_in(turn.text, has_result=has_result))
    return found


def _plain_replies(turns: Sequence[Turn]) -> list[str]:
    return [after.text for turn, after in pairwise(turns) if turn.calls and after.speaker is Speaker.USER]


def _is_talk(reply: str) -> bool:
    return not reply.startswith(("{", "[", "<")) and bool(_TALK.search(reply, 0, _START_OF_REPLY))


def _calls_in(text: str, *, has_result: bool) -> tuple[Call, ...]:
    if "tool_call" in text or '"name"' in text:
        calls = tuple(_json_calls(text))
        if calls:
            return calls
    for tool, pattern in _OTHER_STYLES:
        if calls := tuple(
            Call(tool or call[1], *call.span(), is_parsed=True) for call in pattern.finditer(text)
        ):
            return calls
    if has_result and (blocks := list(_CODE.finditer(text))):
        return (Call("code", *blocks[-1].span(), is_parsed=True),)
    return ()


def _json_calls(text: str) -> Iterator[Call]:
    """Within tags, and outside them: a call that lacks a tag was still meant as one."""
    # A call that is drafted in a thought is none yet.
    at = text.rfind("</think>", 0, text.find(_OPEN) if _OPEN in text else None) + 1
    while (start := text.find(_OPEN, at)) >= 0:
        if start > at:
            yield from _untagged(text, at, start, may_stand_bare=False)
        following = text.find(_OPEN, start + 1)
        limit = len(text) if following < 0 else following
        close = text.find(_CLOSE, start, limit)
        at = limit if close < 0 else close + len(_CLOSE)
        if body := text[start + len(_OPEN) : limit if close < 0 else close].strip():
            yield _tagged(body, start, at, is_closed=close >= 0)
    if at < len(text):
        yield from _untagged(text, at, len(text), may_stand_bare=_OPEN not in text and _CLOSE not in text)


def _tagged(body: str, start: int, stop: int, *, is_closed: bool) -> Call:
    if other := not body.startswith("{") and _OTHER_SYNTAX.match(body):
        return Call(other[1] or other[2] if is_closed else other[1] or "", start, stop, is_closed)
    name = _NAME_IN_TAGS.search(body)
    return Call(name[1] if name else "", start, stop, bool(name) and is_closed and _is_json(body))


def _untagged(text: str, start: int, stop: int, *, may_stand_bare: bool) -> Iterator[Call]:
    if listed := _LIST_HEAD.search(text, start, stop):
        yield from _listed(text, listed.start(), stop)
        return
    heads = list(_JSON_HEAD.finditer(text, start, stop))
    for head, limit in zip(heads, [*(head.start() for head in heads[1:]), stop]):
        end = _END_OF_JSON.search(text, head.end(), limit)
        last = end.end() if end else limit
        yield Call(head[1], head.start(), last, may_stand_bare and _is_json(text[head.start() : last]))


def _listed(text: str, start: int, stop: int) -> Iterator[Call]:
    """An object with a list `tool_calls`. A parser takes it whole, so a broken one is one attempt."""
    heads = list(_JSON_HEAD.finditer(text, start, stop))
    end = text.rfind("}", start, stop) + 1
    if not heads or not _is_json(text[start:end]):
        if heads or text[start:stop].count("{") > 1:
            yield Call(heads[0][1] if heads else "", start, stop, is_parsed=False)
        return
    edges = [start, *(head.start() for head in heads[1:]), end]
    for head, (first, last) in zip(heads, pairwise(edges)):
        yield Call(head[1], first, last, is_parsed=True)


def _is_json(text: str) -> bool:
    try:
        parse_json(text)
    except ValueError:
        return False
    return True


def _paired(turns: list[Turn], replies_are_results: bool) -> tuple[Turn, ...]:
    for at, turn in enumerate(turns):
        if not turn.calls:
            continue
        end = at + 1
        while end < len(turns) and turns[end].is_result:
            end += 1
        if end == at + 1 < len(turns) and turns[end].speaker is Speaker.USER and replies_are_results:
            turns[end] = Turn(Speaker.UNKNOWN, turns[end].text)
            end += 1
        answers = _answers(turn.calls, turns[at + 1 : end])
        unanswered = Outcome.PASSED_OVER if answers else Outcome.IGNORED if end < len(turns) else Outcome.LAST
        calls = []
        for position, call in enumerate(turn.calls):
            if position not in answers:
                calls.append(call._replace(outcome=unanswered))
                continue
            place = at + 1 + answers[position]
            result = turns[place]
            failed = result.failed or is_failure(result.text)
            turns[place] = Turn(result.speaker, result.text, (), call.tool, failed)
            # A lenient parser runs what strict JSON rejects.
            calls.append(
                Call(call.tool, call.start, call.stop, True, Outcome.FAILED if failed else Outcome.ANSWERED)
            )
        turns[at] = Turn(turn.speaker, turn.text, tuple(calls))
    return tuple(turns)


def _answers(calls: Sequence[Call], results: Sequence[Turn]) -> dict[int, int]:
    """By the position of a call, that of its result: by id, or else in order, and the sound calls first."""
    if len(calls) == 1:
        return {0: 0} if results else {}
    by_id = {result.call_id: at for at, result in enumerate(results) if result.call_id}
    if len(by_id) == len(results) and by_id.keys() <= {call.id for call in calls}:
        return {at: by_id[call.id] for at, call in enumerate(calls) if call.id in by_id}
    likeliest = sorted(range(len(calls)), key=lambda at: not calls[at].is_parsed)[: len(results)]
    return {at: answer for answer, at in enumerate(sorted(likeliest))}
