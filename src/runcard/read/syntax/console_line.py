"""One line that a training loop of somebody's own printed: its counters, and its `name=value` pairs."""

import re
from dataclasses import dataclass, field

from runcard.names.metrics import is_known
from runcard.names.metrics.spelling import marked_split, with_split
from runcard.read.rows.columns import is_result

_LONGEST_LINE = 2000
_COUNT = r"\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12}"
_NAMED_COUNTER = re.compile(
    r"(?<![\w/-])(?P<word>(?:global|total|train|opt)[_ ]?steps?|(?:time)?steps?|iter(?:ation)?s?|it"
    r"|updates?|batch(?! ?= ?\d+(?![\d/]))|episode|epoch|ep)['\"]? *+[:=#(]? *+\[? *+"
    rf"(?P<done>{_COUNT})(?![.:]?\d|[a-z%])(?: *(?:/|of) *(?P<total>{_COUNT}))?",
    re.I,
)
_BARE_COUNTER = re.compile(rf"(?<![^\s\[(|])(?P<done>{_COUNT}) */ *(?P<total>{_COUNT})(?![\w/.])")
# In order of preference.
_STEP_WORDS = ("global", "opt", "train", "step", "timestep", "it", "update", "total", "batch", "episode")
_SETTING = re.compile(r"total.*|.*s")

# What is made plain before a line is read, in this order.
_REWRITES = tuple(
    (re.compile(pattern), plain)
    for pattern, plain in (
        # tqdm's bar, whose figures are of whichever batch it was drawn at, and Keras's.
        (r"^.*\d%\|[^|]*\|[^\]]*\]?|\b\d+/\d+ +(?:\[[=>.]+\]|━+|(?=- \d+s ))", "|"),
        # Dates, times and the rest of a logger's prefix.
        (r"\b\d{2,4}[-/]\d\d[-/]\d{2,4}T?|\b\d\d/\d\d(?= \d\d:\d\d)|\b\d+:\d\d(?::\d\d)?(?:[.,]\d+)?Z?", "|"),
        (r"\b\w+\.py:\d+|\b(?:INFO|DEBUG|WARNING)\b(?::[\w.]+:)?", "|"),
        (r"\b(?:np\.\w+|tensor)\(", ""),
        # A value that is a word, as in `mode=eval`, is no part of the next name.
        (r"(?i)\b\w+=(?!nan\b|inf\b)([a-z][^\s,|]*)", r"|\1|"),
        (r"(?i)\b(?:at|after) ((?:step|epoch|iteration) \d+): *(\S+)", r": \2 | \1"),
        (r"(?i)\bepoch:? *(\d+\.\d)", r"|epoch=\1"),
    )
)
_WORD = r"[^\W\d][\w/@.-]{0,60}+"
_PAIR = re.compile(
    rf"(?<![\w/@.-])(?P<name>{_WORD}(?: {_WORD}){{0,3}}?)(?: ?\((?P<aside>[\w %]{{1,20}})\))?['\"]?"
    r"(?: *+(?P<sign>[:=]) *+\[? *+| ++)"
    r"(?P<value>[-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d++)(?:\.\d*+)?|\.\d++)(?:e[-+]?\d+)?|[-+]?(?:nan|inf)\b)"
    r"(?: ?(?P<percent>%)|(?P<unit>m?s|[gm]i?b))?(?![\w/]|[.,]\d)",
    re.I,
)
_UNIT = re.compile(r"(?:\w+/s(?:ec)?|m?s|sec|seconds|min|[GM]i?B|tokens|and|with) ")
# The steps of an agent in its environment have a reward too.
_ROLLOUT = re.compile(r"\b(?:action|done) ?[=:]", re.I)
# Such a line quotes the value of some other step.
_REMARK = re.compile(r"\b(?:best|saved|saving|loaded|resum(?:ed|ing))\b", re.I)
_LABEL = re.compile(r"[\s|]*\[(?!rank|gpu|worker|proc)([A-Za-z][^\]|]{0,80})\]", re.I)
_TOKENS = re.compile(r"[\w/.-]+")
_SHORTEST_LOOSE_NAME = 3


@dataclass(frozen=True)
class Count:
    done: int
    # 0 if the line does not say.
    total: int = 0


@dataclass(frozen=True)
class Line:
    values: dict[str, float] = field(default_factory=dict)
    step: Count | None = None
    epoch: Count | None = None
    # A count such as `15/50`, which does not say what it counts.
    bare: Count | None = None
    # What stands in brackets at its start, which may be the name of a run.
    label: str = ""
    # Whether a word of it says that training or evaluation is meant, as `marked_split` gives it.
    split: str | None = None
    # Its step or epoch is that of a line above.
    under_heading: bool = False


def parse_line(text: str, split_above: str = "") -> Line:
    """`split_above` is what a heading says of the lines under it."""
    if len(text) > _LONGEST_LINE or _ROLLOUT.search(text):
        return Line()
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    counters = {match["word"].lower(): _count(match) for match in _NAMED_COUNTER.finditer(text)}
    text = _NAMED_COUNTER.sub("|", text)
    pairs = _pairs(text)
    if not any(is_result(_key(pair)) for pair in pairs):
        # With no result beside it, `steps = 500` is a setting.
        counters = {word: count for word, count in counters.items() if not _SETTING.fullmatch(word)}
    epoch = counters.pop("epoch", None) or counters.pop("ep", None)
    steps = (count for start in _STEP_WORDS for word, count in counters.items() if word.startswith(start))
    step = next(steps, None)
    opening = text[: pairs[0].start()] if pairs else text
    if _REMARK.search(opening):
        return Line()
    bare = _bare_count(text, len(opening))
    label = _LABEL.match(opening)
    values = _values(text, pairs, "" if step or epoch or bare else split_above)
    return Line(values, step, epoch, bare, label[1] if label else "", _last_split(opening))


def _count(match: re.Match[str]) -> Count:
    return Count(int(match["done"].replace(",", "")), int((match["total"] or "0").replace(",", "")))


def _bare_count(text: str, pairs_start: int) -> Count | None:
    """Among the pairs it would be a score, as in `correct: 3/8`, unless it stands in square brackets."""
    for match in _BARE_COUNTER.finditer(text):
        if match.start() < pairs_start or text[match.end() :].startswith("]"):
            return _count(match)
    return None


def _pairs(text: str) -> list[re.Match[str]]:
    """With no sign between them, a word and a number are a pair only on a line that gives a metric so."""
    pairs = list(_PAIR.finditer(text))
    known = [pair for pair in pairs if not pair["sign"] and is_known(_key(pair))]
    first = known[0].start() if known else len(text)
    return [pair for pair in pairs if pair["sign"] or pair in known or _is_loose_pair(pair, first)]


def _is_loose_pair(pair: re.Match[str], after: int) -> bool:
    name = pair["name"]
    return pair.start() > after and not pair["unit"] and " " not in name and len(name) >= _SHORTEST_LOOSE_NAME


def _key(pair: re.Match[str]) -> str:
    """Without the unit of the value before it, or a run's label, as in `run_a loss`."""
    name = pair["name"]
    if unit := _UNIT.match(name):
        name = name[unit.end() :]
    label, _, last = name.rpartition(" ")
    is_labelled = label and not label.replace(" ", "").isalpha() and not is_known(name)
    return last if is_labelled else name


def _last_split(text: str) -> str | None:
    marks = [mark for mark in map(marked_split, _TOKENS.findall(text)) if mark is not None]
    return marks[-1] if marks else None


def _values(text: str, pairs: list[re.Match[str]], split: str) -> dict[str, float]:
    """A word such as `val` holds for the rest of the line, or until one such as `train`."""
    values: dict[str, float] = {}
    end = 0
    for pair in pairs:
        key = _key(pair)
        marked = _last_split(f"{text[end : pair.start()]} {key.rpartition(' ')[0]} {pair['aside'] or ''}")
        split = split if marked is None else marked
        end = pair.end()
        value = float(pair["value"].replace(",", ""))
        values.setdefault(with_split(key, split), value / 100 if pair["percent"] else value)
    return values
