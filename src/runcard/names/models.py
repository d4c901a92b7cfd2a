"""Whether a name is that of a published model."""

import re

from runcard.names.paths import last_name
from runcard.names.training import says_trained
from runcard.names.words import table, words_in

_FAMILIES, _RELEASES, _HOSTED = table("family"), table("release"), table("hosted")
# Of families that have open models too. DeepSeek's largest are open, but few train them.
_HOSTED_RELEASE = re.compile(
    r"(?<![a-z])gpt[-_ ]?(3\.5|[45])o?(?![a-z\d])"
    r"|deepseek[-_ ]?(v[3-9]|chat|reasoner)|qwen[\d.]*[-_ ](max|plus|turbo)$",
    re.I,
)
# Such as `7b`, `8x7b`, `v0.3`, `r1` or `a3b`.
_SIZE_OR_VERSION = re.compile(r"[vra]?\d[\d.x]*[bmk]?")
# As in `qwen2.5` or `llama8b`.
_VERSION_AT_END = re.compile(r"[\d.]+b?$")
_MOST_FURTHER_WORDS = 2


def is_published(model: str) -> bool:
    """Whether it is called just as a well-known family calls its releases."""
    first, *rest = words_in(last_name(model)) or [""]
    return _is_family(first) and all(map(is_of_a_release, rest))


def starts_as_published(model: str) -> bool:
    """As `Qwen3-4B_cot` does, with a word or two on how it was prompted. A longer name tells of a recipe."""
    first, *rest = words_in(last_name(model)) or [""]
    further = [word for word in rest if not is_of_a_release(word)]
    return _is_family(first) and len(further) <= _MOST_FURTHER_WORDS and not says_trained(last_name(model))


def is_hosted(model: str) -> bool:
    """Whether it names a model whose weights are not given out, so that it is a rival and no base."""
    return not _HOSTED.isdisjoint(words_in(model)) or bool(_HOSTED_RELEASE.search(model))


def _is_family(word: str) -> bool:
    return word in _FAMILIES or _VERSION_AT_END.sub("", word) in _FAMILIES


def is_of_a_release(word: str) -> bool:
    return _is_family(word) or word in _RELEASES or bool(_SIZE_OR_VERSION.fullmatch(word))
