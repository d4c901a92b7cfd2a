"""The errors that one tool returned, sorted into kinds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.common.masking import masked
from runcard.model.run import Flags, Steps

_LONGEST_MESSAGE, _MOST_KINDS = 120, 20
_NUMBER = re.compile(r"\d+")
_WRAPPED = re.compile(r"""\{\s*["']_?error["']\s*:\s*(["'])(.*)\1\s*\}""", re.S)
# What a sound tool says of a bad call.
_BLAMES_CALL = re.compile(
    r"(Syntax|Name|Type|Value|Key|Index|Attribute|Indentation|ZeroDivision|Assertion|Validation)Error"
    r"|argument|invalid (json|syntax|input)|unknown (function|tool)|not found|not defined|no such",
    re.I,
)


@dataclass(frozen=True, eq=False)
class Errors:
    """An entry for each error."""

    steps: Steps
    # Positions in `messages`, or beyond them for a rare kind.
    kinds: Steps
    blames_call: Flags
    # An example of each kind, the commonest first. Those that differ only in numbers are of one kind.
    messages: tuple[str, ...]

    def commonest(self, first: float = 0, last: float = np.inf) -> tuple[str, int]:
        """Between two steps, with its count. The message is empty if it is not kept."""
        counts = np.bincount(self.kinds[(first <= self.steps) & (self.steps <= last)], minlength=1)
        kind = int(counts.argmax())
        return self.messages[kind] if kind < len(self.messages) else "", int(counts[kind])

    def share_blaming_call(self, first: float, last: float) -> float:
        blames = self.blames_call[(first <= self.steps) & (self.steps <= last)]
        return float(blames.mean()) if len(blames) else 0


def errors_of(steps: Sequence[int], results: Sequence[str]) -> Errors:
    places: dict[str, list[int]] = {}
    for at, result in enumerate(results):
        places.setdefault(kind_of_error(result), []).append(at)
    kinds, blames_call = np.zeros(len(results), np.int64), np.zeros(len(results), bool)
    by_count = sorted(places.items(), key=lambda item: -len(item[1]))
    for number, (kind, members) in enumerate(by_count):
        kinds[members], blames_call[members] = number, bool(_BLAMES_CALL.search(kind))
    # Masked before it is cut, or half a secret would pass.
    messages = [_gist(masked(results[members[0]])) for _, members in by_count[:_MOST_KINDS]]
    return Errors(np.array(steps, np.int64), kinds, blames_call, tuple(messages))


def kind_of_error(result: str) -> str:
    return _NUMBER.sub("0", _gist(result))


def _gist(result: str) -> str:
    wrapped = _WRAPPED.fullmatch(result)
    lines = (wrapped[2] if wrapped else result).strip().splitlines() or [""]
    is_pythons = "Traceback (most recent" in result or result.startswith('File "')
    line = " ".join((lines[-1] if is_pythons else " ".join(lines[:3])).split())
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}…"
