"""Two completions with what changed between them marked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

# Text, and whether it is marked.
Pieces = list[tuple[str, bool]]
_WORD = re.compile(r"</?[\w|]+>|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\s+|.", re.S)
# Characters kept of a long text.
_END, _MIDDLE = 250, 200
# Texts that share less than this differ all over, and marking that would mark nothing.
_ALIKE = 0.4


def shortened(text: str, snippets: Sequence[str] = ()) -> str:
    """Its two ends, and the first place between them that holds the first snippet which it has at all."""
    if len(text) <= 2 * _END + _MIDDLE:
        return text
    kept = [(0, _END), (len(text) - _END, len(text))]
    found = next(filter(None, (re.search(_whole_words(part), text, re.I) for part in snippets if part)), None)
    if found and found.end() > _END and found.start() < len(text) - _END:
        kept.insert(1, (found.start() - _MIDDLE // 2, found.end() + _MIDDLE // 2))
    pieces, position = [], 0
    for first, last in kept:
        if first > position:
            pieces.append(f"\n[… {first - position:,} characters left out …]\n")
        pieces.append(text[max(first, position) : last])
        position = max(last, position)
    return "".join(pieces)


def by_difference(before: str, after: str) -> tuple[Pieces, Pieces] | None:
    old, new = _WORD.findall(before), _WORD.findall(after)
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    same = sum(
        len(word.strip())
        for block in matcher.get_matching_blocks()
        for word in old[block.a : block.a + block.size]
    )
    if 2 * same < _ALIKE * len("".join((before + after).split())):
        return None
    changes = matcher.get_opcodes()
    return (
        [
            ("".join(old[first:last]), change != "equal")
            for change, first, last, _, _ in changes
            if last > first
        ],
        [
            ("".join(new[first:last]), change != "equal")
            for change, _, _, first, last in changes
            if last > first
        ],
    )


def by_snippets(text: str, snippets: Sequence[str]) -> Pieces:
    patterns = [_whole_words(snippet) for snippet in sorted(snippets, key=len, reverse=True) if snippet]
    if not patterns:
        return [(text, False)]
    parts = re.split(f"({'|'.join(patterns)})", text, flags=re.I)
    return [(part, bool(at % 2)) for at, part in enumerate(parts) if part]


def _whole_words(snippet: str) -> str:
    before, after = (edge.isascii() and edge.isalpha() for edge in (snippet[0], snippet[-1]))
    return ("(?<![a-z])" if before else "") + re.escape(snippet) + ("(?![a-z])" if after else "")
