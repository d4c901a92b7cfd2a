"""Names such as `greedy` and `temp_0.7`, which tell how a model was sampled and not which model it was."""

import re
from collections.abc import Iterable

from runcard.names.metrics.scores import spelled

_DECODING = re.compile(
    r"(greedy|beam|nucleus|sampling|typical|mirostat|temp|temperature|top_?[kp]|min_?p|rep(etition)?_penalty"
    r"|no_repeat_ngram)(_?(search|decoding|sampling|[kpt]|\d+)(?![a-z]))*"
)


def are_ways_to_decode(names: Iterable[str]) -> bool:
    """Most of them are. One `greedy` among others may be a policy to compare with."""
    distinct = set(names)
    known = sum(bool(_DECODING.fullmatch(spelled(name))) for name in distinct)
    return known >= 2 and known >= len(distinct) / 2
