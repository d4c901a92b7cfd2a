"""What a run itself saved or logged counts before any config."""

from dataclasses import replace

from runcard.model.run import Config, Run
from runcard.names.hyperparameters import Fact, Facts, own_name
from runcard.names.metrics import role_of
from runcard.names.metrics.roles import Role
from runcard.names.name import seed_of
from runcard.names.usual_settings import by_usual_name, differing_numbers

# A log may miss the very peak of the learning rate, and may round it.
_LEAST_OF_PEAK, _MOST_OF_PEAK = 0.6, 1.1


def with_configs_applied(run: Run) -> Run:
    """Of the run's configs, the earlier wins. Each keeps only the facts that it gave."""
    applied: list[Config] = []
    for config in run.configs:
        overruled = contradicted(run, config.facts)
        known = {name for usual, name in by_usual_name(config.facts).items() if _has(run, usual)}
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
    """The numbers in a config that the run did not save, or else did not log."""
    names = differing_numbers(run.all_settings, facts)
    rate_name = by_usual_name(facts).get("learning_rate")
    if rate_name and not isinstance(run.all_settings.get("learning_rate"), int | float):
        rate = facts[rate_name]
        if isinstance(rate, int | float) and _logs_another_rate(run, rate):
            names.append(rate_name)
    return names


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
    return own_name(name) == "seed" and seed_of(run.name) not in (None, value)
