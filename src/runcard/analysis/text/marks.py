"""What can be seen in a single completion."""

import math
import zlib
from collections.abc import Iterable, Mapping

from runcard.metrics.functions import measures_correctness
from runcard.model import Completion

# Sound text, even an enumeration, hardly ever compresses so well.
_LOOP_COMPRESSION = 6
_LONGEST_COMPRESSED = 20_000


def is_loop(text: str) -> bool:
    data = text[-_LONGEST_COMPRESSED:].encode(errors="replace")
    return len(data) > _LOOP_COMPRESSION * len(zlib.compress(data, 1))


def paid(completion: Completion, weights: Mapping[str, float | None]) -> float | None:
    """Its whole reward. A function whose weight is not known counts once."""
    if completion.total is not None or not completion.rewards:
        return completion.total
    parts = ((value, weights.get(name)) for name, value in completion.rewards.items() if value is not None)
    return math.fsum(value * (1 if weight is None else weight) for value, weight in parts)


def correctness_function(names: Iterable[str]) -> str | None:
    """The reward function that says, by its name, whether an answer is right."""
    return next(filter(measures_correctness, names), None)
