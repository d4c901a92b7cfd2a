"""Give a score its items, but only if they add up to it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from runcard.common.errors import RuncardError
from runcard.model.score import Items, Questions, Scale, Score
from runcard.read.files import parse_json, read_bytes
from runcard.read.scores.tools.fields import mapping, number
from runcard.read.scores.tools.measures import count_behind

# Some tools compute in single precision.
_TOLERANCE = 1e-6


def json_rows(path: Path) -> Iterator[dict[str, Any]]:
    """JSON Lines, or one array of rows."""
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    try:
        if data.startswith(b"["):
            yield from map(mapping, parse_json(data))
            return
        for line in BytesIO(data):
            if not line.isspace():
                yield mapping(parse_json(line))
    except ValueError as error:
        raise RuncardError("the file of samples is damaged") from error


def outcome_of(value: Any) -> float:
    if isinstance(value, bool):
        return float(value)
    found = number(value)
    return math.nan if found is None else found


def numbered(questions: Iterable[str]) -> list[str]:
    """Names for items that have no id. Two of them may ask the same."""
    seen: Counter[str] = Counter()
    names = []
    for question in questions:
        seen[question] += 1
        names.append(f"{seen[question]}\0{question}")
    return names


def with_items(score: Score, items: Items | None, tolerance: float = _TOLERANCE) -> Score:
    if items is None or not len(items) or score.n not in (None, len(items)):
        return score
    if not math.isclose(items.values.mean(), score.value, rel_tol=_TOLERANCE, abs_tol=tolerance):
        return score
    scale = score.scale
    shares = items.values / 100 if scale is Scale.PERCENT else items.values
    if shares.min() < 0 or shares.max() > 1 + _TOLERANCE:
        scale = Scale.OTHER
    elif scale is Scale.PERCENT:
        items = replace(items, values=shares)
    return replace(score, items=items, n=len(items), scale=scale)


def counted(score: Score) -> Score:
    """Some versions state no number of items, but an error that gives it away."""
    return score if score.n else replace(score, n=count_behind(score.value, score.error))


def as_group(group: Score, parts: Sequence[Score], tolerance: float = _TOLERANCE) -> Score:
    """With the count, the items and the protocol that follow from those of its subtasks."""
    if not parts:
        return group
    shared = {
        name: value
        for name, value in parts[0].protocol.items()
        if all(part.protocol.get(name) == value for part in parts)
    }
    counts = [part.n for part in parts if part.n is not None]
    scales = {part.scale for part in parts}
    group = replace(
        group,
        n=sum(counts) if len(counts) == len(parts) else group.n,
        scale=parts[0].scale if len(scales) == 1 else group.scale,
        protocol=shared | group.protocol,
    )
    return with_items(group, _union(parts), tolerance)


def _union(parts: Sequence[Score]) -> Items | None:
    """On the scale of the file."""
    each, values = [], []
    for part in parts:
        if part.items is None:
            return None
        each.append(part.items)
        values.append(part.items.values * (100 if part.scale is Scale.PERCENT else 1))
    keys, places = np.unique(np.concatenate([items.keys for items in each]), return_index=True)
    return Items(keys, np.concatenate(values)[places], _QuestionsOfParts(tuple(each)))


@dataclass(frozen=True)
class _QuestionsOfParts(Questions):
    parts: tuple[Items, ...]

    def of(self, keys: Sequence[int]) -> list[str]:
        wanted = np.array(keys, dtype=np.uint64)
        found: dict[int, str] = {}
        for part in self.parts:
            own = wanted[np.isin(wanted, part.keys)].tolist()
            if own and part.questions:
                found.update(zip(own, part.questions.of(own)))
        return [found.get(key, "") for key in wanted.tolist()]
