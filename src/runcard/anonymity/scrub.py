"""Take the identifying parts out of runs, and list the words that must then appear nowhere."""

import getpass
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from runcard.hyperparameters import TRAINER_SETTINGS, is_nested
from runcard.model import Skipped
from runcard.readers.settings.identity import identifying_words, is_public_model
from runcard.results import Report, Result
from runcard.settings import Settings

_ANYBODY = {"root", "user", "admin", "ubuntu", "runner", "jovyan", "ec2-user", "localhost", "host", "shared"}
_GENERIC_NAMES = {"baseline", "base", "control", "ours", "sft", "dpo", "grpo", "ppo", "rloo", "orpo", "lora"}
_SHORTEST = 3


@dataclass(frozen=True)
class Secrets:
    # Found anywhere, even within a longer name that is joined by underscores.
    words: frozenset[str]
    # Found only whole, since a metric often shares a word with its run.
    names: frozenset[str]
    listed: frozenset[str]


def scrubbed(result: Result) -> Result:
    """Its name stays until the runs have been grouped by it."""
    run = result.run
    model = run.settings.get("model")
    keeps_model = is_public_model(model) and str(model).partition("/")[0] not in run.private
    # The tables around a nested setting may be called anything.
    withheld = {name for name in run.all_settings if is_nested(name)}
    # So may a data set, a reward function or a method of one's own.
    withheld |= {
        name
        for name, value in run.all_settings.items()
        if isinstance(value, str) and name not in TRAINER_SETTINGS
    }
    if not keeps_model:
        withheld.add("model")
    configs = tuple(replace(config, file="", overruled=()) for config in run.configs)
    run = replace(run, source="", other_sources=(), notes="", configs=configs, withheld=frozenset(withheld))
    return replace(result, run=run)


def nameless(skipped: Sequence[Skipped]) -> list[Skipped]:
    return [Skipped(f"log {at}", "it could not be read") for at, _ in enumerate(skipped, 1)]


def secrets_of(report: Report, settings: Settings, roots: Sequence[Path]) -> Secrets:
    words = identifying_words(str(root.resolve()) for root in roots) | {
        socket.gethostname().partition(".")[0]
    }
    with suppress(OSError, KeyError):
        words.add(getpass.getuser())
    words = words.union(*(entry.run.private for entry in report.entries))
    scores = [each.score for each in report.benchmarks.evaluations]
    words = words.union(*(score.private for score in scores))
    words |= identifying_words({text for s in scores for text in (s.subject.model, s.subject.parent)})
    shown = {entry.run.name for entry in report.entries} | {group.name for group in report.groups}
    names = {e.original_name for e in report.entries} | {g.original_name for g in report.groups}
    return Secrets(
        words=frozenset(
            w for w in words if len(w) >= _SHORTEST and w.lower() not in _ANYBODY and not w.isdigit()
        ),
        names=frozenset(
            name
            for name in names
            if name.lower() not in _GENERIC_NAMES
            and len(name) >= _SHORTEST
            and any(map(str.isalpha, name))
            and not any(name.lower() in s.lower() for s in shown)
        ),
        listed=frozenset(settings.private_words),
    )
