"""Which trainer a notebook's cell trains with. The code is only searched, as text."""

import re
from collections.abc import Sequence

from runcard.names.metrics.roles import Kind

_COMMENT = re.compile(r"#.*")
_MADE = re.compile(r"\b(?:(?P<variable>\w{1,80}) *= *(?:\w{1,80}\.)?)?(?P<method>\w{0,80})Trainer\(")
_TRAINED = re.compile(r"\b(\w{1,80})\.train\(")
_CALLS_TRAINER = re.compile(r"trainer\w{0,80}\.train\(", re.I)
_SETTINGS = re.compile(r"(SFT|Reward|GRPO|RLOO|PPO|DPO|KTO|ORPO|CPO)Config\(|TrainingArguments\(")
_LOOP = re.compile(r"^ *(?:for|while) ", re.M)
_GIVEN_MODEL = re.compile(r"(?:\bmodel *= *|\btrain\w{0,80}\(\s*)(\w{0,80}model\w{0,80})\s*[,)]")
_FUNCTION = re.compile(r"^(?:def|class) (\w{1,80}).*(?:\n(?:[ \t)].*)?(?=\n|\Z))*", re.M)
_CALLED = re.compile(r"\b(\w{1,80})\(")
_FRESH_WEIGHTS = re.compile(
    r"from_pretrained|peft_model|peft_config|_adapter\b|deepcopy|load_state_dict|model_init|reset|reinit"
)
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
    """A trainer of the author's own is of the kind of its settings, if the notebook has only one kind."""
    codes = list(map(without_comments, codes))
    configured = {_kind_of(method) for code in codes for method in _SETTINGS.findall(code)}
    by_settings = configured.pop() if len(configured) == 1 else None
    kinds = []
    for code, method in zip(codes, trained_methods(codes)):
        may_be_any = method not in ("SFT", "Reward") and _CALLS_TRAINER.search(code)
        kinds.append(_kind_of(method) or (by_settings if may_be_any else None))
    return kinds


def continues_one_model(code: str, codes: Sequence[str]) -> bool:
    """Whether a cell's loop hands the same model to each training. `codes` may define what it calls."""
    code = without_comments(code)
    loop = _LOOP.search(code)
    body = code[loop.start() :] if loop else ""
    models = set(_GIVEN_MODEL.findall(body))
    if len(models) != 1:
        return False
    name = models.pop()
    defined = {found[1]: found[0] for other in codes for found in _FUNCTION.finditer(without_comments(other))}
    reached, waiting = [], [body]
    while waiting:
        reached.append(waiting.pop())
        waiting += [defined.pop(called) for called in _CALLED.findall(reached[-1]) if called in defined]
    # Unlike the keyword in `model = model,`.
    assigned = re.compile(
        rf"^ *(?:\w+, *)*{name}(?:, *\w+)* *=(?! *{name}\b)|\bfor [\w, ()]*\b{name}\b", re.M
    )
    return not any(assigned.search(part) or _FRESH_WEIGHTS.search(part) for part in reached)


def _kind_of(method: str) -> Kind | None:
    return next((kind for endings, kind in _KINDS.items() if method.endswith(endings)), None)
