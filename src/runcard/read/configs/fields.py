"""Turn saved arguments of any shape into a run's flat settings."""

import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from runcard.model.notice import Code
from runcard.model.run import Config, Run, Tie, warned
from runcard.names.hyperparameters import LONGEST_SHOWN, Fact, Facts, Setting, filled_in
from runcard.read.configs.identity import identifying_words, private_words
from runcard.read.syntax.inert_pickle import Record

_SPELLINGS = {"r": "lora_rank", "base_model_name_or_path": "model", "_name_or_path": "model"}
_REFERENCE = re.compile(r"\$\{([\w.]+)\}")
_MOST_REFERENCES = 4
# Every run has these, so a null only means that the file does not know.
_ALWAYS_SET = (
    "model",
    "model_type",
    "architectures",
    "hidden_size",
    "num_hidden_layers",
    "num_layers",
    "num_processes",
    "gpu_model",
)
_ABSOLUTE_PATH = re.compile(r"[/~]|[A-Za-z]:[/\\]|\w+://")
# Through references, a small YAML or pickle file can hold itself, or billions of values.
_DEEPEST, _MOST_VALUES = 8, 100_000
_SETTINGS_PAST_LIMIT = Code(
    "settings-past-limit", "Some settings are too many or nested too deeply, and are not compared."
)


def with_fields(run: Run, fields: dict[str, Any]) -> Run:
    """Add the settings that the run lacks, and remember what must stay private."""
    named = {_SPELLINGS.get(key, key): value for key, value in fields.items()}
    for name in _ALWAYS_SET:
        if named.get(name) is None:
            named.pop(name, None)
    if named.get("max_steps") == -1:
        # The epochs set the length. Another log of such a run may give the resulting number here.
        del named["max_steps"]
    flat = _Flattened(named)
    private = run.private | private_words(fields) | identifying_words(flat.facts.values())
    run = replace(run, all_settings=filled_in(run.all_settings, flat.facts), private=private)
    if flat.whole:
        return run
    return warned(run, _SETTINGS_PAST_LIMIT.notice())


def config_of(fields: dict[str, Any], tie: Tie, file: str = "") -> Config:
    if "model" not in fields:
        fields = {"model" if key == "model_name_or_path" else key: value for key, value in fields.items()}
    flat = with_fields(Run(), fields)
    facts = {name: _resolved(value, flat.all_settings) for name, value in flat.all_settings.items()}
    return Config(tie, file, facts, flat.private)


def _resolved(value: Fact, facts: Facts) -> Fact:
    """With the values for which Hydra's `${name}` stands. What calls a resolver stays as it is."""

    def text_of(reference: re.Match[str]) -> str:
        found = facts.get(reference[1])
        return reference[0] if found is None or isinstance(found, tuple) else str(found)

    for _ in range(_MOST_REFERENCES):
        if not isinstance(value, str) or "${" not in value:
            break
        if whole := _REFERENCE.fullmatch(value):
            value = facts.get(whole[1], value)
        else:
            value = _text(_REFERENCE.sub(text_of, value))
    # People type Python's word for null.
    return None if value == "None" else value


class _Flattened:
    """Level by level, so that a limit costs only the deepest settings."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.facts: Facts = {}
        self.whole = True
        self._room = _MOST_VALUES
        level = {_key(name): value for name, value in fields.items()}
        for _ in range(_DEEPEST):
            below: dict[str, Any] = {}
            for name, value in level.items():
                below |= self._add(_text(name), _unwrapped(value))
            level = below
        if level:
            self.whole = False

    def _add(self, name: str, value: Any) -> dict[str, Any]:
        """Note one setting, and give those inside it."""
        if not isinstance(value, dict | list | tuple | set):
            self.facts[name] = _scalar(value)
            return {}
        if len(value) > self._room:
            self.whole = False
            return {}
        self._room -= len(value)
        if not isinstance(value, dict):
            items = [_unwrapped(item) for item in value]
            if not any(isinstance(item, dict | list | tuple | set) for item in items):
                self.facts[name] = _joined(items)
                return {}
            value = dict(enumerate(items))
        inside = {_key(key): item for key, item in value.items()}
        self.facts[name] = tuple(sorted(inside)) or None
        return {f"{name}.{key}": item for key, item in inside.items()}


def _key(key: object) -> str:
    """A table may be keyed by paths, and a setting's name is shown even where its value is not."""
    text = _text(str(key))
    if _ABSOLUTE_PATH.match(text):
        return f"path_{hashlib.sha256(text.encode()).hexdigest()[:6]}"
    return text


def _unwrapped(value: Any) -> Any:
    """What a pickled object stands for: its fields, an enum's value, or failing those its class."""
    if not isinstance(value, Record):
        return value
    if isinstance(value.arguments, list) and len(value.arguments) == 1:
        return value.arguments[0]
    return value.state if isinstance(value.state, dict) else value.name


def _joined(items: list[Any]) -> Fact:
    words = [str(scalar) for scalar in map(_scalar, items) if scalar is not None]
    # PEFT saves its sets in a random order, which would make equal runs look different.
    if all(isinstance(item, str) for item in items):
        words.sort()
    return _scalar(", ".join(words))


def _scalar(value: Any) -> Setting | None:
    if isinstance(value, str | date):
        return _text(str(value)) or None
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, int | float) and abs(value) < 1e308:
        return value
    return None


@lru_cache(maxsize=1024)
def _text(text: str) -> str:
    """Of a long text, the part that can be shown and a digest of the whole, which still tells two apart."""
    encoded = text.encode(errors="replace")
    if len(text) <= LONGEST_SHOWN:
        return encoded.decode()
    return encoded.decode()[:LONGEST_SHOWN] + hashlib.sha256(encoded).hexdigest()
