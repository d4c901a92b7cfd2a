"""Chat messages as plain text, or as the turns of an episode."""

import ast
import json
import re
from itertools import chain
from typing import Any

from runcard.model.completion import Call, Outcome, Speaker, Turn
from runcard.read.completions.turns import models_text, turns_of_message, turns_of_text
from runcard.read.files import parse_json

_SAVED_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
# As pandas and the `csv` module write a list of messages.
_SAVED_AS_PYTHON = re.compile(r"\[\{'(role|content)': ")
_THOUGHTS = ("reasoning_content", "thinking", "reasoning")
_PARTS = frozenset(("content", "tool_calls", *_THOUGHTS))
_ASSISTANT = "assistant"
_CALL_BLOCKS = ("tool_use", "tool_call", "function")
TOOL_NAME = re.compile(r"[\w.:/-]{1,64}")


def text_of(cell: Any, *, as_prompt: bool = False) -> str:
    """Each message stands after its role, but for the assistant's if that is the first.

    A column of prompts may hold whole chats, whose last answer is no part of the prompt.
    """
    messages = messages_of(cell)
    if messages is None:
        return _content(cell)
    while as_prompt and len(messages) > 1 and messages[-1]["role"] == _ASSISTANT:
        messages.pop()
    turns: list[str] = []
    for message in messages:
        role, said = message["role"], _said(message)
        turns.append(said if role == _ASSISTANT and not turns else f"{role}: {said}")
    return "\n\n".join(turns)


def answer_of(cell: Any, prompt: str) -> tuple[str, tuple[Turn, ...]]:
    """What the model wrote; and all the turns, if it is an episode."""
    messages = messages_of(cell)
    if messages is None or (len(messages) < 2 and not any(map(_structured_calls, messages))):
        text = _content(cell) if messages is None else text_of(messages)
        turns = turns_of_text(text, prompt)
        return models_text(turns) if len(turns) > 1 else text, turns
    # A column of completions may hold whole chats.
    start = next((at for at, message in enumerate(messages) if message["role"] == _ASSISTANT), 0)
    turns = tuple(chain.from_iterable(map(_turns, messages[start:])))
    return models_text(turns), turns if len(turns) > 1 or turns[0].calls else ()


def _turns(message: dict[str, Any]) -> list[Turn]:
    if message["role"] == _ASSISTANT:
        return [_models_turn(message)]
    if message["role"] == "tool":
        return [_result(_content(message.get("content")).strip(), message)]
    if results := _blocks(message, ("tool_result",)):
        return [_result(_content(result.get("content")), result) for result in results]
    turns = turns_of_message(message["role"], _content(message.get("content")).strip())
    return [_result(turn.text, message) if turn.is_result else turn for turn in turns]


def _result(text: str, fields: dict[str, Any]) -> Turn:
    call_id = fields.get("tool_call_id") or fields.get("tool_use_id") or ""
    return Turn(Speaker.TOOL, text, (), None, fields.get("is_error") is True, str(call_id))


def _models_turn(message: dict[str, Any]) -> Turn:
    text, calls = _words(message), []
    for call in map(_parsed, _structured_calls(message)):
        if text:
            text += "\n"
        start = len(text)
        text += _call(call)
        fields = call if isinstance(call, dict) else {}
        named = fields["function"] if isinstance(fields.get("function"), dict) else fields
        name = str(named.get("name") or "")
        tool = name if TOOL_NAME.fullmatch(name) else ""
        calls.append(Call(tool, start, len(text), bool(name), Outcome.LAST, str(fields.get("id") or "")))
    return Turn(Speaker.MODEL, text, tuple(calls))


def _structured_calls(message: dict[str, Any]) -> list[Any]:
    calls = _parsed(message.get("tool_calls")) or []
    return [*_blocks(message, _CALL_BLOCKS), *(calls if isinstance(calls, list) else [calls])]


def _blocks(message: dict[str, Any], types: tuple[str, ...]) -> list[dict[str, Any]]:
    content = message.get("content")
    if not isinstance(content, list):
        return []
    return [block for block in content if isinstance(block, dict) and block.get("type") in types]


def messages_of(cell: Any) -> list[dict[str, Any]] | None:
    """None if it is anything else, such as an answer that the model gave in JSON."""
    parsed = _parsed(cell)
    if isinstance(parsed, str):
        return None
    items = [_parsed(item) for item in parsed] if isinstance(parsed, list) else [parsed]
    return items if all(map(_is_message, items)) else None


def _is_message(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("role"), str) and not _PARTS.isdisjoint(item)


def _parsed(item: Any) -> Any:
    if not isinstance(item, str):
        return item
    try:
        if _SAVED_AS_PYTHON.match(item):
            return parse_json(json.dumps(ast.literal_eval(item)))
        return parse_json(item) if _SAVED_AS_JSON.match(item) else item
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return item


def _said(message: dict[str, Any]) -> str:
    return "\n".join(filter(None, [_words(message), *map(_call, _structured_calls(message))]))


def _words(message: dict[str, Any]) -> str:
    """Its thought and its content, without its calls."""
    content = message.get("content")
    if isinstance(content, list):
        calls = _blocks(message, _CALL_BLOCKS)
        content = [block for block in content if block not in calls]
    words = content if isinstance(content, str) else _content(content)
    for key in _THOUGHTS:
        if message.get(key):
            return f"{_thought(message[key])}\n{words}" if words else _thought(message[key])
    return words


def _thought(thought: Any) -> str:
    return f"<think>{_content(thought)}</think>" if thought else ""


def _content(content: Any) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(_content, content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    if content.get("thinking"):
        return _thought(content["thinking"])
    if content.get("type") in _CALL_BLOCKS:
        return _call(content)
    for key in ("text", "content"):
        if content.get(key) is not None:
            return _content(content[key])
    # An image or a sound, whose bytes are of no use here.
    return f"[{content['type']}]" if content.get("type") else _as_json(content)


def _call(call: Any) -> str:
    call = _parsed(call)
    if isinstance(call, dict) and isinstance(call.get("function"), dict):
        call = call["function"]
    if not isinstance(call, dict):
        return f"<tool_call>{call}</tool_call>"
    arguments = _parsed(call.get("arguments", call.get("input")))
    if isinstance(arguments, dict):
        # Parquet gives each call the arguments of all the others too, as nulls.
        given = [f"{name}={_argument(value)}" for name, value in arguments.items() if value is not None]
        arguments = ", ".join(given)
    return f"<tool_call>{call.get('name') or ''}({arguments or ''})</tool_call>"


def _argument(value: Any) -> str:
    """Code keeps its line breaks and quotes."""
    return f'"{value}"' if isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
