"""The one table of what a score's name means: in a log, in a file of results and to an evaluation tool."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from string import digits

from runcard.names.benchmarks import words_of
from runcard.names.metrics.table import DOWN, NEITHER, UP


class Unit(Enum):
    # The share of items that are right.
    ITEMS = auto()
    # From 0 to 1 or from 0 to 100, but it counts no items.
    RATIO = auto()
    # Never shown as a percentage.
    OTHER = auto()


ITEMS, RATIO, OTHER = Unit.ITEMS, Unit.RATIO, Unit.OTHER


@dataclass(frozen=True)
class Metric:
    name: str
    direction: int
    unit: Unit
    # Space-separated, as `spelled` gives them. They count anywhere in a score's name.
    spellings: str
    example: str
    # A log holds much besides scores, so there a longer key must end in one of these two patterns.
    # This one is for the key's text, as trainers write it, and is a sign that a file is a log.
    logged: str = ""
    # This one is for the key's words, with one word for all its synonyms.
    worded: str = ""


# fmt: off
# A key that names one of these holds a score. Of several, the earliest is the main one.
BENCHMARK_METRICS = (
    Metric("accuracy", UP, ITEMS, "accuracy acc top1 top_1 top1_accuracy top1_acc", "overall_acc",
           logged="accuracy|acc"),
    Metric("pass@1", UP, ITEMS, "pass@1", "pass_at_1"),
    Metric("exact_match", UP, ITEMS, "exact_match em", "ExactMatch", logged="exact_match"),
    Metric("pass_rate", UP, ITEMS, "pass_rate", "Pass rate", worded="pass_fraction"),
    Metric("success_rate", UP, ITEMS, "success_rate", "successRate", worded="success_fraction|success"),
    Metric("solve_rate", UP, ITEMS, "solve_rate", "test_solve_rate", worded="solve_fraction"),
    Metric("resolve_rate", UP, ITEMS, "resolve_rate resolved_rate", "resolved_rate"),
    Metric("win_rate", UP, ITEMS, "win_rate winrate", "winrate", worded="win_fraction"),
    Metric("avg@k", UP, ITEMS, "avg@k", "mean@32"),
    Metric("acc_norm", UP, ITEMS, "acc_norm", "acc_norm"),
    Metric("score", NEITHER, RATIO, "score", "final_score"),
    Metric("f1", UP, RATIO, "f1 f1_score", "F1 score", logged="f1"),
    Metric("macro_f1", UP, RATIO, "macro_f1 f1_macro", "f1_macro"),
    Metric("micro_f1", UP, RATIO, "micro_f1 f1_micro", "Micro-F1"),
    Metric("maj@k", UP, ITEMS, "maj@k", "cons@64"),
    Metric("pass@k", UP, ITEMS, "pass@k", "pass_at_8", worded=r"pass_(at_)?\d+"),
    Metric("precision", UP, RATIO, "precision", "test_precision", logged="precision"),
    Metric("recall", UP, RATIO, "recall", "test_recall", logged="recall"),
    Metric("auc", UP, OTHER, "auc roc_auc auroc", "ROC-AUC", logged="auc", worded="auroc"),
    Metric("bleu", UP, OTHER, "bleu", "BLEU", logged="bleu"),
    Metric("chrf", UP, OTHER, "chrf", "chrF"),
    Metric("rougeL", UP, OTHER, "rougel rouge_l", "ROUGE-L", logged=r"rouge\w*"),
    Metric("rouge1", UP, OTHER, "rouge1 rouge_1", "ROUGE-1"),
    Metric("rouge2", UP, OTHER, "rouge2 rouge_2", "ROUGE-2"),
    Metric("wer", DOWN, OTHER, "wer", "test_wer", logged="wer"),
    Metric("cer", DOWN, OTHER, "cer", "test_cer", logged="cer"),
    Metric("perplexity", DOWN, OTHER, "perplexity ppl", "word_perplexity", logged="perplexity|ppl"),
    Metric("bits_per_byte", DOWN, OTHER, "bits_per_byte bpb", "test_bpb", logged="bpb"),
)

# These say what a figure means, but do not show that it is a benchmark's score.
FURTHER_METRICS = (
    Metric("loss", DOWN, OTHER, "loss", "test_loss", logged="loss"),
    Metric("nll", DOWN, OTHER, "nll", "test_nll", logged="nll"),
    Metric("bits_per_character", DOWN, OTHER, "bits_per bpc", "test_bpc", logged="bpc"),
    Metric("mse", DOWN, OTHER, "mse rmse", "test_rmse", logged="mse|rmse"),
    Metric("mae", DOWN, OTHER, "mae", "test_mae", logged="mae"),
    Metric("brier", DOWN, OTHER, "brier brier_score", "brier_score"),
    Metric("ter", DOWN, OTHER, "ter", "TER"),
    # Only at the end of a key: `error_detection` is better when it is higher.
    Metric("error", DOWN, OTHER, "", "test_error", logged="error"),
    Metric("sacrebleu", UP, OTHER, "sacrebleu", "sacrebleu"),
    Metric("rougeLsum", UP, OTHER, "rougelsum", "rougeLsum"),
    Metric("mcc", UP, OTHER, "mcc matthews_correlation", "mcc", logged="matthews_correlation"),
    Metric("correlation", UP, OTHER, "pearson spearmanr", "test_pearson", logged="pearson|spearmanr"),
    Metric("map", UP, RATIO, "map", "test_map", logged="map"),
    Metric("ndcg", UP, RATIO, "ndcg", "test_ndcg"),
    Metric("mrr", UP, RATIO, "mrr", "test_mrr"),
    Metric("meteor", UP, OTHER, "meteor", "METEOR"),
    Metric("bertscore", UP, OTHER, "bertscore bert_score", "BERTScore"),
    Metric("iou", UP, RATIO, "iou miou", "mean_iou", logged="miou|mean_iou", worded="iou"),
    Metric("dice", UP, RATIO, "dice", "test_dice", worded="dice"),
    # Words that tell the unit, and leave open whether more of it is wanted.
    Metric("match", NEITHER, ITEMS, "match matches exact qem pem pqem", "extractive_match"),
    Metric("correct", NEITHER, ITEMS, "correct correctness pass passed verify success", "math_verify"),
    Metric("strictness", NEITHER, ITEMS, "strict loose", "prompt_level_strict"),
    Metric("difference", NEITHER, OTHER, "diff difference", "mean_diff"),
    Metric("length", NEITHER, OTHER, "length token tokens bits", "output_tokens"),
    Metric("reward", NEITHER, OTHER, "reward rewards", "mean_reward"),
    Metric("likelihood", NEITHER, OTHER, "likelihood loglikelihood logprob logprobs", "target_logprob"),
)
# fmt: on

METRICS = (*BENCHMARK_METRICS, *FURTHER_METRICS)
_BY_SPELLING = {spelling: metric for metric in METRICS for spelling in metric.spellings.split()}
_RANKS = {metric.name: rank for rank, metric in enumerate(BENCHMARK_METRICS)}
_LONGEST_SPELLING = 3

# More cautious than `key_words`, since a table's heading may be a name such as `LoRA` or `SQuAD`.
_SECOND_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
AT_K = re.compile(r"(?<![a-z])(pass|maj|majority|cons|avg|mean)_?(?:at|@)?_?(\d{1,4}|k)(?![a-z\d])")
_OF_HARM = re.compile(r"(^|_)(attack|jailbreak|harm(?!less)|toxic|unsafe|refus|hallucinat|leak|hack|cheat)")
_USUAL_BEFORE_K = {"majority": "maj", "cons": "maj", "mean": "avg"}


@lru_cache(maxsize=16_384)
def spelled(key: str) -> str:
    """One spelling for a key or a heading: `Pass at 1 (%)` is `pass@1_pct`."""
    text = _SECOND_WORD.sub(" ", key).replace("%", " pct")
    joined = "@".join("_".join(words_of(part)) for part in text.split("@"))
    return AT_K.sub(lambda found: f"{_USUAL_BEFORE_K.get(found[1], found[1])}@{found[2]}", joined)


def spans_of(words: Sequence[str]) -> list[slice]:
    """Each run of words that is short enough to be a name, the longest first."""
    lengths = range(_LONGEST_SPELLING, 0, -1)
    return [slice(at, at + length) for length in lengths for at in range(len(words) - length + 1)]


def metric_spelled(text: str) -> Metric | None:
    """The one that all of the text spells. `pass@8` is a `pass@k`."""
    family, _, k = text.partition("@")
    if text not in _BY_SPELLING and k.isalnum():
        return _BY_SPELLING.get(f"{family}@k")
    return _BY_SPELLING.get(text)


def benchmark_metric(text: str) -> str:
    """The usual name for one of the spellings of `BENCHMARK_METRICS`. Empty for any other text."""
    metric = _BY_SPELLING.get(text)
    return metric.name if metric and metric.name in _RANKS else ""


@lru_cache(maxsize=4096)
def metrics_in(name: str) -> tuple[Metric, ...]:
    """All that a score's name mentions, in its order. `bleu_acc` mentions two."""
    words = spelled(name).split("_")
    found = []
    for span in sorted(spans_of(words), key=lambda span: span.start):
        text = "_".join(words[span])
        # As in `acc@5` or `bleu4`.
        without_number = text.partition("@")[0].rstrip(digits)
        if metric := metric_spelled(text) or metric_spelled(without_number):
            found.append(metric)
    return tuple(found)


def direction_of(name: str) -> int:
    """By the last metric in the name that has one: `loss_per_token` is a loss."""
    directions = [metric.direction for metric in metrics_in(name) if metric.direction != NEITHER]
    return directions[-1] if directions else NEITHER


def has_plain_direction(benchmark: str, metric: str) -> bool:
    """Whether more of it is surely wanted, or surely not. Attacker and defender report the same rate."""
    if direction_of(metric) == DOWN:
        return True
    is_accuracy = any(known.name in ("accuracy", "f1") for known in metrics_in(metric))
    if _OF_HARM.search(spelled(metric if is_accuracy else f"{benchmark} {metric}")):
        return False
    if direction_of(metric) == UP or unit_of(metric) is ITEMS:
        return True
    return spelled(metric) in ("score", "reward", "mean")


def unit_of(name: str) -> Unit:
    """`bleu_acc` counts items, and `bleu_score` does not. A name that says nothing may be a ratio."""
    units = {metric.unit for metric in metrics_in(name)}
    return next((unit for unit in (ITEMS, OTHER) if unit in units), RATIO)


def rank_of(metric: str) -> tuple[int, int]:
    """Of a file's metrics, the lowest is the main one. One such as `strict_accuracy` follows `acc_norm`."""
    family, _, k = metric.partition("@")
    if metric in _RANKS:
        return _RANKS[metric], 0
    if f"{family}@k" in _RANKS and k.isdecimal():
        return _RANKS[f"{family}@k"], int(k)
    if k.isdecimal():
        # Rankings are usually reported at 10.
        return _RANKS["acc_norm"], 2 if k == "10" else 3
    return _RANKS["acc_norm"], 1
