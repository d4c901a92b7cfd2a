"""Letters of a script that has no business in a completion."""

import re
from collections import Counter
from collections.abc import Sequence

from runcard.model.completion import Completion

# Latin and Greek are at home in any language, through code and mathematics.
_SCRIPTS = {
    "Han": r"\u3400-\u9fff",
    "kana": r"\u3041-\u30fa",
    "Hangul": r"\uac00-\ud7af",
    "Cyrillic": r"\u0400-\u04ff",
    "Hebrew": r"\u05d0-\u05ea",
    "Arabic": r"\u0620-\u06d3",
    "Indic": r"\u0900-\u0dff",
    "Thai": r"\u0e01-\u0e5b",
    "undecodable": r"\ufffd",
}
_PATTERNS = {name: re.compile(f"[{letters}]") for name, letters in _SCRIPTS.items()}
_ANY = re.compile(f"[{''.join(_SCRIPTS.values())}]")
# A script in this share of the first completions is one of the run's own.
_USUAL = 0.3
# A text that has this share of its characters in one script is written in it.
_WRITTEN_IN = 0.4


def usual_scripts(early: Sequence[Completion]) -> frozenset[str]:
    counts = Counter(name for completion in early for name in _scripts_in(completion.text))
    return frozenset(name for name, count in counts.items() if count >= _USUAL * len(early))


def has_stray_script(completion: Completion, usual: frozenset[str]) -> bool:
    return any(_is_stray(name, completion) for name in _scripts_in(completion.text) - usual)


def _scripts_in(text: str) -> set[str]:
    if text.isascii() or not _ANY.search(text):
        return set()
    return {name for name, pattern in _PATTERNS.items() if pattern.search(text)}


def _is_stray(name: str, completion: Completion) -> bool:
    if _PATTERNS[name].search(completion.prompt):
        return False
    share = len(_ANY.findall(completion.text)) / len(completion.text)
    return name == "undecodable" or share < _WRITTEN_IN
