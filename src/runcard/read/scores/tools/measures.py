"""What the tools' metrics measure, and which of them a benchmark is reported by."""

import re
from collections.abc import Iterable

from runcard.model.score import Scale

_SHARE_WORDS = re.compile(r"acc|match|exact|pass|correct|verify|strict|loose|maj@|avg@|(?:^|_)p?q?em$", re.I)
_UNBOUNDED_WORDS = re.compile(
    r"perplexity|ppl|loss|bits|bleu|chrf|mcc|diff|length|token|reward|logprob|likelihood|brier", re.I
)
_LOWER_WORDS = re.compile(r"perplexity|bits_per|brier|(?:^|_)(?:ppl|loss|[twc]er|mse|mae)(?:$|_)", re.I)
# The most customary first.
_CUSTOMARY = [
    re.compile(pattern, re.I)
    for pattern in (
        r"^prompt_level_strict",
        r"^acc_norm$",
        r"^acc(?:uracy)?$",
        r"^(?:exact_match|extractive_match|em)$",
        r"pass(?:@|_at_)(?:k:k=)?1(?!\d)",
        _SHARE_WORDS.pattern,
        r"^word_perplexity$",
        r"^(?:f1|bleu)$",
        r"",
    )
]
# How near to a whole number a count must come out. Only an error with all its digits gets there.
_WHOLE = 1e-7
_MOST_ITEMS = 1_000_000


def scale_of(metric: str, value: float, *, is_mean: bool | None) -> Scale:
    """`is_mean` is None where the file does not say how the items' outcomes were combined."""
    if is_mean is False or not 0 <= value <= 100:
        return Scale.OTHER
    if _SHARE_WORDS.search(metric):
        return Scale.SHARE if value <= 1 else Scale.PERCENT
    is_share = is_mean and value <= 1 and not _UNBOUNDED_WORDS.search(metric)
    return Scale.SHARE if is_share else Scale.OTHER


def is_lower_better(metric: str, higher_is_better: object = None) -> bool:
    if isinstance(higher_is_better, bool):
        return not higher_is_better
    return bool(_LOWER_WORDS.search(metric))


def customary(metrics: Iterable[str]) -> str:
    """It goes by the names alone, so that every model is judged by the same one."""

    def rank(metric: str) -> tuple[int, str]:
        return next(place for place, pattern in enumerate(_CUSTOMARY) if pattern.search(metric)), metric

    return min(metrics, key=rank, default="")


def count_behind(share: float, error: float | None) -> int | None:
    """For n items that are right or wrong, error² = share (1 - share) / (n - 1).

    It is trusted only if both n and the number of right items come out whole.
    """
    if error is None or not 0 < share < 1 or not 1 / _MOST_ITEMS < error < 1:
        return None
    items = share * (1 - share) / error**2 + 1
    are_whole = all(abs(each - round(each)) < _WHOLE for each in (items, items * share))
    # An error such as 0.05 was rounded, and would fit by chance.
    return round(items) if are_whole and items < _MOST_ITEMS and error != round(error, 6) else None
