"""In a printed comparison, which words name a model, and which say what was measured."""

import re
from functools import lru_cache

from runcard.names.benchmarks import words_of
from runcard.names.metrics.headings import is_further_metric, is_no_score, names_model
from runcard.names.metrics.scores import metrics_in, spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import name_of

# A comparison of models has one of these, in lower case.
KEYWORDS = (
    *("base", "before", "after", "trained", "tuned", "original", "ours", "-shot"),
    *("sft", "dpo", "rpo", "ppo", "kto", "gspo", "dapo", "rlhf", "lora"),
)
_TRAINED_OR_NOT = re.compile(
    r"(?<![a-z])(?:base(?:line)?|(?:un|pre)?trained|(?:fine)?tuned|ours|(?:zero|few)[ _-]shot"
    r"|sft|dpo|grpo|ppo|orpo|kto|gspo|dapo|rlhf|rl|q?lora"
    r"|(?:before|after|pre|post)[ _-](?:training|fine-?tuning))(?![a-z])",
    re.I,
)
_SETTING = re.compile(r"[bβrt]|beta|alpha|lr|rank|temp|temperature|kl|seed|epochs?|lambda|gamma", re.I)
_NO_RESULT = re.compile(
    r"[Δ∆±]|(?<![a-z])(?:vs|lift|relative|drop|increase|reduction|speedup|trainable|support|dropout|decay|warmup"
    r"|temp|temperature|seed|elapsed|runtime|duration|gpu|mb|sparsity|margins?|logps|logits|coef|scale"
    r"|median|words?|chars?|usage|util\w*|progress)(?![a-z])",
    re.I,
)
# These are no scores in a file of results, but are where models are compared by them.
_COMPARED_TOO = {"reward", "rewards", "format", "formatted", "parse", "valid", "error"}
_OF_A_SCORE = {"score", "rate", "mean", "avg", "average", "overall"}
_OF_A_FAULT = re.compile(
    r"err|fail|wrong|incorrect|invalid|miss|false|viol|bias|toxic|harm|unsafe|refus|halluc|attack|jailbr"
    r"|leak|hack|cheat|timeout|trunc|repet|forget|crash|collis|empty|loss|lose|sycoph|decept"
    r"|(?<![a-z])(?:asr|fpr|fnr|ties?|no|not|non|over|un\w+)(?![a-z])",
    re.I,
)
_NAME = re.compile(r"[\w ()+./@#&=%,-]{1,60}")
_MOST_WORDS = 6


def plain(text: str) -> str:
    """Without decoration. Empty if it is no name, so that a model's answer is never quoted."""
    name = " ".join(re.sub(r"^\W+|[^\w)%]+$|[*|:'\"\[\]]", " ", text).split())
    is_name = _NAME.fullmatch(name) and len(name.split()) <= _MOST_WORDS and any(map(str.isalpha, name))
    return name_of(name) if is_name and name.count("(") == name.count(")") else ""


def is_surely_a_model(label: str) -> bool:
    """`before`, `best` or `final` may be said of anything."""
    return bool(_TRAINED_OR_NOT.search(label))


def may_be_a_model(label: str) -> bool:
    return is_surely_a_model(label) or names_model(spelled(label))


def are_models(labels: list[str]) -> bool:
    """Beside the base model, or beside enough others, any name will do."""
    if len(set(labels)) < max(len(labels), 2) or not all(labels):
        return False
    if {"before", "after"} <= {word for label in labels for word in words_of(label)}:
        return True
    if any(spelled(label).removesuffix("_model") in keys.BEFORE_TRAINING for label in labels):
        return True
    likely = sum(map(may_be_a_model, labels))
    return any(map(is_surely_a_model, labels)) and 2 * likely >= len(labels)


def is_setting(key: str) -> bool:
    return bool(_SETTING.fullmatch(key))


def is_derived(heading: str) -> bool:
    """Such as a column of differences."""
    return bool(_NO_RESULT.search(heading)) or is_no_score(spelled(heading))


@lru_cache(maxsize=4096)
def may_be_result(measure: str) -> bool:
    """It is no difference, timing, size, count or setting."""
    key = spelled(measure)
    if _NO_RESULT.search(measure) or is_setting(measure) or key in keys.COUNTS:
        return False
    rest = "_".join(word for word in key.split("_") if word not in _COMPARED_TOO)
    return is_further_metric(key) or not is_no_score(rest)


def sounds_like_a_score(measure: str) -> bool:
    return bool(metrics_in(measure)) or not _OF_A_SCORE.isdisjoint(words_of(measure))


def counts_faults(measure: str) -> bool:
    """Whether its words suggest that less of it may be wanted."""
    return bool(_OF_A_FAULT.search(measure))
