"""What a model's name says of its training: before it or after it, and by which method."""

from enum import Enum, auto

from runcard.names.name import label_of, parse
from runcard.names.named_settings import settings_in
from runcard.names.words import table

SUPERVISED, PREFERENCE, REINFORCEMENT = table("supervised"), table("preference"), table("reinforcement")
METHODS = SUPERVISED | PREFERENCE | REINFORCEMENT
_BEFORE, _AFTER, _NEGATION = table("before"), table("after"), table("negation")
_TRAINING = METHODS | table("tuning")
# A model that was never trained has no such setting, unlike a temperature.
_OF_TRAINING = {"learning_rate", "weight_decay", "lora_rank", "epochs", "warmup", "beta", "kl"}


class Phase(Enum):
    BEFORE = auto()
    AFTER = auto()


def _words(name: str) -> set[str]:
    """`tuned` alone may be about settings."""
    return set(" ".join(parse(name).words).replace("fine tun", "finetun").split())


def phase_of(name: str) -> Phase | None:
    """Of a name that says nothing else: `pre_rl` is before training, and `pre_norm` is not."""
    words = _words(label_of(name)) - _TRAINING
    if words and words <= _BEFORE:
        return Phase.BEFORE
    return Phase.AFTER if words and words <= _AFTER else None


def naming_words(name: str) -> set[str]:
    """Those that say which model it is, and not just that it was trained."""
    return set(parse(label_of(name)).words) - _AFTER


def is_only_training(name: str, besides: frozenset[str]) -> bool:
    """Whether, but for those words, it only says how a model was trained."""
    return _words(name) - besides <= _TRAINING


def says_trained(name: str) -> bool:
    """Whether it gives a method or a setting of training, as `base_sft` and `base_lr1e-5` do."""
    words = _words(name)
    if not words.isdisjoint(_NEGATION | _BEFORE):
        return False
    return not words.isdisjoint(_TRAINING | _AFTER) or not _OF_TRAINING.isdisjoint(settings_in(name))
