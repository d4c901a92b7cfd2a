"""What a launch prints about itself before its first row: its settings, and how many steps it plans."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from runcard.names.hyperparameters import is_listed
from runcard.read.rows.trackers import literal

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

Pair = tuple[str, Any]
# A time, and a level with the logger's name.
_LOGGER = re.compile(r"^\[?\d[\d/:,. T-]{6,30}\]?(?:[ |-]*\[?INFO\]?(?: - [\w.]+ -)?[ |:-]?)?|^INFO:[\w.]*:")
_HEADING = re.compile(
    r"\W*+(?:(?:training|run|experiment) )?"
    r"(?:hyper-?parameters|config(?:uration)?|arguments|args|settings)\W*",
    re.I,
)
_RULE = re.compile(r"\W{3,}")
_LABELLED = re.compile(r"(?:- )?(?P<name>[A-Za-z][\w.]{0,60}(?: \w{1,30}){0,3}) *: +(?P<value>[^\s,]+),?")
# A name or a path. In `Dataset: 266 questions` there is none.
_NAME = r"['\"]?(?P<value>(?=\S*[A-Za-z])[\w/~.][\w/\\:.@+-]+)['\"]?(?: ?\.\.\.)?"
_TOLD = {
    "run_name": re.compile(r"(?P<before>wandb: (?:Syncing|Resuming) run) (?P<value>.{1,200})"),
    "model": re.compile(rf"(?P<before>(?:loading )?(?:base )?model(?: name)?)(?: *:| from:?) +{_NAME}", re.I),
    "dataset": re.compile(
        rf"(?P<before>(?:load(?:ing|ed) (?:\w+ ){{0,2}}|train(?:ing)? )?data ?set)(?: *:| from:?) +{_NAME}",
        re.I,
    ),
}
_OF_SOMETHING_ELSE = re.compile(r"\b(?:eval|val|test|dev|held)", re.I)

ANNOUNCEMENT = re.compile(r"Total (?:optimization steps =|training steps:|steps =) (\d[\d,]{0,17})(?![\d,])")
# verl's settings are in alphabetical order, or else begin with its data.
_VERL_OPENING = re.compile(r"\{'(?:actor_rollout_ref|data)': \{")
_VERL_CONFIG = re.compile(rf"(\([^\n()]{{1,100}}\) )?{_VERL_OPENING.pattern}")
# Ray may put another process's line at the end of one.
_INTERRUPTION = re.compile(r"\([^()]{0,100}pid=\d[^()]{0,100}\)( .*)?$")
_LONGEST_CONFIG = 500_000


def printed_settings(text: str) -> dict[str, Any]:
    """`text` ends at the first row. A name that is printed with two values is left out."""
    text = text[-_SEARCHED_CHARACTERS:].replace("\r\n", "\n")
    lines = [_LOGGER.sub("", line) for line in text.split("\n") if len(line) <= _LONGEST_LINE]
    # What is printed as arguments is more exact than what is told in words.
    return _agreed([*_told(lines), *_in_blocks(lines)]) | _agreed(_arguments(text))


def _agreed(pairs: Iterable[Pair]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    unclear = set()
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            unclear.add(name)
    return {name: value for name, value in found.items() if name not in unclear}


def _arguments(text: str) -> Iterator[Pair]:
    """From lines that give several well-known settings at once."""
    if not _OF_TRAINING.search(text):
        return
    joined = _BLOCK.sub(lambda block: " " + block[1].replace("\n", " "), text)
    for line in joined.split("\n"):
        if len(line) > _LONGEST_LINE or not _OF_TRAINING.search(line):
            continue
        pairs = _pairs(line)
        if sum(is_listed(name) for name, _ in pairs) >= _FEWEST_LISTED and _COUNTERS.isdisjoint(dict(pairs)):
            yield from pairs


def _told(lines: list[str]) -> Iterator[Pair]:
    for line in lines:
        for name, pattern in _TOLD.items():
            told = pattern.fullmatch(line.strip())
            if told and not _OF_SOMETHING_ELSE.search(told["before"]):
                yield name, told["value"].rstrip(".")


def _in_blocks(lines: list[str]) -> Iterator[Pair]:
    """From the lines under a heading such as `Hyperparameters:`, if any of them is a well-known setting."""
    for at, line in enumerate(lines):
        if not _HEADING.fullmatch(line):
            continue
        block: list[Pair] = []
        for below in islice(lines, at + 1, None):
            pairs = _pairs_in_block(below)
            is_underline = not block and _RULE.fullmatch(below)
            if not (pairs or is_underline) or not _COUNTERS.isdisjoint(dict(pairs)):
                break
            block += pairs
        if any(is_listed(name) for name, _ in block):
            # Under this name it does not tell two seeds apart.
            yield from (("run_name" if name == "run" else name, value) for name, value in block)


def _pairs_in_block(line: str) -> list[Pair]:
    if _PAIR.match(line.strip()):
        return _pairs(line)
    parts = [_LABELLED.fullmatch(part.strip()) for part in line.split("|")]
    return [(part["name"].lower().replace(" ", "_"), _value(part["value"])) for part in parts if part]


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


def announced_steps(text: str) -> int:
    totals = ANNOUNCEMENT.findall(text)
    return int(totals[-1].replace(",", "")) if totals else 0


def verl_config(text: str) -> dict[str, Any]:
    """The last one printed. It is parsed as a literal, so nothing in it is run."""
    line_starts = (text.rfind("\n", 0, found.start()) + 1 for found in _VERL_OPENING.finditer(text))
    starts = [start for at in line_starts if (start := _VERL_CONFIG.match(text, at))]
    if not starts:
        return {}
    start = starts[-1]
    prefix = start[1] or ""
    # Other processes may print in between.
    lines = text[start.start() : start.start() + _LONGEST_CONFIG].split("\n")
    prefixed = [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]
    first, *rest = [_INTERRUPTION.sub("", line) for line in prefixed]
    config_lines = [first]
    for line in rest:
        if not config_lines[-1].rstrip().endswith("}") and line.startswith(" "):
            config_lines.append(line)
    config = literal("\n".join(config_lines))
    return config if isinstance(config, dict) else {}
