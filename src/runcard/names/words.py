"""The one splitter of words, and the tables of `words.toml`."""

import re
import tomllib
from pathlib import Path

# A number stays whole, also within a word: `lr2.5e-4`, `qwen2.5`, `1.5b`.
WORD = re.compile(r"[^\W_]+(?:\.\d[^\W_]*)*(?:(?<=\de)-\d+)?", re.I)
_PIECE = re.compile(r"\d+(?:\.\d+)?(?:e-\d+)?|[^\W\d_]+")
_TRAILING_PLUS = re.compile(r"(?<=\w)\+(?![\w+])")
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z][A-Za-z])|(?<=[A-Z])(?=[A-Z][a-z])")

# By table, each entry's spellings with its example.
TABLES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def table(*names: str) -> frozenset[str]:
    """Every spelling in these tables."""
    return frozenset(word for name in names for spellings in TABLES[name] for word in spellings.split())


CONTENT = table("content")
COMPLETIONS = table("completions")
EVALUATION = table("evaluation")
# Words that anybody's runs have in their names and paths, and that tell no run from another.
FILLER = table("content", "written", "evaluation", "weights", "final", "picked")
# Further words for what a folder holds, which may matter in the name of a model.
OF_FOLDERS = table("folders", "dumps", "completions")


def words_in(text: str) -> list[str]:
    """In lower case, so that `DeepSeek` is `deepseek`. `HumanEval+` is `humaneval` and `plus`."""
    return WORD.findall(_TRAILING_PLUS.sub(" plus", text.lower()))


def pieces_in(text: str) -> list[str]:
    """Its words with their numbers split off: `lr3e-5_seed1` is `lr`, `3e-5`, `seed` and `1`."""
    return _PIECE.findall(text.lower())


def written_words(key: str) -> list[str]:
    """Of a key in code, where a capital begins a word too: `gradNorm` is `grad` and `Norm`."""
    return WORD.findall(_INNER_CAPITAL.sub(" ", _TRAILING_PLUS.sub(" plus", key)))


def key_words(key: str) -> list[str]:
    """`written_words` in lower case."""
    return [word.lower() for word in written_words(key)]
