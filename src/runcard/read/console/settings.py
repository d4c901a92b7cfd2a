"""What a launch prints about itself before its first row: its settings, and how many steps it plans."""

import re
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

ANNOUNCEMENT = re.compile(r"Total (?:optimization steps =|training steps:|steps =) (\d[\d,]{0,17})(?![\d,])")
# verl's settings are in alphabetical order, or else begin with its data.
_VERL_CONFIG = re.compile(r"^(\([^\n()]{1,100}\) )?\{'(?:actor_rollout_ref|data)': \{", re.M)
# Ray may put another process's line at the end of one.
_INTERRUPTION = re.compile(r"\([^()]{0,100}pid=\d[^()]{0,100}\)( .*)?$")
_LONGEST_CONFIG = 500_000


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
    starts = list(_VERL_CONFIG.finditer(text))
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
