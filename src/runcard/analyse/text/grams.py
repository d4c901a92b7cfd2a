"""Which completions hold which runs of words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from runcard.analyse.text.batch import Indices
from runcard.common.masking import masked
from runcard.model.run import Flags

TAG = re.compile(r"</?[^\W\d][\w-]{0,30}>|<\|\w{1,30}\|>")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Chinese and Japanese have no spaces, so each character is a word.
TOKEN = re.compile(rf"{TAG.pattern}|[\u3040-\u9fff]|\\?[^\W\d\u3040-\u9fff]+|{_NUMBER.pattern}|\S")
_START, _END, _GAP = 0, 1, 2
_LONGEST_COUNTED, _LONGEST = 4, 12
# A phrase is extended while this share of its completions still hold it.
_STILL_HOLD = 0.85


@dataclass(frozen=True)
class Wording:
    """A phrase as one completion spells it, with every number as N."""

    text: str
    # A literal part of it, by which to search.
    snippet: str
    at_start: bool = False
    at_end: bool = False
    # It is there at least so many times.
    times: int = 1
    is_layout: bool = False
    # What is matched, as `word_of` gives it. Empty for a tag or a layout, whose text is matched.
    words: tuple[str, ...] = ()


def word_of(token: str) -> str:
    """All figures are one word, and letter case does not count."""
    return "0" if token[0].isdecimal() else token.lower()


def excerpts(text: str, limit: int) -> list[str]:
    """All of it, or its two ends."""
    return [text] if len(text) <= limit else [text[: limit // 2], text[-limit // 2 :]]


class _Numbers(dict[str, int]):
    """A number for each token, which is that of its word."""

    def __init__(self) -> None:
        self.of_words: dict[str, int] = {}

    def __missing__(self, token: str) -> int:
        self[token] = self.of_words.setdefault(word_of(token), _GAP + 1 + len(self.of_words))
        return self[token]


class Grams:
    """`matrix` has a row per completion, and a column for each run of words that `fewest` of them hold."""

    def __init__(self, texts: Sequence[str], limit: int, fewest: int) -> None:
        self._texts, self._limit = texts, limit
        numbers = _Numbers()
        tokens: list[int] = []
        lengths = []
        for text in texts:
            own = [_START]
            for part in excerpts(text, limit):
                own += [numbers[word] for word in TOKEN.findall(part)]
                own.append(_GAP)
            own[-1] = _END
            tokens += own
            lengths.append(len(own))
        self.words = ["", "", "", *numbers.of_words]
        self.tokens = np.array(tokens, dtype=np.int64)
        self.owners = np.repeat(np.arange(len(texts)), lengths)
        self._offsets = np.cumsum([0, *lengths])
        self._count(fewest)

    def _count(self, fewest: int) -> None:
        """A run of words can be common only if its beginning is, so few longer ones need a look."""
        from scipy import sparse  # Slow to import, and pages use this module for `Wording` alone.

        starts = np.flatnonzero(self.tokens != _GAP)
        codes = np.zeros(len(starts), dtype=np.int64)
        blocks, self._places = [], []
        for length in range(1, _LONGEST_COUNTED + 1):
            _, first, codes = np.unique(
                codes * len(self.words) + self.tokens[starts + length - 1],
                return_index=True,
                return_inverse=True,
            )
            held = sparse.csc_array(
                (np.ones(len(codes), dtype=bool), (self.owners[starts], codes)),
                shape=(len(self._texts), len(first)),
            )
            is_common = np.diff(held.indptr) >= fewest
            blocks.append(held[:, np.flatnonzero(is_common)])
            self._places += [(int(start), length) for start in starts[first[is_common]]]
            goes_on = is_common[codes] & (self.tokens[starts + length - 1] != _END)
            starts, codes = starts[goes_on], codes[goes_on]
            goes_on = self.tokens[starts + length] != _GAP
            starts, codes = starts[goes_on], codes[goes_on]
        self.matrix = sparse.hstack(blocks, format="csc").astype(float)

    def phrase(self, column: int) -> list[int]:
        start, length = self._places[column]
        phrase: list[int] = self.tokens[start : start + length].tolist()
        return phrase

    def spelled(self, phrase: Sequence[int]) -> list[str]:
        return [self.words[token] for token in phrase if token > _GAP]

    def starts_of(self, phrase: Sequence[int]) -> Indices:
        starts = np.flatnonzero(self.tokens[: len(self.tokens) - len(phrase) + 1] == phrase[0])
        for offset, token in enumerate(phrase[1:], 1):
            starts = starts[self.tokens[starts + offset] == token]
        return starts

    def holders(self, phrase: Sequence[int]) -> Flags:
        return np.bincount(self.owners[self.starts_of(phrase)], minlength=len(self._texts)) > 0

    def extended(self, phrase: list[int], among: Flags) -> list[int]:
        """With the words on either side that nearly always come with it in those completions."""
        starts = self.starts_of(phrase)
        starts = starts[among[self.owners[starts]]]
        least = _STILL_HOLD * len(np.unique(self.owners[starts]))
        for forwards in (True, False):
            while len(starts) and len(phrase) < _LONGEST and phrase[-1 if forwards else 0] > _GAP:
                beside = self.tokens[starts + len(phrase) if forwards else starts - 1]
                token = int(np.bincount(beside).argmax())
                fitting = starts[beside == token]
                if token == _GAP or len(np.unique(self.owners[fitting])) < least:
                    break
                phrase, starts = ([*phrase, token], fitting) if forwards else ([token, *phrase], fitting - 1)
        return phrase

    def wording(self, phrase: Sequence[int], owner: int) -> Wording:
        """As that completion has it."""
        starts = self.starts_of(phrase)
        start = int(starts[self.owners[starts] == owner][0] - self._offsets[owner])
        matches: list[re.Match[str] | None] = [None]
        whole = self._texts[owner]
        parts = excerpts(whole, self._limit)
        for part in parts:
            matches += [*TOKEN.finditer(part), None]
        spans = list(filter(None, matches[start : start + len(phrase)]))
        offset = 0 if spans[0].string is parts[0] else len(whole) - len(parts[-1])
        # A phrase may be a mere part of a credential, which only the whole text shows.
        literal = masked(whole, offset + spans[0].start(), offset + spans[-1].end())
        snippet = max(
            re.split(rf"{_NUMBER.pattern}|\n", literal), key=lambda piece: len(piece.strip())
        ).strip()
        text = " ".join(_NUMBER.sub("N", literal).split())
        words = tuple(self.spelled(phrase))
        return Wording(text, snippet, at_start=phrase[0] == _START, at_end=phrase[-1] == _END, words=words)
