"""Tell a file of scores from a log, a config, a data set or saved completions, by its path and its start."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from runcard.common.errors import RuncardError
from runcard.names.benchmarks import benchmark_in_path
from runcard.names.metrics.headings import heading_of, is_further_metric, is_of_training
from runcard.names.metrics.scores import spelled
from runcard.read.completions.kinds import Glance
from runcard.read.configs.names import may_be_config
from runcard.read.files import LFS_POINTER, FileStart, decode, first_bytes, last_bytes, stamp
from runcard.read.scores import tools
from runcard.read.scores.own import documents, keys
from runcard.read.scores.own.origin import NoScores, Origin
from runcard.read.scores.own.values import first_name

if TYPE_CHECKING:
    from runcard.read.scores.own.entries import Entry

SUFFIXES = (*documents.SUFFIXES, ".eval")
START_BYTES = 16 * 1024
# For a file whose first item is longer than that.
_LONG_START_BYTES = 1024**2
_NEVER_SCORES = re.compile(
    r"trainer_state\.json|trainer_log\.jsonl|wandb-(?!summary).*|.*\.table\.json|(tokenizer|vocab|added_tokens)\.json"
    r"|.*\.index\.json|special_tokens_map\.json|package(-lock)?\.json"
)
_KEY = re.compile(r'"([^"\\\n]{1,60})"\s*:(?=\s*(?:["\[{]\s*)?(?:[\d"{]|true|false|null|NaN))')
_OF_OWN_METRIC = re.compile(
    r"^(base|baseline)(_(?!model)|$)|_correct_count$|(?<!learning)_rate$"
    r"|(^|_)(mean|avg|average|std|initial|before|pre)(_|$)|^(sft|dpo|grpo|ppo)$"
)
_TELLING_KEYS = {
    *keys.MARK,
    *keys.NUMBER_RIGHT,
    *("metric", "metrics", "benchmark", "label", "model", "method", "policy"),
}


class Holds(Enum):
    TOOLS_RESULT = auto()
    ITEMS = auto()
    SCORES = auto()
    # Its rewards by step are a curve too.
    SCORES_AND_REWARDS = auto()
    # Only all of it can tell, and it may be a log instead.
    UNCERTAIN = auto()


@dataclass(frozen=True)
class Candidate:
    """A file that may hold scores."""

    root: Path
    path: Path
    holds: Holds
    is_named: bool = False
    # Why it may be private. Its scores then count only if they are tied to a run.
    doubt: str = ""


def place_of(path: Path, root: Path) -> PurePath:
    return PurePath(_folder_name(root.absolute()), *path.parts[len(root.parts) :])


@lru_cache(maxsize=64)
def _folder_name(root: Path) -> str:
    return root.resolve().name or "runs"


def what_it_holds(file: FileStart, place: PurePath, *, is_named: bool = False) -> Holds | None:
    """The file may be a copy of another's start. `place` is as in `Origin`."""
    if place.suffix.lower() not in SUFFIXES or _NEVER_SCORES.fullmatch(place.name):
        return None
    path = file.path.absolute()
    if (version := stamp(path)) is None:
        return None
    first = file.data[:START_BYTES]
    opening = file.text if first == file.data else decode(first)
    if tools.is_result(place, opening):
        return Holds.TOOLS_RESULT
    if place.suffix.lower() not in documents.SUFFIXES:
        return None
    if may_be_config(PurePath(*place.parts[1:])) and not is_named:
        return None
    origin = Origin(path, place, is_asked_for=is_named)
    is_table = place.suffix.lower() in documents.TABLE_SUFFIXES
    goes_on = version[0] > START_BYTES
    is_likely = origin.speaks_of_results or is_named
    if is_likely and first.startswith(LFS_POINTER):
        return Holds.UNCERTAIN
    tail = decode(last_bytes(path, START_BYTES)) if goes_on else ""
    if not (is_table or _has_telling_key(opening) or (goes_on and (is_likely or _has_telling_key(tail)))):
        return None
    from runcard.read.scores.own.scoring import best_entries, scores_of

    try:
        start = documents.start_of(opening, place.suffix, goes_on=goes_on)
        if goes_on and _lacks_a_whole_row(start) and (is_likely or not is_table):
            longer = decode(first_bytes(path, _LONG_START_BYTES))
            start = documents.start_of(longer, place.suffix, goes_on=version[0] > _LONG_START_BYTES)
        entries = best_entries(start, origin)
        if scores_of(entries, origin, ""):
            return _kind_of(entries)
    except NoScores:
        return Holds.UNCERTAIN
    except RuncardError:
        return Holds.UNCERTAIN if is_likely or origin.benchmark else None
    # An object's score may stand after a long list of answers.
    if goes_on and isinstance(start, dict) and not origin.speaks_of_data:
        return Holds.UNCERTAIN if is_likely or _has_telling_key(tail) else None
    return Holds.UNCERTAIN if start is None and is_likely else None


def _kind_of(entries: "list[Entry]") -> Holds:
    if any(entry.marks or entry.is_mean_of_items for entry in entries):
        return Holds.ITEMS
    rewarded = [entry for entry in entries if entry.beside_training]
    steps = {first_name(entry.context, keys.TIME) for entry in rewarded}
    return Holds.SCORES_AND_REWARDS if len(steps) > 1 else Holds.SCORES


def json_has_clue(text: str) -> bool:
    """Without one, a file of up to `START_BYTES` holds no scores."""
    return _has_telling_key(text) or tools.is_json_result(text)


def _has_telling_key(text: str) -> bool:
    return any(map(_is_telling_key, _KEY.findall(text)))


@lru_cache(maxsize=4096)
def _is_telling_key(written: str) -> bool:
    key = spelled(written)
    return bool(
        key in _TELLING_KEYS or heading_of(key) or is_further_metric(key) or _OF_OWN_METRIC.search(key)
    )


def _lacks_a_whole_row(start: object) -> bool:
    return isinstance(start, list) and len(start) < 2


def outranks_completions(holds: Holds | None, seen: Glance, place: PurePath) -> bool:
    """Answers that were marked on a benchmark have text too, but no steps of training."""
    if holds is not Holds.ITEMS:
        return holds is Holds.TOOLS_RESULT
    columns = set(map(spelled, seen.columns))
    if any(map(is_of_training, columns)):
        return False
    if "benchmark" in columns or benchmark_in_path(PurePath(place.name)):
        return "benchmark" in columns or columns.isdisjoint(keys.STEP)
    return not seen.has_steps and Origin(Path(), place).speaks_of_results
