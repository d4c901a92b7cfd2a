"""One step's table of completions, as TRL and ms-swift lay it out."""

from collections.abc import Mapping, Sequence
from typing import Any

from runcard.model import Completion

MAX_TABLE_BYTES = 256 * 1024**2
_NOT_SCORES = ("step", "prompt", "completion")
_ADVANTAGES = ("advantage", "advantages")
# Well short of the largest float, so that a sum of scores is finite too.
_LARGEST_SCORE = 1e300


def completions_of(step: int, columns: Mapping[str, Sequence[Any]]) -> list[Completion]:
    if "prompt" not in columns or "completion" not in columns:
        return []
    return [_completion(step, dict(zip(columns, cells))) for cells in zip(*columns.values())]


def _completion(step: int, row: dict[str, Any]) -> Completion:
    scores: dict[str, float | None] = {}
    for name, value in row.items():
        if name in _NOT_SCORES:
            continue
        if value is None:
            scores[name] = None
        elif type(value) in (int, float):
            scores[name] = float(value) if abs(value) < _LARGEST_SCORE else None
    advantage = next((scores.pop(name) for name in _ADVANTAGES if name in scores), None)
    return Completion(step, _text(row["prompt"]), _text(row["completion"]), scores, advantage)


def _text(content: Any) -> str:
    """Newer versions log lists of chat messages."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        said = _text(
            content.get("content")
            or content.get("text")
            or content.get("tool_calls")
            or content.get("function")
        )
        return f"{content['role']}: {said}" if content.get("role") else said or str(content)
    return "" if content is None else str(content)
