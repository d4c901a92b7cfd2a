"""An episode that was saved as one text, split into who wrote what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from runcard.model.completion import Speaker, Turn

# A chat template's own marks, or the bare lines that are left of them without special tokens.
_SPECIAL_ROLE = re.compile(
    r"<(?:\|im_start\||\|start_header_id\||start_of_turn)>(\w+)(?:<\|end_header_id\|>)?\n"
)
_BARE_ROLE = re.compile(r"\n(user|assistant|tool)(?:\n|\Z)")
_END_OF_TURN = re.compile(r"<\|(?:im_end|eot_id|eom_id)\|>|<end_of_turn>")
_SPEAKERS = dict.fromkeys(("assistant", "model"), Speaker.MODEL) | dict.fromkeys(
    ("tool", "ipython", "function"), Speaker.TOOL
)
_OPEN_RESULT, _CLOSE_RESULT = "<tool_response>", "</tool_response>"
_MARKED_RESULT = re.compile(
    r"<(information|interpreter|result|observation|tool_result)>|```output|Observation:"
)
_ASKS_TO_RUN_CODE = re.compile(r"```output|interpreter|sandbox|be executed", re.I)
# The template's opening of the first answer may be followed by an empty thought.
_END_OF_PROMPT = 60


@dataclass(frozen=True)
class _Style:
    """Results that stand in the midst of the model's text, with no role to say who wrote them."""

    sign: str
    opening: str
    # Group 1 is the result.
    result: re.Pattern[str]


def _tagged(sign: str, tag: str) -> _Style:
    return _Style(sign, f"<{tag}>", re.compile(rf"<{tag}>(.*?)(?:</{tag}>|\Z)", re.S))


_HERMES = _tagged("<tool_call>", "tool_response")
_SEARCH = _tagged("</search>", "information")
_CODE = _tagged("</code>", "interpreter")
_REACT = _Style(
    "\nAction Input:",
    "\nObservation:",
    re.compile(r"\nObservation:(.*?)(?=\n(?:Thought|Action|Final Answer):|\Z)", re.S),
)
_FENCES = _Style("```python", "```output", re.compile(r"```output(.*?)(?:```|\Z)", re.S))


def turns_of_text(text: str, prompt: str) -> tuple[Turn, ...]:
    """None for a plain completion. Roles alone make no episode: a model that fails to stop writes them."""
    style = _style_of(text, prompt)
    opens_with_role = text.startswith(("assistant\n", "<|im_start|>assistant\n"))
    if style is None and not opens_with_role:
        return ()
    turns = turns_by_role(text)
    if len(turns) > 1:
        goes_on = opens_with_role or any(turn.speaker is not Speaker.USER for turn in turns[1:])
        return turns if goes_on else (Turn(Speaker.MODEL, text),)
    if style is None:
        return ()
    # Such a template sets every real result apart by its role.
    if style is _HERMES and "assistant\n" in prompt[-_END_OF_PROMPT:]:
        return turns
    return tuple(_inline(turns[0].text, style)) if turns and style.opening in text else turns


def _style_of(text: str, prompt: str) -> _Style | None:
    """Ordinary answers hold code too, and some models make up its output. So the prompt must ask for it."""
    if "tool_call" in text or ('"name"' in text and ('"arguments"' in text or _OPEN_RESULT in text)):
        return _HERMES
    if _SEARCH.sign in text:
        return _SEARCH
    if _REACT.sign in text:
        return _REACT
    if _CODE.sign in text and _CODE.opening in text:
        return _CODE
    if _FENCES.opening in text and _FENCES.sign in text and _ASKS_TO_RUN_CODE.search(prompt):
        return _FENCES
    return None


def turns_by_role(text: str) -> tuple[Turn, ...]:
    """What comes before the first role is the model's."""
    pieces = _SPECIAL_ROLE.split(text) if "<|" in text or "<start_of_turn>" in text else [text]
    if len(pieces) > 1:
        pieces = [_END_OF_TURN.sub("", piece) for piece in pieces]
    else:
        # Some templates put no line break between the end of a turn and the next role.
        lines = text.replace(f">user\n{_OPEN_RESULT}", f">\nuser\n{_OPEN_RESULT}")
        pieces = _BARE_ROLE.split(
            "\n" + lines.replace(f"{_CLOSE_RESULT}assistant", f"{_CLOSE_RESULT}\nassistant")
        )
    opening = pieces[0].strip()
    turns = [Turn(Speaker.MODEL, opening)] if opening else []
    for role, said in zip(pieces[1::2], pieces[2::2]):
        turns += turns_of_message(role, said.strip())
    # The template opened a turn that never came.
    if len(turns) > 1 and turns[-1].speaker is Speaker.MODEL and not turns[-1].text:
        turns.pop()
    return tuple(turns)


def turns_of_message(role: str, said: str) -> list[Turn]:
    """Many templates give results the user's role, several to a message."""
    speaker = _SPEAKERS.get(role, Speaker.USER)
    if speaker is Speaker.MODEL:
        return [Turn(speaker, said)]
    if said.startswith(_OPEN_RESULT):
        results = said.split(_OPEN_RESULT)[1:]
        return [Turn(Speaker.TOOL, result.partition(_CLOSE_RESULT)[0].strip()) for result in results]
    if mark := _MARKED_RESULT.match(said):
        return [Turn(Speaker.TOOL, said[mark.end() :].removesuffix(f"</{mark[1]}>").strip())]
    return [Turn(speaker, said)]


def _inline(text: str, style: _Style) -> Iterator[Turn]:
    """A result that follows no call is the model's own, like the tags that it quotes from its prompt."""
    start = searched = 0
    for result in style.result.finditer(text):
        between = text[searched : result.start()]
        follows_result = start == searched > 0 and not between.strip()
        searched = result.end()
        if style.sign in between:
            yield Turn(Speaker.MODEL, text[start : result.start()].strip())
        elif not follows_result:
            continue
        yield Turn(Speaker.UNKNOWN, result[1].strip())
        start = searched
    if rest := text[start:].strip():
        yield Turn(Speaker.MODEL, rest)


def models_text(turns: tuple[Turn, ...]) -> str:
    return "\n".join([turn.text for turn in turns if turn.speaker is Speaker.MODEL])
