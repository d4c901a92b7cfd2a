"""Take the identifying parts out of runs, and list the words that must then appear nowhere."""

import getpass
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from runcard.compare.results import AnalysedRun, Report
from runcard.config.settings import Settings
from runcard.link.sources.no_results import NoResults
from runcard.model.run import Skipped
from runcard.names.benchmarks import well_known, words_of
from runcard.names.hyperparameters import TRAINER_SETTINGS, is_nested
from runcard.names.name import seed_stem
from runcard.names.words import pieces_in, table
from runcard.present.anonymity.clocks import is_clock
from runcard.present.anonymity.own_words import is_foreign
from runcard.present.anonymity.people import authors_names
from runcard.read.authors_files import read_manuscript
from runcard.read.configs.identity import identifying_words, is_public_model
from runcard.read.console.errors import error_kind

# Not every word that tells no run from another: Val and Best are people, too.
_FOLDERS = table("content", "written", "folders", "dumps", "weights")
_FURTHER_FOLDERS = "dataset datasets cache project projects version"
_ACCOUNTS = "root user users admin ubuntu runner jovyan ec2-user localhost host shared"
_ROLES = "baseline base control ours sft dpo grpo ppo rloo orpo lora group seed rank eval"
_ANYBODY = {*_ACCOUNTS.split(), *_FOLDERS, *_FURTHER_FOLDERS.split()}
# With a number, too.
_GENERIC_NAMES = {*_ROLES.split(), *_FOLDERS, *_FURTHER_FOLDERS.split()}
_SHORTEST = 3


@dataclass(frozen=True)
class Secrets:
    # Found anywhere, even within a longer name that is joined by underscores.
    words: frozenset[str]
    # Found only whole, since a metric often shares a word with its run.
    names: frozenset[str]
    listed: frozenset[str]


def scrubbed(analysed: AnalysedRun) -> AnalysedRun:
    """Its name stays until the runs have been grouped by it."""
    run = analysed.run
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
    crash = run.crash and error_kind(run.crash)
    configs = tuple(replace(config, file="", overruled=()) for config in run.configs)
    run = replace(run, source="", other_sources=(), decisions=(), notes="")
    run = replace(run, crash=crash, configs=configs, withheld=frozenset(withheld))
    totals = {key: value for key, value in run.totals.items() if not is_clock(key, np.array([value]))}
    return replace(analysed, run=replace(run, totals=totals))


def nameless(skipped: Sequence[Skipped]) -> list[Skipped]:
    return [
        NoResults(f"log {at}", "it holds no results")
        if isinstance(item, NoResults)
        else Skipped(f"log {at}", "it could not be read")
        for at, item in enumerate(skipped, 1)
    ]


def secrets_of(report: Report, settings: Settings, roots: Sequence[Path]) -> Secrets:
    words = identifying_words(str(root.resolve()) for root in roots) | {
        socket.gethostname().partition(".")[0]
    }
    with suppress(OSError, KeyError):
        words.add(getpass.getuser())
    words |= authors_names(read_manuscript(roots), roots)
    words = words.union(*(result.run.private for result in report.results))
    words = words.union(*(run.private for run in report.hidden_runs))
    scores = [evaluation.score for evaluation in report.benchmarks.evaluations]
    words = words.union(*(score.private for score in scores))
    words |= identifying_words({text for s in scores for text in (s.subject.model, s.subject.parent)})
    return Secrets(
        words=frozenset(
            w for w in words if len(w) >= _SHORTEST and w.lower() not in _ANYBODY and not w.isdigit()
        ),
        names=frozenset(filter(_says_something, _real_names(report, settings))),
        listed=frozenset(settings.private_words),
    )


def _real_names(report: Report, settings: Settings) -> set[str]:
    """Of every run, whole and by folder, with its seed and without."""
    names = {result.original_name for result in report.results} | {run.name for run in report.hidden_runs}
    names |= {group.original_name for group in report.groups} - settings.groups.keys()
    for run in (*(result.run for result in report.results), *report.hidden_runs):
        names.update(run.other_names)
    names |= {part for name in names for part in name.split("/") if is_foreign(part)}
    names |= {seed_stem(name) or name for name in names}
    # A run that is called after the public model that it began with says no more than its settings.
    models = {str(result.run.settings.get("model", "")).lower() for result in report.results}
    public = models.union(*(model.split("/") for model in models))
    return {name for name in names if name.lower() not in public}


def _says_something(name: str) -> bool:
    parts = [piece for piece in pieces_in(name) if not piece[0].isdigit()]
    is_generic = len(parts) == 1 and parts[0] in _GENERIC_NAMES
    return len(name) >= _SHORTEST and bool(parts) and not is_generic and not well_known(words_of(name))
