"""One line that a training loop of somebody's own printed: its counters, and its `name=value` pairs."""

import re
from dataclasses import dataclass
from functools import lru_cache

from runcard.metrics import is_known
from runcard.metrics.spelling import marked_split, with_split

_LONGEST_LINE = 2000
_COUNT = r"\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,12}"
_OUT_OF = rf"(?P<done>{_COUNT})(?![.:]?\d|[a-z%])(?: *(?:/|of) *(?P<total>{_COUNT}))?"
_NAMED_COUNTER = re.compile(
    r"(?<![\w/-])(?P<word>(?:global|total|train|opt)[_ ]?steps?|(?:time)?steps?|iter(?:ation)?s?|it"
    rf"|updates?|batch|episode|epoch|ep)['\"]? *[:=#(\[]? *\[? *{_OUT_OF}",
    re.I,
)
_BARE_COUNTER = re.compile(rf"(?:^|(?<=[\s\[(|]))(?P<done>{_COUNT}) */ *(?P<total>{_COUNT})(?![\w/.])")
# In order of preference.
_STEP_WORDS = ("global", "opt", "train", "step", "timestep", "it", "update", "total", "batch", "episode")
# A bar's figures are those of whichever batch it was drawn at.
_BAR = re.compile(r"^.*\d%\|[^|]*\|[^\]]*\]?|\d+/\d+ +(?:\[[=>.]+\]|━+|(?=- \d+s ))")
_NOISE = re.compile(
    r"\d{2,4}[-/]\d\d[-/]\d{2,4}T?|\d\d/\d\d(?= \d\d:\d\d)|\d+:\d\d(?::\d\d)?(?:[.,]\d+)?Z?|\w+\.py:\d+"
    r"|\b(?:INFO|DEBUG|WARNING)\b(?::[\w.]+:)?|(?:np\.\w+|tensor)\("
)
_WORD = r"[^\W\d][\w/@.-]{0,60}"
_PAIR = re.compile(
    rf"(?<![\w/@.-])(?P<name>{_WORD}(?: {_WORD}){{0,3}}?)['\"]?(?: *(?P<sign>[:=]) *\[? *| +)"
    r"(?P<value>[-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf)\b)"
    r"(?: ?(?P<percent>%)|m?s|[gm]i?b)?(?![\w/]|[.,]\d)",
    re.I,
)
_UNIT = re.compile(r"(?:\w+/s(?:ec)?|m?s|sec|seconds|min|[GM]i?B|tokens|and|with) ")
# The steps of an agent in its environment, which have a reward too.
_ROLLOUT = re.compile(r"\b(?:action|done) ?[=:]", re.I)
_WORDS = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True)
class Count:
    done: int
    # 0 if the line does not say.
    total: int = 0


@dataclass(frozen=True)
class Line:
    values: dict[str, float]
    step: Count | None = None
    epoch: Count | None = None
    # A count such as `15/50`, which does not say what it counts.
    bare: Count | None = None


def parse_line(text: str) -> Line:
    if len(text) > _LONGEST_LINE or _ROLLOUT.search(text):
        return Line({})
    text = _NOISE.sub(_blank_noise, _BAR.sub("|", text) if "/" in text else text)
    counters = {match["word"].lower(): _count(match) for match in _NAMED_COUNTER.finditer(text)}
    text = _NAMED_COUNTER.sub("|", text)
    epoch = counters.pop("epoch", None) or counters.pop("ep", None)
    steps = (count for start in _STEP_WORDS for word, count in counters.items() if word.startswith(start))
    first_pair = next((pair for pair in _PAIR.finditer(text) if pair["sign"] or _is_metric(pair)), None)
    bare = _BARE_COUNTER.search(text, 0, first_pair.start() if first_pair else len(text))
    return Line(_values(text), next(steps, None), epoch, _count(bare) if bare else None)


def _blank_noise(match: re.Match[str]) -> str:
    """A number's wrapper must not part it from its name."""
    return "" if match[0].endswith("(") else "|"


def _count(match: re.Match[str]) -> Count:
    return Count(int(match["done"].replace(",", "")), int((match["total"] or "0").replace(",", "")))


def _name(pair: re.Match[str]) -> str:
    """Without the unit of the value before it."""
    unit = _UNIT.match(pair["name"])
    return pair["name"][unit.end() :] if unit else pair["name"]


def _is_metric(pair: re.Match[str]) -> bool:
    return is_known(_key(_name(pair)))


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """A run's label may stand before a key with nothing in between, as in `run_a train_loss`."""
    label, _, last = name.rpartition(" ")
    is_labelled = label and not is_known(name) and not label.replace(" ", "").isalpha()
    return last if is_labelled else name


def _values(text: str) -> dict[str, float]:
    """A word such as `val` holds for the rest of the line, or until one such as `train`."""
    values: dict[str, float] = {}
    split, end = "", 0
    for pair in _PAIR.finditer(text):
        if not pair["sign"] and not _is_metric(pair):
            continue
        key = _key(_name(pair))
        words = _WORDS.findall(text[end : pair.start()]) + key.split(" ")[:-1]
        for marked in map(marked_split, words):
            split = split if marked is None else marked
        end = pair.end()
        value = float(pair["value"].replace(",", ""))
        values.setdefault(with_split(key, split), value / 100 if pair["percent"] else value)
    return values
