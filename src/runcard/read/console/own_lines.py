"""The lines that a training loop of somebody's own printed: their counters, and their `name=value` pairs."""

import re
from dataclasses import dataclass, field, replace
from statistics import fmean

from runcard.names.metrics import is_known, role_of
from runcard.names.metrics.roles import Role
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
    r"(?: *+(?P<sign>[:=]) *+(?P<bracket>\[ *+['\"]?)?| ++)"
    r"(?P<value>[-+]?(?:(?:\d{1,3}(?:,\d{3})+|\d++)(?:\.\d*+)?|\.\d++)(?:e[-+]?\d+)?|[-+]?(?:nan|inf)\b)"
    r"(?: ?(?P<percent>%)|(?P<unit>m?s|[gm]i?b))?(?![\w/]|[.,]\d)",
    re.I,
)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.I)
_REST_OF_LIST = re.compile(rf"(?:['\"]?, *['\"]?{_NUMBER.pattern})+['\"]? *\]", re.I)
_UNIT = re.compile(r"(?:\w+/s(?:ec)?|m?s|sec|seconds|min|[GM]i?B|tokens|and|with) ")
# The steps of an agent in its environment have a reward too.
_ROLLOUT = re.compile(r"\b(?:action|done) ?[=:]", re.I)
# Such a line quotes the value of some other step.
_REMARK = re.compile(r"\b(?:best|saved|saving|loaded|resum(?:ed|ing))\b", re.I)
_LABEL = re.compile(r"[\s|]*\[(?!rank|gpu|worker|proc)([A-Za-z][^\]|]{0,80})\]", re.I)
_TOKENS = re.compile(r"[\w/.-]+")
_SHORTEST_LOOSE_NAME = 3

_LINE = re.compile(r"([^\r\n]++)(\r++(?!\n|\Z))?")
# Keras's bar is drawn over and over, and only its last figures are the epoch's.
_REDRAWN = re.compile(r"\[[=>.]+\]|━")
_BAR_WITH_VALUES = re.compile(
    r"(?P<label>[^%]{1,200}+)(?<=\d)%\|[^|]{0,900}+\| *(?P<done>\d{1,12})/(?P<total>\d{1,12}) "
    r"\[[^\],]*+,[^\],]*+,(?P<values>[^\]]++)\]"
)
_EVALUATING = re.compile(r"\b(?:eval|val|test|sanity)", re.I)
_DIGIT = re.compile(r"\d")
DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
# A heading such as `Epoch 3/10` holds for this many lines with values in them.
_LINES_UNDER_HEADING = 20
# One such as `Validation:` is no longer than this.
_LONGEST_SUBHEADING = 40


# These are made for each line, and freezing them would double what that costs.
@dataclass(slots=True)
class Count:
    done: int
    # 0 if the line does not say.
    total: int = 0


@dataclass(slots=True)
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
    # Its epoch only counts how often its bar has filled.
    is_epoch_inferred: bool = False


@dataclass(frozen=True)
class _CountPlace:
    done: slice
    total: slice

    def read(self, text: str) -> Count:
        total = text[self.total]
        return Count(int(text[self.done].replace(",", "")), int(total.replace(",", "")) if total else 0)


@dataclass(frozen=True)
class _ValuePlace:
    digits: slice
    divisor: int


@dataclass(frozen=True)
class _Layout:
    """Where a line has what. It holds for all lines that differ only in the digits of their numbers."""

    rewrites: tuple[tuple[re.Pattern[str], str], ...] = ()
    # In the rewritten line.
    step: _CountPlace | None = None
    epoch: _CountPlace | None = None
    between_counters: tuple[slice, ...] = ()
    # In the line without its counters.
    bare: _CountPlace | None = None
    values: dict[str, _ValuePlace] = field(default_factory=dict)
    label: slice = field(default_factory=lambda: slice(0))
    # Such as `f1`, whose digits are no number.
    names_with_digits: tuple[tuple[int, str], ...] = ()
    split: str | None = None
    # The rewards of a group, which count as their mean.
    lists: dict[str, slice] = field(default_factory=dict)

    def read(self, text: str) -> Line | None:
        """None if the line has other names."""
        for pattern, plain in self.rewrites:
            text = pattern.sub(plain, text)
        rest = "|".join([text[part] for part in self.between_counters])
        for start, name in self.names_with_digits:
            if not rest.startswith(name, start):
                return None
        values = {
            key: float(rest[at.digits].replace(",", "")) / at.divisor for key, at in self.values.items()
        }
        for key, place in self.lists.items():
            values[key] = fmean(map(float, _NUMBER.findall(rest[place])))
        return Line(
            values,
            self.step.read(text) if self.step else None,
            self.epoch.read(text) if self.epoch else None,
            self.bare.read(rest) if self.bare else None,
            rest[self.label],
            self.split,
        )


class _Parser:
    """Nearly all lines of a log have one of a few shapes, and each shape is worked out once."""

    def __init__(self) -> None:
        self._layouts: dict[tuple[bytes, str], _Layout] = {}

    def parse(self, text: str, split_above: str) -> Line:
        """`split_above` is what a heading says of the lines under it."""
        if len(text) > _LONGEST_LINE:
            return Line()
        shape = text.encode(errors="replace").translate(DIGITS_TO_ZERO), split_above
        if (known := self._layouts.get(shape)) and (line := known.read(text)):
            return line
        self._layouts[shape] = layout = _layout_of(text, split_above)
        return layout.read(text) or Line()


def _layout_of(text: str, split_above: str) -> _Layout:
    if _ROLLOUT.search(text):
        return _Layout()
    rewrites = []
    for pattern, plain in _REWRITES:
        text, count = pattern.subn(plain, text)
        if count:
            rewrites.append((pattern, plain))
    named = list(_NAMED_COUNTER.finditer(text))
    counters = {match["word"].lower(): _count_place(match) for match in named}
    bounds = [0, *(bound for match in named for bound in match.span()), len(text)]
    between = tuple(map(slice, bounds[::2], bounds[1::2]))
    text = "|".join(text[part] for part in between)
    possible_pairs = list(_PAIR.finditer(text))
    names = tuple((pair.start(), pair["name"]) for pair in possible_pairs if _DIGIT.search(pair["name"]))
    pairs = _pairs(possible_pairs, len(text))
    if not any(is_result(_key(pair)) for pair in pairs):
        # With no result beside it, `steps = 500` is a setting.
        counters = {word: count for word, count in counters.items() if not _SETTING.fullmatch(word)}
    epoch = counters.pop("epoch", None) or counters.pop("ep", None)
    steps = (count for start in _STEP_WORDS for word, count in counters.items() if word.startswith(start))
    step = next(steps, None)
    opening = text[: pairs[0].start()] if pairs else text
    if _REMARK.search(opening):
        return _Layout(tuple(rewrites), between_counters=between, names_with_digits=names)
    bare = _bare_count(text, len(opening))
    label = _LABEL.match(opening)
    values, lists = _values(text, pairs, "" if step or epoch or bare else split_above)
    return _Layout(
        tuple(rewrites),
        step,
        epoch,
        between,
        bare,
        values,
        slice(*label.span(1)) if label else slice(0),
        names,
        _last_split(opening),
        lists,
    )


def _count_place(match: re.Match[str]) -> _CountPlace:
    return _CountPlace(slice(*match.span("done")), slice(*match.span("total")))


def _bare_count(text: str, pairs_start: int) -> _CountPlace | None:
    """Among the pairs it would be a score, as in `correct: 3/8`, unless it stands in square brackets."""
    for match in _BARE_COUNTER.finditer(text):
        if match.start() < pairs_start or text[match.end() :].startswith("]"):
            return _count_place(match)
    return None


def _pairs(pairs: list[re.Match[str]], length: int) -> list[re.Match[str]]:
    """With no sign between them, a word and a number are a pair only on a line that gives a metric so."""
    known = [pair for pair in pairs if not pair["sign"] and is_known(_key(pair))]
    first = known[0].start() if known else length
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


def _values(
    text: str, pairs: list[re.Match[str]], split: str
) -> tuple[dict[str, _ValuePlace], dict[str, slice]]:
    """A word such as `val` holds for the rest of the line, or until one such as `train`."""
    values: dict[str, _ValuePlace] = {}
    lists: dict[str, slice] = {}
    end = 0
    for pair in pairs:
        key = _key(pair)
        marked = _last_split(f"{text[end : pair.start()]} {key.rpartition(' ')[0]} {pair['aside'] or ''}")
        split = split if marked is None else marked
        end = pair.end()
        rest_of_list = _REST_OF_LIST.match(text, end) if pair["bracket"] else None
        if rest_of_list is None:
            place = _ValuePlace(slice(*pair.span("value")), 100 if pair["percent"] else 1)
            values.setdefault(with_split(key, split), place)
        elif role_of(key) == Role.REWARD:
            lists.setdefault(with_split(key, split), slice(pair.start("value"), rest_of_list.end()))
    return values, {key: place for key, place in lists.items() if key not in values}


@dataclass(slots=True)
class Placed:
    line: Line
    start: int
    end: int


class _Heading:
    """What the lines above say of the next one."""

    def __init__(self) -> None:
        self._parser = _Parser()
        self._counts = Line()
        self._split = ""
        self._room = 0
        self._has_subheading = False

    def _needs_indent(self) -> bool:
        """A line with results of its own heads only what is indented under it."""
        return not self._has_subheading and any(map(is_result, self._counts.values))

    def read(self, text: str) -> Line:
        line = self._parser.parse(text, self._split)
        if line.step or line.epoch:
            line.epoch = line.epoch or self._counts.epoch
            self._counts, self._room, self._has_subheading = line, _LINES_UNDER_HEADING, False
            self._split = line.split or ""
            return line
        if line.bare:
            return replace(line, epoch=self._counts.epoch)
        if not line.values:
            if line.split is not None and len(text) <= _LONGEST_SUBHEADING:
                self._split, self._has_subheading = line.split, True
            return line
        if not self._room or (not text.startswith(" ") and self._needs_indent()):
            return line
        self._room -= 1
        # A remark, as on a group that was skipped, does not replace what the step's own line gave.
        values = {key: value for key, value in line.values.items() if key not in self._counts.values}
        counts = self._counts
        return replace(line, values=values, step=counts.step, epoch=counts.epoch, under_heading=True)


def lines_with_values(text: str) -> list[Placed]:
    heading = _Heading()
    placed: list[Placed] = []
    for match in _LINE.finditer(text):
        shown = match[1].replace("\t", "  ")
        is_prose = len(shown) > _LONGEST_SUBHEADING and not _DIGIT.search(shown)
        if is_prose or (match[2] and _REDRAWN.search(shown)):
            continue
        line = heading.read(shown)
        if placed and match.end(1) == len(text) and _is_cut_off(shown, text[: placed[-1].end]):
            line = replace(line, values=dict(list(line.values.items())[:-1]))
        if line.values:
            placed.append(Placed(line, match.start(), match.end()))
    return placed


def lines_with_bars(text: str) -> list[Placed]:
    """As `lines_with_values`, and with those after a bar's times, as in `[00:10<01:00, loss=0.5]`."""
    heading = _Heading()
    placed: list[Placed] = []
    last: Placed | None = None
    passes = 1
    for match in _LINE.finditer(text):
        bar = _BAR_WITH_VALUES.match(match[1])
        if not bar:
            if (line := heading.read(match[1])).values:
                placed.append(Placed(line, match.start(), match.end()))
            continue
        label = bar["label"].rstrip("0123456789")
        # At 0 it shows the values of the epoch before. An evaluation counts its own batches.
        if not int(bar["done"]) or _EVALUATING.search(label):
            continue
        line = heading.read(f"{label} | global step {bar['done']}/{bar['total']} | {bar['values']}")
        if not line.step or not line.values:
            continue
        before = last.line.step if last else None
        if before and before.total == line.step.total and before.done > line.step.done:
            # A bar of steps spans the whole training. Any other is drawn anew for each epoch.
            passes += before.done == before.total and "step" not in label.lower()
        if not line.epoch:
            line = replace(line, epoch=Count(passes), is_epoch_inferred=True)
        if last is not None and placed[-1] is last and (before, last.line.epoch) == (line.step, line.epoch):
            placed.pop()  # The count moves on first, with the values of the step before.
        last = Placed(line, match.start(), match.end())
        placed.append(last)
    return placed


def _is_cut_off(last: str, before: str) -> bool:
    """Whether the file ends within a number: it has fewer decimals than the one that ends the row before."""
    ending, usual = last.rsplit(maxsplit=1)[-1:], before[-200:].rsplit(maxsplit=1)[-1:]
    return bool(ending and usual) and _decimals(ending[0]) < _decimals(usual[0])


def _decimals(word: str) -> int:
    return len(word.partition(".")[2])
