"""One name for each benchmark, however a file spells it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from runcard.names.paths import parts_in, users_in
from runcard.names.words import words_in

# Each as it is shown, and after `=` its further spellings. Case and punctuation do not count.
_WELL_KNOWN = """
    gsm8k gsm8k_platinum gsm_plus gsm_hard gsm_symbolic svamp asdiv mawps multiarith aqua_rat mathqa mgsm
    math=hendrycks_math=competition_math math500 minerva_math=minerva olympiadbench omni_math college_math
    aime amc amc23=amc2023 amc24=amc2024 aime24=aime2024 aime25=aime2025 aime26=aime2026 hmmt hmmt25=hmmt2025
    theoremqa countdown mmlu mmlu_pro mmlu_redux mmlu_stem mmmlu cmmlu ceval agieval gpqa gpqa_diamond
    supergpqa bbh=big_bench_hard musr hle arc=ai2_arc arc_challenge=arc_c arc_easy=arc_e arc_agi hellaswag
    winogrande piqa siqa=social_iqa boolq openbookqa=obqa commonsenseqa=csqa strategyqa logiqa sciq lambada
    truthfulqa simpleqa triviaqa natural_questions=nq popqa hotpotqa 2wikimultihopqa=2wiki musique bamboogle
    squad squad_v2=squad2 drop race coqa medqa medmcqa pubmedqa finqa humaneval=openai_humaneval
    humaneval_plus mbpp mbpp_plus livecodebench=lcb bigcodebench apps codecontests cruxeval ds1000 swe_bench
    swe_bench_verified swe_bench_lite spider bird ifeval ifbench alpaca_eval alpaca_eval_2 arena_hard mt_bench
    livebench rewardbench bfcl tau_bench gaia alfworld webshop webarena longbench mmmu mathvista mathvision
    chartqa docvqa textvqa scienceqa xnli xcopa xquad belebele sst2 mnli qnli mrpc wikitext
"""
_SPELLINGS = {
    spelling.replace("_", ""): entry.partition("=")[0]
    for entry in _WELL_KNOWN.split()
    for spelling in entry.split("=")
}
# Within a longer name, as in `Qwen2.5-Math`, these mean something else.
_PLAIN_WORDS = {"math", "arc", "drop", "race", "apps", "bird", "spider", "minerva", "gaia", "squad", "nq"}
_LONGEST_NAME = 4
MULTILINGUAL = {"mgsm", "mmmlu", "xnli", "xcopa", "xquad", "belebele"}
# Their scores are no shares of items.
RATED = {"mt_bench", "wikitext"}
SPLITS = {"test": "test", "train": "train"} | dict.fromkeys(
    ("val", "valid", "validation", "dev"), "validation"
)
_DATA_SUFFIX = re.compile(r"\.(jsonl?|csv|tsv|parquet|txt)$", re.I)


@dataclass(frozen=True)
class Benchmark:
    name: str
    split: str = ""
    is_well_known: bool = False


def words_of(text: str) -> list[str]:
    """A dot ends a word even before a digit, as in `gsm8k.2.jsonl`. The subtask `C++` is not `C`."""
    return words_in(text.replace(".", " ").replace("++", "+"))


def parts_below_home(path: str) -> list[str]:
    """What follows the last user's folder, whose name would otherwise become that of a benchmark."""
    parts = parts_in(path)
    for at in reversed(range(2, len(parts))):
        if users_in(f"/{parts[at - 2]}/{parts[at - 1]}"):
            return parts[at:]
    return parts


def well_known(words: list[str]) -> str:
    """Empty unless all the words together name one."""
    return _SPELLINGS.get("".join(words), "")


@lru_cache(maxsize=1024)
def benchmark_named(text: str) -> Benchmark:
    """From a name, a Hub id or the path of a data file."""
    parts = [words_of(part) for part in parts_below_home(_DATA_SUFFIX.sub("", text.strip()))]
    split = ""
    for at in reversed(range(len(parts))):
        split = split or split_in(parts[at])
        words = [word for word in parts[at] if word not in SPLITS]
        bare = [word for word in words if word not in ("main", "set", "split", "data", "eval", "all")]
        if name := well_known(words) or well_known(bare):
            return Benchmark(name, split, is_well_known=True)
        if bare and text.startswith("/") and ["data"] in parts[at + 1 :]:
            # This is the project's folder, which differs from machine to machine.
            break
        if bare:
            group = well_known(parts[at - 1]) if at else ""
            return Benchmark("/".join(filter(None, (group, "_".join(words)))), split)
    return Benchmark("", split)


def split_in(words: list[str]) -> str:
    """The last counts: `train_validation` is held out of the training set."""
    return next((SPLITS[word] for word in reversed(words) if word in SPLITS), "")


def benchmark_in_path(path: PurePath) -> str:
    """By the innermost part that names any. Empty if that names two."""
    for part in (path.stem, *reversed(path.parent.parts)):
        words = words_of(part)
        named = set(_named_among(words)) - _PLAIN_WORDS or set(filter(None, [well_known(words)]))
        if named:
            return named.pop() if len(named) == 1 else ""
    return ""


def _named_among(words: list[str]) -> list[str]:
    names, at = [], 0
    while at < len(words):
        length = next((n for n in range(_LONGEST_NAME, 0, -1) if well_known(words[at : at + n])), 0)
        if length:
            names.append(well_known(words[at : at + length]))
        at += length or 1
    return names
