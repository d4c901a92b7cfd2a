"""What paths and names say of a model, once all that is said of any model is taken out."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from runcard.model.score import Score

Words = frozenset[str]

_STEP = re.compile(
    r"(?<![a-z])(?:global[-_]?)?(?:steps?|iter|iteration|checkpoint|ckpt|chkpt)[-_= ]?(\d{1,12})(?![\d.]*\d)",
    re.I,
)
_TIME = re.compile(
    r"(?<!\d)20\d\d([-_]?)[01]\d\1[0-3]\d(?:[-_T ]\d\d(?:[-_:.]?\d\d){1,2}(?:[.+-][\d-]+)?)?(?!\d)"
)
_WORD = re.compile(r"\d+(?:\.\d+)?e-\d+|[^\W_]+(?:\.\d[^\W_]*)*")
_PICKED = {"best", "peak"}
_OF_ANY_MODEL = _PICKED | set(
    """result results eval evals ev evaluation evaluations metric metrics score scores summary report reports
    benchmark benchmarks test val valid validation dev output outputs out log logs run runs train training
    trainer state history model models checkpoint checkpoints ckpt ckpts final last latest merged hf
    huggingface actor adapter weights saves tmp predictions details samples unknown""".split()  # noqa: SIM905
)
_SIZE = re.compile(r"\d+(\.\d+)?b")
_FAMILIES = """qwen|qwq|llama|meta|mistral|mixtral|gemma|phi|gpt|distilgpt|deepseek|smollm|olmo|pythia
    |falcon|bloom|opt|yi|glm|chatglm|internlm|granite|tinyllama|minicpm|t5|flan
    |bert|roberta|distilbert|starcoder|codellama"""
_PUBLISHED_START = re.compile(rf"({_FAMILIES})[\d.]*", re.X)
_PUBLISHED_REST = re.compile(
    rf"""({_FAMILIES})[\d.]* | [vra]?\d[\d.x]*[bmk]? | instruct|chat|base|it|pt|math|coder|vl|distill|thinking
    |mini|small|medium|large|xl|deduped|uncased|cased|neo|oss""",
    re.X,
)
_HOME = re.compile(r".*?/(?:home|users|scratch|u)/[^/]+(?=/)", re.I)


def step_in(text: str) -> int | None:
    steps = _STEP.findall(text)
    return int(steps[-1]) if steps else None


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_picked(text: str) -> bool:
    words = words_in(text)
    return not _PICKED.isdisjoint(words) and "of" not in words


def bare(part: str, without: Collection[str] = ()) -> str:
    """`dapo` of `dapo_checkpoint-40_metrics`. `without` are further words to drop."""
    text = _STEP.sub("", _TIME.sub("", part))
    text = _WORD.sub(
        lambda word: "" if word[0].lower() in _OF_ANY_MODEL or word[0].lower() in without else word[0], text
    )
    text = re.sub(r"\(\W*\)|[-_ ]+(?=\))", "", text)
    return re.sub(r"([-_ ])[-_ ]+", r"\1", text).strip("-_ .+")


def words_of(part: str, without: Collection[str] = ()) -> Words:
    return frozenset(words_in(bare(part, without)))


def parts_of(path: str, without: Collection[str] = ()) -> list[str]:
    """The parts of a path that say something, with no home folder."""
    parts = _HOME.sub("", path.replace("\\", "/"), count=1).split("/")
    return list(filter(None, (bare(part, without) for part in parts)))


def place_of(score: Score) -> str:
    """Its file with no suffix. lm-eval spells a model's path with `__`."""
    return str(PurePosixPath(score.source).with_suffix("")).replace("__", "/")


def benchmark_words(score: Score) -> set[str]:
    return set(words_in(f"{score.benchmark} {score.part_of}")) | {"".join(words_in(score.benchmark))}


def sizes_in(text: str) -> set[str]:
    """Such as `1.5b`."""
    return set(filter(_SIZE.fullmatch, words_in(text)))


def is_published(model: str) -> bool:
    """Whether it is called just as a well-known family calls its releases."""
    first, *rest = words_in(last_name(model)) or [""]
    return bool(_PUBLISHED_START.fullmatch(first)) and all(map(_PUBLISHED_REST.fullmatch, rest))


def starts_as_published(model: str) -> bool:
    """As `Qwen3-4B_cot` does, with a word on how it was prompted."""
    return any(map(_PUBLISHED_START.fullmatch, words_in(last_name(model))[:1]))


def last_name(model: str) -> str:
    """A number, as in `ours/seed1`, is no name without what stands before it."""
    parts = parts_of(model)
    if len(parts) > 1 and re.fullmatch(r"(seed|s)?[-_=]?\d+", parts[-1], re.I):
        return "/".join(parts[-2:])
    return parts[-1] if parts else ""


def shown_source(source: str) -> str:
    """Without the home folder that lm-eval puts into a folder's name."""
    return re.sub(r"(?<![^/])__[^/]*?(?<=__)(?:home|users?|scratch)__[^/]+?(?=__)", "…", source, flags=re.I)
