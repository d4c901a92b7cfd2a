"""Long labels on several lines. Paper has no tooltip, and names often differ only at their ends."""

import json
import re
from collections.abc import Iterable
from unicodedata import east_asian_width

# In points, of a mean letter in print.
_LETTER_WIDTH = 4.4
_MOST_LINES = 7
# A line may end after these, but not within `1e-6`.
_BREAK = re.compile(r"(?<=[ _/,])|(?<=-)(?!\d)")


def text_width(text: str) -> float:
    return _LETTER_WIDTH * sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def wrapped(label: str, room: float) -> list[str]:
    """Lines of at most `room` points. A label that would fill a figure loses its middle."""
    lines = [""]
    for word in _BREAK.split(label):
        for piece in [word] if text_width(word.rstrip()) <= room else word:
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES // 2], "…", *lines[-(_MOST_LINES // 2) :]]
    return [line.strip() for line in lines]


def wrapped_title(title: str, room: float) -> str | list[str]:
    lines = wrapped(title, room)
    return lines if len(lines) > 1 else title


def wrapping(labels: Iterable[str], room: float) -> str | None:
    """A `labelExpr` for an axis or a legend, if any label needs one. The data keeps them whole."""
    long = [label for label in dict.fromkeys(labels) if text_width(label) > room]
    if not long:
        return None
    lines = [wrapped(label, room) for label in long]
    return f"{json.dumps(lines)}[indexof({json.dumps(long)}, datum.value)] || datum.label"
