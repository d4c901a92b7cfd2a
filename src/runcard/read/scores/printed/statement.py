"""One printed figure, and what is said of it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from runcard.names.benchmarks import SPLITS, benchmark_in_path, benchmark_named, well_known, words_of
from runcard.names.metrics.headings import heading_of
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own.values import Figure, name_of

# They stand in many a heading, and tell no model from another.
_FILLER = re.compile(
    r"(?<![\w-])(r[eé]sult(?:s|ados?|ats?)?|eval|evaluation|evaluate|evaluating|testing|summary|metrics|scores?"
    r"|(?:basic )?statistics|stats|report|performance|done"
    r"|overall|total|complete|completed|finished|on|for|of|the|only|set|accuracy)(?![\w-])",
    re.I,
)
_NAME = re.compile(r"[\w ()+./@#&=-]{1,80}")
_MOST_WORDS = 6
# Whoever writes these is writing a sentence.
_PROSE = re.compile(
    r"\b(is|are|was|were|we|i|you|he|she|it|they|so|if|has|have|had|got|then|therefore)\b", re.I
)


@dataclass(frozen=True)
class Statement:
    metric: str
    figure: Figure
    label: str = ""
    benchmark: str = ""
    split: str = ""
    count: int | None = None
    # How many questions the evaluation was said to have, when it began.
    announced_count: int | None = None
    # The weights that were evaluated, and what they were trained from.
    model: str = ""
    parent: str = ""
    # How far rounding may have moved the value, on the figure's scale.
    rounding: float = 0.0
    protocol: dict[str, str] = field(default_factory=dict)
    part_of: str = ""
    # No list knows it, so it counts only if it is said to be a model's.
    is_own_metric: bool = False
    # Where its line begins in the text.
    start: int = 0

    @property
    def share(self) -> float:
        """From 0 to 1, if it is a share at all."""
        return self.figure.value / self._whole

    @property
    def share_rounding(self) -> float:
        return self.rounding / self._whole + 1e-9

    @property
    def _whole(self) -> int:
        return 100 if self.figure.is_percent or self.figure.value > 1 else 1


@dataclass(frozen=True)
class Entry:
    """One figure of a comparison, with all as it is written."""

    model: str
    measure: str
    written: str
    start: int
    count: int | None = None
    task: str = ""


@dataclass(frozen=True)
class Title:
    """What a label or a heading says."""

    label: str = ""
    benchmark: str = ""
    split: str = ""

    def given_to(self, statement: Statement) -> Statement:
        """What the statement says itself comes first."""
        return replace(
            statement,
            label=statement.label or self.label,
            benchmark=statement.benchmark or self.benchmark,
            split=statement.split or self.split,
        )


def title_of(text: str) -> Title | None:
    """None if it is no name, so that a sentence or a model's answer is never quoted."""
    words = _FILLER.sub(" ", text).replace(",", " ").strip(" .:-").split()
    if not words:
        return Title()
    if len(words) > _MOST_WORDS or _PROSE.search(text) or not _NAME.fullmatch(" ".join(words)):
        return None
    split = next((SPLITS[word.lower()] for word in words if word.lower() in SPLITS), "")
    words = [word for word in words if word.lower() not in SPLITS]
    if benchmark := benchmark_titled(" ".join(words)):
        return Title("", benchmark, split)
    named = [word for word in words if well_known(words_of(word))]
    benchmark = benchmark_in_path(PurePath("_".join(named).replace(".", "_"))) if named else ""
    label = " ".join(word for word in words if not (benchmark and word in named)).strip(" -")
    if label.lower() in ("final", "model", "final model") or not any(map(str.isalpha, label)):
        label = ""
    return Title(name_of(label), benchmark, split)


def benchmark_titled(text: str) -> str:
    """A well-known one or its subtask, as in `MMLU_formal_logic`, if the text names nothing else."""
    named = benchmark_named(text)
    if named.is_well_known and "/" not in text.strip("/").partition("/")[2]:
        return named.name
    heading = heading_of(spelled(f"{text} accuracy"))
    if heading is None or not heading.benchmark or heading.label:
        return ""
    # `Qwen2.5-Math` is a model, and so is `gsm8k-v2`.
    leads = any(well_known(words_of(text)[:length]) for length in (1, 2, 3))
    if not leads or any(map(str.isdigit, heading.unknown)):
        return ""
    return "/".join(filter(None, (heading.benchmark, heading.unknown)))


def rounding_of(number: str) -> float:
    decimals = re.search(r"\.(\d+)", number)
    return 0.5 / 10.0 ** min(len(decimals[1]) if decimals else 0, 15)
