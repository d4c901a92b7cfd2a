"""Whether a key or a column of a file of results holds a score, and what it says of that score."""

import re
from dataclasses import dataclass
from functools import lru_cache

from runcard.names.benchmarks import SPLITS, well_known
from runcard.names.metrics.scores import AT_K, Unit, benchmark_metric, direction_of, spans_of, unit_of

# In each table, an entry is some words, as `spelled` gives them, and a key that holds one.

# A figure under such a key is no score.
NO_SCORE = {
    "train training": "train_accuracy",
    "loss reward rewards kl entropy lr grad": "gsm8k_loss",
    "token tokens tok len length": "gsm8k_tokens",
    "time seconds sec secs s ms hours latency speed throughput": "gsm8k_time",
    "memory vram gb cost param params parameters": "gsm8k_cost",
    "size sizes count num n rank": "gsm8k_size",
    "format formatted parse valid_json truncated": "format_accuracy",
    "std sd stdev stderr se sem err error var p": "accuracy_std",
    "ci ci95 low lower high upper min max": "accuracy_ci_low",
    "delta diff difference gain change improvement gap": "accuracy_gain",
    "deltas diffs differences gains changes improvements gaps": "accuracy_deltas",
    "counts limit limits": "gsm8k_limit",
    "threshold target chance random": "target_accuracy",
    "weight weights ratio ratios mix mixer mixing mixture": "gsm8k_weight",
    "probs probabilities proportion proportions fraction fractions": "gsm8k_fraction",
    "epoch epochs step steps year date": "accuracy_step",
    "id index unnamed version batch beta alpha": "mmlu_version",
}
# It is logged in training.
OF_TRAINING = {
    "loss kl entropy": "policy_loss",
    "reward rewards advantage advantages": "mean_reward",
    "lr learning_rate grad_norm": "learning_rate",
}
# It says whose score it is. A number may follow, as in `run2`.
OF_A_MODEL = {
    "base baseline pretrained untrained original before pre initial": "base_accuracy",
    "after post trained finetuned tuned ft ours": "finetuned_accuracy",
    "sft dpo grpo ppo rl lora instruct": "grpo_accuracy",
    "teacher student": "teacher_accuracy",
    "best last final checkpoint ckpt": "last_accuracy",
    "model run seed": "run2_accuracy",
}
# The answer is the commonest of several samples.
BY_VOTE = {
    "maj majority vote voting": "majority_vote_accuracy",
    "sc self consistency": "self_consistency_accuracy",
}
# One of several ways to measure the same metric.
VARIANT = {
    "strict flexible lenient loose relaxed": "strict_accuracy",
    "greedy normalized": "greedy_accuracy",
    "execution exact balanced": "execution_accuracy",
}
# It adds nothing to the metric's name.
NEUTRAL = {
    "overall total mean avg average": "overall_accuracy",
    "final answer eval evaluation task": "final_answer_accuracy",
    "pct percent rate": "accuracy_pct",
}


def _words(table: dict[str, str]) -> list[str]:
    return " ".join(table).split()


_NO_SCORE = re.compile(rf"(^|_)({'|'.join(_words(NO_SCORE))})(_|$)")
_OF_TRAINING = re.compile(rf"(^|_)({'|'.join(_words(OF_TRAINING))})(_|$)")
_OF_A_MODEL = re.compile(rf"(^|_)({'|'.join(_words(OF_A_MODEL))})(?![a-z])")
_AROUND_TRAINING = re.compile(r"(before|after|pre|post)_training")
# As in `ndcg@10`. The best or the worst of several samples is no metric.
_AT_CUTOFF = re.compile(r"(?!best@|worst@)([a-z]+\d?)@\d{1,4}")
_BY_VOTE, _VARIANT, _NEUTRAL = set(_words(BY_VOTE)), set(_words(VARIANT)), set(_words(NEUTRAL))


@dataclass(frozen=True)
class Heading:
    """What a key says of the score under it. The metric is empty if it only names a benchmark."""

    metric: str
    benchmark: str = ""
    split: str = ""
    label: str = ""
    # Words that may name a task of the author's, or a part of one.
    unknown: str = ""


@lru_cache(maxsize=16_384)
def heading_of(key: str) -> Heading | None:
    """Of a key as `spelled` gives it. None if it holds no score."""
    benchmark, words = _benchmark_among(key.split("_"))
    metric, words = _metric_among(words)
    if not (metric or benchmark) or is_no_score("_".join(words)):
        return None
    split = next((SPLITS[word] for word in words if word in SPLITS), "")
    words = [word for word in words if word not in SPLITS and word not in _NEUTRAL]
    if words and metric and _BY_VOTE.issuperset(words):
        return Heading(metric if "@" in metric else "maj@k", benchmark, split)
    if words and metric and _VARIANT.issuperset(words):
        return Heading("_".join([*words, metric]), benchmark, split)
    rest = "_".join(words)
    if "best" in words or (rest and metric in ("", "score")):
        return None
    if names_model(rest):
        return Heading(metric, benchmark, split, label=rest)
    return Heading(metric, benchmark, split, unknown=rest)


@lru_cache(maxsize=4096)
def is_further_metric(key: str) -> bool:
    """Such as `test_nll` or `exact_answer`: a score where the file is known to hold some."""
    words = key.split("_")
    if "loss" in words:
        others = [SPLITS.get(word, word) for word in words if word not in ("final", "loss")]
        return others in (["test"], ["validation"], ["eval"])
    is_telling = bool(direction_of(key)) or (unit_of(key) is Unit.ITEMS and "exact" in words)
    return is_telling and not is_no_score(key) and "best" not in words


def is_no_score(key: str) -> bool:
    """A timing, a count of tokens, a spread, a setting or the like."""
    return bool(_NO_SCORE.search(_AROUND_TRAINING.sub(r"\1", key)))


@lru_cache(maxsize=4096)
def is_of_training(key: str) -> bool:
    return bool(_OF_TRAINING.search(key))


def names_model(key: str) -> bool:
    return bool(_OF_A_MODEL.search(key))


def _benchmark_among(words: list[str]) -> tuple[str, list[str]]:
    """Its name, and the other words."""
    for span in spans_of(words):
        if name := well_known(words[span]):
            return name, words[: span.start] + words[span.stop :]
    return "", words


def _metric_among(words: list[str]) -> tuple[str, list[str]]:
    """Its name, and the other words."""
    for name in words:
        if "@" in name and AT_K.fullmatch(name):
            return name, [word for word in words if word not in (name, "acc", "accuracy", "score", "rate")]
    for span in spans_of(words):
        if name := benchmark_metric("_".join(words[span])):
            return name, [word for word in words[: span.start] + words[span.stop :] if word != "score"]
    for name in words:
        if (found := _AT_CUTOFF.fullmatch(name)) and not is_no_score(found[1]):
            return name, [word for word in words if word != name]
    return "", words
