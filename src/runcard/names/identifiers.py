"""Names that sort well, never collide, and are legal in any file system and URL."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from runcard.common.masking import ANY_MASK, masked


def natural_order(name: str) -> tuple[list[tuple[str, float]], str]:
    """Sorts seed2 before seed10, and lr5e-6 before lr1e-5."""
    parts = re.findall(r"(\D*)(\d+(?:\.\d+)?(?:e-\d+)?|$)", name.lower())
    return [(text, float(digits or -1)) for text, digits in parts], name


def slugs(names: Sequence[str]) -> list[str]:
    """A secret in a name is in neither the slug nor its hash, by which a guess could be tested."""
    shown = [masked(name) for name in names]
    if shown != list(names):
        names = distinct(shown)
    plain = [re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:80] for name in names]
    uses = Counter(plain)
    return [
        slug if slug and uses[slug] == 1 else f"{slug}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for slug, name in zip(plain, names)
    ]


def distinct(names: Sequence[str]) -> list[str]:
    """Numbers the repeats: a, a (2), a (3)."""
    taken, used, result = set(names), set[str](), []
    for name in names:
        candidate, copy = name, 1
        while candidate in used or (copy > 1 and candidate in taken):
            copy += 1
            candidate = f"{name} ({copy})"
        used.add(candidate)
        result.append(candidate)
    return result


def matches(name: str, pattern: str) -> bool:
    """The name itself, even if it holds brackets, or a shell-style pattern."""
    if ANY_MASK.search(pattern):  # Its brackets are no set of letters.
        return fnmatchcase(masked(name), pattern.replace("[", "[[]"))
    return name == pattern or fnmatchcase(name, pattern)


def matches_any(name: str, patterns: Iterable[str]) -> bool:
    return any(matches(name, pattern) for pattern in patterns)
