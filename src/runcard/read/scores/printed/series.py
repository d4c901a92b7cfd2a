"""Comparisons that are printed as a line for each model or metric, or as a block for each model."""

import re
from collections.abc import Iterator
from itertools import islice

from runcard.names.metrics.scores import direction_of, spelled
from runcard.read.scores.printed import labels, lines
from runcard.read.scores.printed.output import Output
from runcard.read.scores.printed.statement import Entry, title_of

_LONGEST_LINE, _LONGEST_TITLE = 200, 80
_MAY_COMPARE = re.compile(r"[:=]\s*-?\d+(?:\.\d| ?%)|\d%|->|→| vs")
_LINES_IN_BLOCK = 16
_FIGURE = (
    r"-?\d{1,9}(?:\.\d{1,20} ?%?| ?%)(?: ?\(\d{1,9}/\d{1,9}\))?(?![\w/]|\.\d| ?(?:[GMK]i?B|sec|min|ms|s)\b)"
)
_PAIR = re.compile(rf"[:=]\s*({_FIGURE})")
_FIELD = re.compile(rf"(?P<key>[^:=]+?)(?:\s*[:=]\s*|\s\s+)(?P<value>{_FIGURE})\s*(?:\(.*\))?")
_CHANGE = re.compile(
    rf"(?P<key>[^:=]+?)(?::|\s)\s*(?:before:? )?(?P<before>{_FIGURE})\s*(?:-+>|→|[,|]?\s*after:?)\s*"
    rf"(?:after:? )?(?P<after>{_FIGURE})\s*(?:[(\[].*|\.)?",
    re.I,
)
_TALLY = re.compile(r"(?<![a-z])(win|loss|tie|draw)(?:e?s)?['\"]?\s*[:=]\s*(\d{1,6})(?![\d.%])", re.I)
_TALLY_IN_WORDS = re.compile(r"(?<![\d./])(\d{1,6}) (win|loss|tie|draw)(?:e?s)?\b", re.I)
_SEPARATOR = re.compile(r"=>|->|[:|,;]|\s\s+|\s[-\u2013\u2014]\s")
_NO_EVALUATION = re.compile(
    r"(?<![a-z])(?:config\w*|settings|data|dataset|per|by|breakdown|sample|example|prompt|improved|best|new|trial"
    r"|early|(?<!before )(?<!after )(?<!pre-)(?<!post-)training)(?![a-z])",
    re.I,
)


def entries_in(output: Output) -> list[Entry]:
    """In order."""
    found: list[Entry] = []
    # An arrow that is no ASCII is searched for as `?`.
    for start in output.starts_of_rare_lines_with((*labels.KEYWORDS, "->", "tie", "draw", " ? ", "%?")):
        if lines.is_plainly_a_row(output.lowered, start):
            continue
        line = output.line_at(start)
        if len(line) > _LONGEST_LINE or "%|" in line:
            continue
        line = lines.message_of(line)
        may_be_title = len(line) <= _LONGEST_TITLE and labels.is_surely_a_model(line)
        if not (may_be_title or _MAY_COMPARE.search(line)) or lines.is_of_a_part(
            re.sub(r"(?i)after", "", line)
        ):
            continue
        if lines.is_of_training_or_tally(re.sub(r"(?i)reward|loss", "", line)):
            continue
        found += _tally(line, start) or _change(line, start, output) or _pairs(line, start)
        if may_be_title:
            found += _block(line, start, output)
    return sorted(filter(_is_score, found), key=lambda entry: entry.start)


def _is_score(entry: Entry) -> bool:
    """Settings and the statistics of data are printed alike."""
    is_told = "%" in entry.written or labels.sounds_like_a_score(entry.measure)
    return bool(entry.model) and is_told and labels.may_be_result(entry.measure)


def _tally(line: str, start: int) -> list[Entry]:
    """`DPO vs SFT: 30 wins, 12 losses, 8 ties` gives each side its share of the wins."""
    counts = {word.lower(): int(count) for count, word in _TALLY_IN_WORDS.findall(line)}
    counts = counts or {word.lower(): int(count) for word, count in _TALLY.findall(line)}
    sides = re.split(r" (?:vs\.?|versus|against) ", re.split(r"[:|]", line)[0])
    total = sum(counts.values())
    if not (total and counts.keys() > {"win", "loss"} and len(sides) == 2):
        return []
    return [
        Entry(labels.plain(side), "win rate", f"{counts[outcome]}/{total}", start)
        for side, outcome in zip(sides, ("win", "loss"))
    ]


def _change(line: str, start: int, output: Output) -> list[Entry]:
    """`Accuracy: 30% -> 50%`."""
    found = _CHANGE.fullmatch(line)
    measure = labels.plain(found["key"]) if found else ""
    if not (found and measure) or _NO_EVALUATION.search(measure) or labels.may_be_a_model(measure):
        return []
    # A reward or a loss is summed up alike, from a training's first step to its last.
    if "%" not in found["after"] and (not direction_of(measure) or "loss" in measure.lower()):
        return []
    above = islice(output.lines_above(start), _LINES_IN_BLOCK)
    heading = next((text for text in above if not _CHANGE.match(text) and any(map(str.isalpha, text))), "")
    if re.search(r"(?i)\b(per|by|breakdown)\b", heading):
        return []
    return [Entry(when, measure, found[when], start, lines.count_in(line)) for when in ("before", "after")]


def _pairs(line: str, start: int) -> list[Entry]:
    """`DPO | beta=0.1 => Win rate: 58.4%`, or `field_accuracy base=0.13 sft=0.64`."""
    pieces = _PAIR.split(re.sub(r"['\"{}]", "", line))
    label: list[str] = []
    pairs: list[tuple[str, str]] = []
    for text, written in zip(pieces[::2], pieces[1::2]):
        *before, key = [part.strip() for part in _SEPARATOR.split(text.strip())]
        if pairs:
            pairs.append((labels.plain(key), written))
        elif labels.is_setting(key.rpartition(" ")[2]):
            label += [*before, f"{key}={written.strip()}"]
        else:
            label += before
            pairs.append((labels.plain(key), written))
    opening, count = labels.plain(lines.without_count(" ".join(label))), lines.count_in(line)
    if not pairs or (any(label) and not opening) or _NO_EVALUATION.search(f"{opening} {pairs[0][0]}"):
        return []
    models = [(key, written) for key, written in pairs if not labels.is_derived(key)]
    if opening and not labels.is_surely_a_model(opening) and labels.are_models([key for key, _ in models]):
        return [Entry(key, opening, written, start, count) for key, written in models]
    if not opening:
        opening, measure = _model_and_measure(pairs[0][0])
        pairs[0] = (measure, pairs[0][1])
    if not labels.may_be_a_model(opening) or title_of(opening) is None:
        return []
    return [Entry(opening, key, written, start, count) for key, written in pairs if key]


def _model_and_measure(key: str) -> tuple[str, str]:
    """Of `Base model helpfulness`, or `Helpfulness of the base model`."""
    words = key.split() if " " in key else key.split("_")
    places = [place for place, word in enumerate(words) if labels.may_be_a_model(word)]
    if not places:
        return "", ""
    first, last = places[0], places[-1] + 1
    rest = [word for word in words[:first] + words[last:] if word.lower() not in ("of", "for", "the")]
    return labels.plain(" ".join(words[first:last])), labels.plain(" ".join(rest)) if rest else "score"


def _block(line: str, start: int, output: Output) -> Iterator[Entry]:
    """Lines of `metric: value` under a model's title."""
    title = title_of(labels.plain(lines.without_count(line)))
    if title is None or not title.label or _NO_EVALUATION.search(line) or " vs" in line or _PAIR.search(line):
        return
    has_begun = False
    for at, below in islice(output.lines_from(start), 1, _LINES_IN_BLOCK):
        message = lines.message_of(below)
        if not message and not has_begun:
            continue
        field = _FIELD.fullmatch(message)
        if (field is None and lines.count_in(message) is None) or labels.may_be_a_model(spelled(message)):
            return
        has_begun = True
        if field and (key := labels.plain(field["key"])):
            measure = f"{title.benchmark} {key}".strip()
            yield Entry(title.label, measure, field["value"], at, lines.count_in(line))
