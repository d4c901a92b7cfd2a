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


def without_comments(code: str) -> str:
    return _COMMENT.sub("", code)


def trained_methods(codes: Sequence[str]) -> list[str]:
    """For each cell, such as `GRPO` for a `GRPOTrainer`. Empty if it trains with none, or with several."""
    variables: dict[str, str] = {}
    found = []
    for code in map(without_comments, codes):
        methods = set()
        for made in _MADE.finditer(code):
            methods.add(made["method"])
            if made["variable"]:
                variables[made["variable"]] = made["method"]
        methods |= {variables[name] for name in _TRAINED.findall(code) if name in variables}
        found.append(methods.pop() if len(methods) == 1 else "")
    return found


def trained_kinds(codes: Sequence[str]) -> list[Kind | None]:
    return list(map(_kind_of, trained_methods(codes)))


def _kind_of(method: str) -> Kind | None:
    return next((kind for endings, kind in _KINDS.items() if method.endswith(endings)), None)
