"""What a run itself saved or logged counts before any config."""

import math
import re
from collections import defaultdict
from dataclasses import replace

from runcard.model.run import Config, Run
from runcard.names.hyperparameters import TRAINER_SETTINGS, Fact, Facts, own_name
from runcard.names.metrics import role_of
from runcard.names.metrics.roles import Role
from runcard.names.name import seed_stem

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
# A log may miss the very peak of the learning rate, and may round it.
_LEAST_OF_PEAK, _MOST_OF_PEAK = 0.6, 1.1


def with_configs_applied(run: Run) -> Run:
    """Of the run's configs, the earlier wins. Each keeps only the facts that it gave."""
    applied: list[Config] = []
    for config in run.configs:
        overruled = contradicted(run, config.facts)
        known = {name for usual, name in _by_usual_name(config.facts).items() if _has(run, usual)}
        given = {
            name: value
            for name, value in config.facts.items()
            if name not in run.all_settings and name not in known and name not in overruled
            if not _is_another_seed(run, name, value)
        }
        run = replace(run, all_settings=run.all_settings | given, private=run.private | config.private)
        if given or config.file:
            applied.append(replace(config, facts=given, overruled=tuple(overruled)))
    return replace(run, configs=tuple(applied))


def contradicted(run: Run, facts: Facts) -> list[str]:
    """The numbers in a config that are not the run's. Text is spelled in too many ways to tell."""
    names = []
    for usual, name in _by_usual_name(facts).items():
        value, saved = facts[name], run.all_settings.get(usual)
        if not isinstance(value, int | float) or usual in _WORKED_OUT or usual == "seed":
            continue
        if isinstance(saved, int | float):
            if not math.isclose(value, saved, rel_tol=1e-6):
                names.append(name)
        elif usual == "learning_rate" and _logs_another_rate(run, value):
            names.append(name)
    return names


def _by_usual_name(facts: Facts) -> dict[str, str]:
    """By the Trainer's name for it, each setting that the config has just once."""
    names = defaultdict(list)
    for name, value in facts.items():
        usual = _SPELLINGS.get(own_name(name), own_name(name))
        if usual in TRAINER_SETTINGS and _OF_TRAINING.fullmatch(name) and not isinstance(value, tuple):
            names[usual].append(name)
    return {usual: own[0] for usual, own in names.items() if len(own) == 1}


def _has(run: Run, name: str) -> bool:
    return name in run.all_settings and not isinstance(run.all_settings[name], tuple)


def _logs_another_rate(run: Run, rate: float) -> bool:
    logged = [
        series.finite().values for key, series in run.series.items() if role_of(key) == Role.LEARNING_RATE
    ]
    if len(logged) != 1 or not logged[0].any():
        return False
    values = logged[0]
    peak = values.max()
    # A log that begins late, or ends within the warm-up, never shows the peak.
    shows_peak = values[0] < peak > values[-1] or (len(values) > 1 and values[0] == values[-1] == peak)
    return bool(peak > _MOST_OF_PEAK * rate or (shows_peak and peak < _LEAST_OF_PEAK * rate))


def _is_another_seed(run: Run, name: str, value: Fact) -> bool:
    """Seeds share a config, and get their own on the command line."""
    if own_name(name) != "seed" or seed_stem(run.name) is None:
        return False
    return value not in [int(digits) for digits in re.findall(r"\d{1,18}", run.name)]
