"""A config with only the settings that a report shows, and digests of those that it only compares."""

import json
from pathlib import Path
from typing import Any

import yaml

from runcard.common.masking import without_credentials
from runcard.history.paths import PathEnds
from runcard.link.config_clues import labels_of
from runcard.model.run import Config, Run, Tie
from runcard.names.hyperparameters import Fact, Facts, is_listed, showable
from runcard.read.configs import sidecars
from runcard.read.configs.arguments_copy import copy_text
from runcard.read.configs.config_files import ConfigReader
from runcard.read.configs.fields import config_of, with_fields

SIDECARS = ("hparams.yaml", "args.json", "config.json", "adapter_config.json")


def slim_config(file: Path, root: Path, ends: PathEnds) -> bytes:
    """It takes in the files that it extends, and the values that it refers to."""
    fields = ConfigReader([root]).read(file)
    facts = with_fields(Run(), fields).all_settings
    if file.name not in sidecars.NAMES:
        resolved = config_of(fields, Tie.BESIDE).facts
        facts = {name: resolved.get(name, fact) for name, fact in facts.items()}
    table = json.loads(copy_text(_tree(facts)))
    for name, fact in facts.items():
        shown = showable(name, fact)
        if isinstance(fact, str) and _says_whose(name, fact):
            _put(table, name, ends.in_text(fact, is_setting=True))
        elif fact == "None" or (is_listed(name) and fact == shown):
            _put(table, name, fact)
        elif isinstance(fact, str) and shown and fact.endswith(f"/{shown}") and "," not in fact:
            # More than its last part may tell from which run a training began.
            digested = str(json.loads(copy_text({"model": fact})).get("model"))
            _put(table, name, digested.removesuffix(str(shown)) + ends.end_of(fact))
    text = json.dumps(table, indent=1) + "\n" if file.suffix.lower() == ".json" else yaml.safe_dump(table)
    return without_credentials(text).encode()


def _says_whose(name: str, text: str) -> bool:
    """As a run's name or its output folder does."""
    labels = labels_of(Config(Tie.ELSEWHERE, "", {name: text}))
    return bool(labels.run_names or labels.output_folders)


def _tree(facts: Facts) -> dict[str, Any]:
    def value_of(name: str) -> object:
        fact = facts.get(name)
        return {key: value_of(f"{name}.{key}") for key in fact} if isinstance(fact, tuple) else fact

    nested = {f"{name}.{key}" for name, fact in facts.items() if isinstance(fact, tuple) for key in fact}
    return {name: value_of(name) for name in facts if name not in nested}


def _put(table: dict[str, Any], name: str, fact: Fact) -> None:
    """Where its own table was left out, a name keeps its dots."""
    for key, inner in table.items():
        if isinstance(inner, dict) and name.startswith(f"{key}."):
            _put(inner, name.removeprefix(f"{key}."), fact)
            return
    table[name] = fact
