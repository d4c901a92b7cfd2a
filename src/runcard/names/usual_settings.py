"""A config's settings under the names that the Trainer has for them, so that two can be compared."""

import math
import re
from collections import defaultdict

from runcard.names.hyperparameters import TRAINER_SETTINGS, Facts, own_name

# Where people keep what the Trainer saves at the top. Not `eval`, whose `temperature` is its own.
_OF_TRAINING = re.compile(
    r"((train(ing|er)?|sft|dpo|grpo|ppo|rl|lora|peft|optim(izer)?|hyperparameters|hparams|model)"
    r"(_(args|arguments|config))?\.)*\w+"
)
_SPELLINGS = {"lr": "learning_rate", "r": "lora_rank", "lora_r": "lora_rank", "model_name_or_path": "model"}
# The Trainer saves these as it has worked them out, and not as they were given.
_WORKED_OUT = {
    "num_train_epochs",
    "train_batch_size",
    "max_steps",
    "save_steps",
    "eval_steps",
    "logging_steps",
}


def by_usual_name(facts: Facts) -> dict[str, str]:
    """By the Trainer's name for it, each setting that the config has just once."""
    names = defaultdict(list)
    for name, value in facts.items():
        usual = _SPELLINGS.get(own_name(name), own_name(name))
        if usual in TRAINER_SETTINGS and _OF_TRAINING.fullmatch(name) and not isinstance(value, tuple):
            names[usual].append(name)
    return {usual: spellings[0] for usual, spellings in names.items() if len(spellings) == 1}


def differing_numbers(saved: Facts, facts: Facts) -> list[str]:
    """The numbers in `facts` that are not those that a run saved. Text has too many spellings to tell."""
    names = []
    for usual, name in by_usual_name(facts).items():
        value, saved_value = facts[name], saved.get(usual)
        if usual in _WORKED_OUT or usual == "seed":
            continue
        if not isinstance(value, int | float) or not isinstance(saved_value, int | float):
            continue
        if not math.isclose(value, saved_value, rel_tol=1e-6):
            names.append(name)
    return names
