"""Whether a whole text holds a wording. The shares on a page and the viewer's filters both come from here."""

import re
from functools import lru_cache

from runcard.analyse.text.grams import TAG, TOKEN, Wording, word_of

_LONGEST_LAYOUT = 8
_WHOLE_NUMBER = r"(?<!\d)(?<!\d[.,])\d++(?:[.,]\d++)*+"
# No tag is longer, so this much on either side of a match shows whether it is a part of one.
_REACH = 40


def holds(text: str, wording: Wording) -> bool:
    if wording.is_layout:
        return layout_of(text) == wording.text
    if not wording.words:
        return text.count(wording.text) >= wording.times
    text = text.lower()
    words, pattern = _search_for(wording.words, wording.at_start, wording.at_end)
    found = pattern.search(text)
    while found:
        start, end = found.span()
        around = TOKEN.finditer(text, max(start - _REACH, 0), end + _REACH)
        if [word_of(token[0]) for token in around if start <= token.start() < end] == words:
            return True
        found = pattern.search(text, start + 1)
    return False


@lru_cache(maxsize=256)
def _search_for(spelled: tuple[str, ...], at_start: bool, at_end: bool) -> tuple[list[str], re.Pattern[str]]:
    """The pattern is quick, but finds parts of longer words too."""
    # In lower case, a letter such as "İ" is two characters, which split a word.
    words = TOKEN.findall(" ".join(spelled))
    pattern = r"\s*+".join(_WHOLE_NUMBER if word.isdecimal() else re.escape(word) for word in words)
    if at_start:
        pattern = rf"\A\s*+{pattern}"
    if at_end:
        pattern = rf"{pattern}\s*+\Z"
    return words, re.compile(pattern)


def layout_of(text: str) -> str:
    """Its tags in order, with an ellipsis for any text around them. Empty with no tags, or too many."""
    between = TAG.split(text, maxsplit=_LONGEST_LAYOUT + 1)
    if not 1 < len(between) <= _LONGEST_LAYOUT + 1:
        return ""
    parts = []
    for before, tag in zip(between, [*TAG.findall(text), ""]):
        parts += ["…" if before.strip() else "", tag]
    return " ".join(filter(None, parts))
