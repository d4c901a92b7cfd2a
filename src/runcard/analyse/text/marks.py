"""What can be seen in a single completion."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping

from runcard.model.completion import Completion, Speaker
from runcard.names.metrics.functions import measures_correctness

# Sound text hardly ever compresses by the first factor. From the second on, its words are looked at.
_LOOP_COMPRESSION, _SUSPECT_COMPRESSION = 6, 3
_LONGEST_COMPRESSED = 20_000
# A loop repeats most of its runs of this many words.
_RUN_OF_WORDS = 8
# Too short to compress, it is a loop if one word fills this share of it.
_SHORT, _ONE_WORD = 200, 0.8
_WORD, _FEWEST_REPEATS = re.compile(r"\w+"), 3
_XML_TAG = re.compile(r"<(/?)([^\W\d]\w*)>")
_SOUP_KINDS, _SOUP_TAGS = 2, 5
_SPECIAL_TOKEN = re.compile(r"<\|\w+\|>|</s>|<(pad|eos|end_of_turn)>")


def is_loop(text: str) -> bool:
    text = text[-_LONGEST_COMPRESSED:]
    if len(text) < _SHORT and (_is_one_word(text.split()) or _is_stuck(text)):
        return True
    data = text.encode(errors="replace")
    compression = len(data) / len(zlib.compress(data))
    if not _SUSPECT_COMPRESSION < compression <= _LOOP_COMPRESSION:
        return compression > _LOOP_COMPRESSION
    words = text.split()
    runs = [tuple(words[at : at + _RUN_OF_WORDS]) for at in range(len(words) - _RUN_OF_WORDS + 1)]
    return len(set(runs)) < len(runs) / 2


def has_loop(completion: Completion) -> bool:
    """An agent's calls are much alike by nature. So one turn must loop, or most must be the same."""
    if not is_loop(completion.text):
        return False
    said = [turn.text for turn in completion.turns if turn.speaker is Speaker.MODEL]
    return len(said) < 2 or len(set(said)) <= len(said) / 2 or any(map(is_loop, said))


def _is_one_word(words: list[str]) -> bool:
    if len(words) < _RUN_OF_WORDS:
        return False
    ((word, count),) = Counter(words).most_common(1)
    return count >= _ONE_WORD * len(words) and not word.strip(",.[]").isdigit()


def _is_stuck(text: str) -> bool:
    """A tight limit on tokens leaves a loop little room: it ends in one word again and again."""
    words = _WORD.findall(text.lower())
    times = max(_FEWEST_REPEATS, len(words) // 2 + 1)
    return (
        len(words) >= times and len(set(words[-times:])) == 1 and len(words[-1]) > 1 and words[-1].isalpha()
    )


def is_empty(text: str) -> bool:
    """Nothing but white space and a tokenizer's own marks."""
    return not text.strip() or (len(text) < _SHORT and not _SPECIAL_TOKEN.sub("", text).strip())


def is_tag_soup(text: str, prompt: str) -> bool:
    """Tags of several kinds that nobody asked for, many of them never closed or never opened."""
    balance: Counter[str] = Counter()
    for slash, name in _XML_TAG.findall(text):
        balance[name] += -1 if slash else 1
    unasked = [name for name, excess in balance.items() if excess and f"{name}>" not in prompt]
    # Types and placeholders in code look like open tags, but then none is ever closed.
    is_markup = "</" in text
    return is_markup and len(unasked) >= _SOUP_KINDS and sum(map(abs, balance.values())) >= _SOUP_TAGS


def paid(completion: Completion, weights: Mapping[str, float | None]) -> float | None:
    """Its whole reward. A function whose weight is not known counts once."""
    if completion.total is not None or not completion.rewards:
        return completion.total
    parts = ((value, weights.get(name)) for name, value in completion.rewards.items() if value is not None)
    return math.fsum(value * (1 if weight is None else weight) for value, weight in parts)


def correctness_function(names: Iterable[str]) -> str | None:
    """The reward function that says, by its name, whether an answer is right."""
    return next(filter(measures_correctness, names), None)
