"""Names of what a project measures against: its untrained model, and outsiders that it never trained."""

import re

from runcard.names.models import is_hosted, is_of_a_release, starts_as_published
from runcard.names.name import parse
from runcard.names.training import says_trained
from runcard.names.words import table, words_in

_BASE, _BASELINE, _UNTUNED, _ASKED = table("base"), table("baseline"), table("untuned"), table("asked")
_UNCHANGED, _OUTSIDERS, _GUESSERS = table("unchanged"), table("outsider"), table("guesser")
# As in `run0_base`. The label of `run_0` has lost its `run`.
_ORDINAL = re.compile(r"(?:run|exp|stage|phase|[a-z])?\d{1,2}")
_LONGEST_PHRASE = 3


def is_numbered_base(name: str) -> bool:
    """As `run0_base` or `00_pretrained`."""
    words = words_in(parse(name).label)
    return len(words) == 2 and bool(_ORDINAL.fullmatch(words[0])) and words[1] in _BASE


def is_prompted(name: str) -> bool:
    """As `zero_shot_cot` or `qwen25_3b_prompt_only`: at most a published model, and that it was not tuned."""
    said = "".join(word for word in _own_words(name) if word not in _ASKED)
    has_family = any(map(starts_as_published, words_in(name)))
    return (said in _UNTUNED or (has_family and said in _UNCHANGED)) and not is_hosted(name)


def is_outsider(name: str) -> bool:
    """A hosted model, a teacher, an oracle, a rule or a way to prompt, whose score no training gave."""
    if says_trained(name):
        return False
    words = _own_words(name)
    if is_hosted(name) and not any(word.startswith("distil") for word in words_in(name)):
        return True
    # `random` alone guesses, but `random_order` is a way to train.
    if "".join(words) in _GUESSERS:
        return True
    is_baseline = not _BASELINE.isdisjoint(words_in(name))
    phrases = {"".join(words[:length]) for length in range(1, _LONGEST_PHRASE + 1)}
    return not _OUTSIDERS.isdisjoint(phrases) or (is_baseline and not _GUESSERS.isdisjoint(phrases))


def _own_words(name: str) -> list[str]:
    """Without `baseline`, a number that only orders it, and any published model."""
    words = [word for word in words_in(parse(name).label) if word not in _BASELINE]
    if words and _ORDINAL.fullmatch(words[0]) and words[1:2] != ["shot"]:
        words = words[1:]
    has_family = any(map(starts_as_published, words))
    return [word for word in words if not (has_family and is_of_a_release(word))]
