"""The one parser of names: of a run, a file, a folder or a model."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from runcard.names.words import FILLER, WORD, table, words_in

_END_OF_NUMBER = r"(?![a-z\d]|\.\d)"
_STEP = re.compile(
    r"(?<![a-z])(?:global[-_]?)?(?:steps?|iters?|iteration|checkpoint|ckpt|chkpt)[-_= ]?(\d{1,15})"
    + _END_OF_NUMBER,
    re.I,
)
_SPELLED_SEED = re.compile(r"seed(?:[-_ ]| ?= {0,4})?(\d{1,18})(?!\.?\d)", re.I)
_SEED = re.compile(rf"{_SPELLED_SEED.pattern}|(?<![a-z\d])s(\d{{1,18}}){_END_OF_NUMBER}", re.I)
# As in `method/3`. It may as well be the value of a setting.
_NUMBERED_FOLDER = re.compile(r"(?:^|/)\d{1,4}$")
_DATE = re.compile(
    r"(?<!\d)20\d\d([-_.]?)[01]\d\1[0-3]\d"
    r"(?:[-_T ]\d\d(?:[-_:.]?\d\d){1,2}(?:[.+-][\d-]+)?(?:Z(?![a-zA-Z]))?)?(?!\d)"
)
_PROCESS = re.compile(r"(?<![a-z])(?:rank|proc|process|worker|gpu|shard)[-_]?(\d{1,9})(?!\d)", re.I)
# The end of a file of weights, with any step that is padded with zeros.
_WEIGHTS_FILE = re.compile(r"(?:[-_]0\d{2,})?\.(?:pth?|ckpt|safetensors|bin)$", re.I)
# How finely a file gives its scores.
_PER_ITEM = re.compile(r"(?<![a-z])per[-_ ](?:item|task|example|sample|question|problem)s?$", re.I)
_SIZE = re.compile(r"\d+(\.\d+)?b")
_SEPARATORS = "-_ ./"
_BASE, _BASELINE, _PICKED, _FINAL = table("base"), table("baseline"), table("picked"), table("final")


class Role(Enum):
    """What a name claims to be, by its first word. `Qwen-Base-GRPO` claims nothing."""

    BASE = auto()
    BASELINE = auto()


@dataclass(frozen=True)
class Name:
    text: str
    words: tuple[str, ...]
    # What tells it from other runs, as it is written: `dapo` of `dapo_checkpoint-40_metrics`.
    label: str
    # Of several steps, the last.
    step: int | None
    seed: int | None
    date: str
    # Such as `1.5b`.
    sizes: frozenset[str]
    role: Role | None
    # It is called "best" or the like, so it was chosen by some score.
    is_picked: bool
    is_final: bool

    @property
    def key(self) -> frozenset[str]:
        """The same for all spellings of its label, whatever their case, separators and order of words."""
        return key_of(self.label)

    @property
    def is_only_a_step(self) -> bool:
        return bool(_STEP.fullmatch(self.text))

    @property
    def is_only_a_seed(self) -> bool:
        """`seed1`, `s1` or `1`."""
        return self.text.isdigit() or bool(_SEED.fullmatch(self.text))

    @property
    def is_only_a_date(self) -> bool:
        return bool(self.date) and not any(map(str.isalpha, self.text.replace(self.date, "")))


@lru_cache(maxsize=16_384)
def parse(text: str) -> Name:
    """All that a name says. In a path, give each part on its own."""
    words = tuple(words_in(text))
    steps, seed, date = _STEP.findall(text), _SEED.search(text), _DATE.search(text)
    return Name(
        text=text,
        words=words,
        label=label_of(text),
        step=int(steps[-1]) if steps else None,
        seed=int(seed[1] or seed[2]) if seed else None,
        date=date[0] if date else "",
        sizes=frozenset(filter(_SIZE.fullmatch, words)),
        role=_role(words[0]) if words else None,
        # "Best of 8" is a way to sample.
        is_picked=not _PICKED.isdisjoint(words) and "of" not in words,
        is_final=not _FINAL.isdisjoint(words),
    )


def label_of(text: str, further_filler: Collection[str] = ()) -> str:
    """The name without its step, its date and the words that tell no run from another."""

    def kept(word: re.Match[str]) -> str:
        lowered = word[0].lower()
        return "" if lowered in FILLER or lowered in further_filler else word[0]

    label = WORD.sub(kept, without_step(_DATE.sub("", _WEIGHTS_FILE.sub("", _PER_ITEM.sub("", text)))))
    label = re.sub(r"\(\W*\)|[-_ ]+(?=\))", "", label)
    return re.sub(r"([-_ ])[-_ ]+", r"\1", label).strip("-_ .:").lstrip("+")


@lru_cache(maxsize=16_384)
def key_of(text: str) -> frozenset[str]:
    """Its words, with each number joined to the word before it: `lr_3e-5` is `lr3e-5`."""
    words: list[str] = []
    for word in words_in(text):
        if words and words[-1].isalpha() and word[0].isdigit() and not _SIZE.fullmatch(word):
            words[-1] += word
        else:
            words.append(word)
    return frozenset(words)


def without_step(text: str) -> str:
    return _STEP.sub("", text)


def without_seed(text: str) -> str:
    """The rest stays as it is written. Of `ours_seed1_v2`, that is `ours_v2`."""
    while seed := _SEED.search(text):
        text = text[: seed.start()].rstrip(_SEPARATORS) + text[seed.end() :]
    return text


def without_spelled_seed(text: str) -> str:
    """For text that is no name, in which `s3` is no seed."""
    return _SPELLED_SEED.sub("", text)


def seed_of(name: str) -> int | None:
    """Of a run, which may also lie in a folder that is called by its seed alone."""
    folder = _NUMBERED_FOLDER.search(name)
    seed = parse(name).seed
    return int(folder[0].lstrip("/")) if folder and seed is None else seed


def seed_stem(name: str) -> str | None:
    """What a run's seeds are called together: the name less its seed and any date. None if it has no seed."""
    stem = without_seed(_NUMBERED_FOLDER.sub("", name))
    if stem == name:
        return None
    while date := _DATE.search(stem):
        stem = stem[: date.start()].rstrip("-_ .") + stem[date.end() :]
    return stem.strip(_SEPARATORS)


def process_in(text: str) -> int | None:
    """Of a file that each process writes. In a run's name, `rank8` is a setting, so `parse` leaves it."""
    found = _PROCESS.search(text)
    return int(found[1]) if found else None


def without_process(text: str) -> str:
    return _PROCESS.sub("", text)


def _role(first_word: str) -> Role | None:
    if first_word in _BASE:
        return Role.BASE
    return Role.BASELINE if first_word.rstrip("0123456789") in _BASELINE else None
