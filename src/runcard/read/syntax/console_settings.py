"""Settings that a script prints before it trains: `lr=3e-5 seed=1`, a dict, or its arguments' repr."""

import ast
import re
import warnings
from typing import Any

from runcard.names.hyperparameters import is_listed

# An inference engine prints a model and a seed too, but never these.
_OF_TRAINING = re.compile(r"\b(?:lr|learning_rate|(?:num_|num_train_)?epochs|batch_size)['\"]? ?[=:]")
_FEWEST_LISTED = 2
# Such a line tells of one step.
_COUNTERS = {"step", "global_step", "iter", "iteration", "epoch", "loss", "reward"}
# The Trainer's arguments print a line for each.
_BLOCK = re.compile(r"(?<=\w)\(\n((?:\w+=.*,\n){3,1000})\)")
_PAIR = re.compile(
    r"""(?<![\w./-])(?:--|\+{1,2})?(?P<name>[A-Za-z_][\w.]{0,100})[ ]?=[ ]?
    (?P<value>'[^']*' | "[^"]*" | \[[^\[\]]*\] | \{[^{}]*\} | <[^<>]*>
    | \w*\([^()]*\) | [^\s,;|()]+(?![^\s,;|)]))""",
    re.X,
)
_WORDS = {"true": True, "false": False, "null": None}
_ENUM = re.compile(r"[A-Z][a-z]\w+\.([A-Z][A-Z_\d]*)")
_SEARCHED_CHARACTERS, _LONGEST_LINE = 200_000, 20_000


def printed_settings(text: str) -> dict[str, Any]:
    """`text` ends at the first row. A name that is printed with two values is left out."""
    text = text[-_SEARCHED_CHARACTERS:]
    if not _OF_TRAINING.search(text):
        return {}
    found: dict[str, Any] = {}
    unclear = set()
    joined = _BLOCK.sub(lambda block: " " + block[1].replace("\n", " "), text.replace("\r\n", "\n"))
    for line in joined.split("\n"):
        if len(line) > _LONGEST_LINE or not _OF_TRAINING.search(line):
            continue
        pairs = _pairs(line)
        if sum(is_listed(name) for name, _ in pairs) < _FEWEST_LISTED or _COUNTERS & dict(pairs).keys():
            continue
        for name, value in pairs:
            if found.setdefault(name, value) != value:
                unclear.add(name)
    return {name: value for name, value in found.items() if name not in unclear}


def literal(text: str) -> Any:
    """A Python value, in which nothing is run. Anything else stays text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError, OverflowError):
        return text


def _pairs(line: str) -> list[tuple[str, Any]]:
    pairs = [(pair["name"], _value(pair["value"])) for pair in _PAIR.finditer(line)]
    if len(pairs) < _FEWEST_LISTED and "{" in line:
        braced = line[line.index("{") : line.rfind("}") + 1]
        table = literal(re.sub(r"(?<=: )(true|false|null)\b", lambda word: str(_WORDS[word[0]]), braced))
        if isinstance(table, dict):
            return [(str(name), value) for name, value in table.items()]
    return pairs


def _value(text: str) -> Any:
    if enum := _ENUM.fullmatch(text):
        return enum[1].lower()
    return _WORDS[text] if text in _WORDS else literal(text)
