"""Which trainer a notebook's cell trains with. The code is only searched, as text."""

import re
from collections.abc import Sequence

from runcard.names.metrics.roles import Kind

_COMMENT = re.compile(r"#.*")
_MADE = re.compile(r"\b(?:(?P<variable>\w{1,80}) *= *(?:\w{1,80}\.)?)?(?P<method>\w{0,80})Trainer\(")
_TRAINED = re.compile(r"\b(\w{1,80})\.train\(")
# TRL's trainers whose loss is not that of supervised training. A subclass mostly keeps the ending.
_KINDS = {
    ("GRPO", "RLOO"): Kind.GRPO,
    ("PPO",): Kind.PPO,
    ("DPO", "KTO", "ORPO", "CPO"): Kind.PREFERENCE,
}


def trained_kinds(codes: Sequence[str]) -> list[Kind | None]:
    """For each cell. None if it trains with no such trainer, or with several kinds."""
    variables: dict[str, Kind | None] = {}
    found = []
    for code in codes:
        code = _COMMENT.sub("", code)
        kinds = set()
        for made in _MADE.finditer(code):
            kind = _kind_of(made["method"])
            kinds.add(kind)
            if made["variable"]:
                variables[made["variable"]] = kind
        kinds |= {variables[name] for name in _TRAINED.findall(code) if name in variables}
        found.append(kinds.pop() if len(kinds) == 1 else None)
    return found


def _kind_of(method: str) -> Kind | None:
    return next((kind for endings, kind in _KINDS.items() if method.endswith(endings)), None)
