"""The values of a directive's options, checked."""

import math
import re
from collections.abc import Mapping, Sequence

from runcard.common.errors import RuncardError, suggest
from runcard.common.wording import counted, listed
from runcard.present.charts.figures import Limits

Options = Mapping[str, str]
AUTO = "auto"


def one_of(name: str, value: str, allowed: Sequence[str]) -> str:
    if value not in allowed:
        raise RuncardError(f"{name} must be {listed(allowed).replace(' and ', ' or ')}.")
    return value


def choice(options: Options, name: str, allowed: Sequence[str]) -> str | None:
    return one_of(name, options[name], allowed) if name in options else None


def is_on(options: Options, name: str, *, default: bool) -> bool:
    value = choice(options, name, ("on", "off"))
    return default if value is None else value == "on"


def refuse(options: Options, names: Sequence[str], what: str) -> None:
    for name in names:
        if name in options:
            raise RuncardError(f"{name}= does not go with {what}.")


def per_panel(options: Options, name: str, panels: int) -> list[str]:
    """One value stands for all panels."""
    text = options.get(name, AUTO)
    values = [value.strip() for value in text.split(",")] if panels > 1 else [text]
    if len(values) == 1:
        return values * panels
    if len(values) != panels:
        raise RuncardError(
            f"{name} has {counted(len(values), 'value')} for {counted(panels, 'panel')}. "
            f"Give one for all or one for each, with {AUTO} where you have no wish."
        )
    return values


def limits(name: str, text: str) -> Limits | None:
    if text == AUTO:
        return None
    try:
        low, high = map(float, text.split(".."))
    except ValueError:
        raise RuncardError(f"{name} must be two numbers, as in {name}=0..100.") from None
    if not (math.isfinite(high - low) and low < high):
        raise RuncardError(f"{name} must go from a lower number to a higher one.")
    return low, high


def decimals(options: Options) -> int | None:
    if "decimals" not in options:
        return None
    if not re.fullmatch("[0-9]", options["decimals"]):
        raise RuncardError("decimals must be from 0 to 9.")
    return int(options["decimals"])


def label_pairs(options: Options) -> dict[str, str]:
    """From `labels="old: New, other: Another"`. The old name may hold a colon itself."""
    labels = {}
    for pair in filter(str.strip, options.get("labels", "").split(",")):
        old, _, new = (part.strip() for part in pair.rpartition(": " if ": " in pair else ":"))
        if not old or not new:
            raise RuncardError('labels must be pairs, as in labels="old name: New name, other: Another".')
        labels[old] = new
    return labels


def new_labels(options: Options, known: Sequence[str], shown_names: Mapping[str, str]) -> dict[str, str]:
    """By the name that is shown. The author may call a run by its own."""
    labels = {}
    for old, new in label_pairs(options).items():
        name, bracket, seeds = old.partition(" (n=")
        renamed = shown_names.get(name, name) + bracket + seeds
        shown = renamed if renamed in known else old
        if shown not in known:
            raise RuncardError(f"nothing here is labelled '{old}'. {suggest(old, known)}")
        labels[shown] = new
    return labels


def check_distinct(names: Sequence[str], labels: Mapping[str, str]) -> None:
    """Two lines of one name would be drawn as one."""
    shown = [labels.get(name, name) for name in set(names)]
    for label in labels.values():
        if shown.count(label) > 1:
            raise RuncardError(f"the label '{label}' would stand for two things.")
