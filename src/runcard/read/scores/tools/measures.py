"""The scale and direction of a tool's score, and which of its metrics a benchmark is reported by."""

import re
from collections.abc import Iterable

from runcard.model.score import Scale
from runcard.names.metrics.scores import Unit, direction_of, unit_of
from runcard.names.metrics.table import DOWN

# The most customary first.
_CUSTOMARY = (
    r"^prompt_level_strict",
    r"^acc_norm$",
    r"^acc(?:uracy)?$",
    r"^(?:exact_match|extractive_match|em)$",
    r"pass(?:@|_at_)(?:k:k=)?1(?!\d)",
)
# These count only where no metric is a share of items.
_CUSTOMARY_OTHERWISE = (r"^word_perplexity$", r"^(?:f1|bleu)$")


def scale_of(metric: str, value: float, *, is_mean: bool | None) -> Scale:
    """`is_mean` is None where the file does not say how the items' outcomes were combined."""
    if is_mean is False or not 0 <= value <= 100:
        return Scale.OTHER
    unit = unit_of(metric)
    if unit is Unit.ITEMS:
        return Scale.SHARE if value <= 1 else Scale.PERCENT
    return Scale.SHARE if unit is Unit.RATIO and is_mean and value <= 1 else Scale.OTHER


def is_lower_better(metric: str, higher_is_better: object = None) -> bool:
    if isinstance(higher_is_better, bool):
        return not higher_is_better
    return direction_of(metric) == DOWN


def customary(metrics: Iterable[str]) -> str:
    """It goes by the names alone, so that every model is judged by the same one."""
    names = sorted(metrics)
    shares = [name for name in names if unit_of(name) is Unit.ITEMS]
    candidates, patterns = (shares, _CUSTOMARY) if shares else (names, _CUSTOMARY_OTHERWISE)
    for pattern in patterns:
        for name in candidates:
            if re.search(pattern, name, re.I):
                return name
    return candidates[0] if candidates else ""
