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
from runcard.model.score import CONDITIONS, Asked, Items, ItemText, Questions, Scale, Score
from runcard.read.files import parse_json, read_bytes
from runcard.read.scores.tools.conditions import digest
from runcard.read.scores.tools.fields import mapping, number

# Some tools compute in single precision.
_TOLERANCE = 1e-6
# How near to a whole number a count must come out. Only an error with all its digits gets there.
_WHOLE = 1e-7
_MOST_ITEMS = 1_000_000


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
    inferred = None if score.n else _count_behind(score.value, score.error)
    return replace(score, n=inferred, n_is_inferred=True) if inferred else score


def by_its_error(score: Score) -> Score:
    """For items that are not independent, or do not weigh the same: their count would claim too much."""
    stated = {"items": str(score.n)} if score.n else {}
    return replace(score, n=None, n_is_inferred=False, items=None, protocol=score.protocol | stated)


def _count_behind(share: float, error: float | None) -> int | None:
    """For n items that are right or wrong, error² = share (1 - share) / (n - 1).

    It is trusted only if both n and the number of right items come out whole.
    """
    if error is None or not 0 < share < 1 or not 1 / _MOST_ITEMS < error < 1:
        return None
    items = share * (1 - share) / error**2 + 1
    are_whole = all(abs(count - round(count)) < _WHOLE for count in (items, items * share))
    # An error such as 0.05 was rounded, and would fit by chance.
    return round(items) if are_whole and items < _MOST_ITEMS and error != round(error, 6) else None


def as_group(group: Score, parts: Sequence[Score], tolerance: float = _TOLERANCE) -> Score:
    """With the count, the items and the protocol that follow from those of its subtasks."""
    if not parts:
        return group
    counts = [part.n for part in parts if part.n is not None]
    is_counted = len(counts) == len(parts)
    scales = {part.scale for part in parts}
    group = replace(
        group,
        n=sum(counts) if is_counted else group.n,
        n_is_inferred=is_counted and any(part.n_is_inferred for part in parts),
        scale=parts[0].scale if len(scales) == 1 else group.scale,
        protocol=_protocol_of_all(parts) | group.protocol,
        asked=_asked_in_all(parts),
    )
    if len(set(counts)) > 1 and (error := _error_of_plain_mean(group, parts, tolerance)):
        return by_its_error(replace(group, error=error))
    return with_items(group, _union(parts), tolerance)


def _protocol_of_all(parts: Sequence[Score]) -> dict[str, str]:
    protocol = {
        name: value
        for name, value in parts[0].protocol.items()
        if all(part.protocol.get(name) == value for part in parts)
    }
    for name in CONDITIONS:
        values = sorted({part.protocol[name] for part in parts if name in part.protocol})
        if values:
            protocol[name] = values[0] if len(values) == 1 else f"mixed {digest(values)}"
    return protocol | {"subtasks": digest(sorted(part.benchmark for part in parts))}


def _asked_in_all(parts: Sequence[Score]) -> Asked | None:
    asked = [part.asked for part in parts if part.asked]
    if len(asked) < len(parts):
        return None
    kind = " ".join(sorted({of_part.kind for of_part in asked}))
    return Asked(kind, np.unique(np.concatenate([of_part.keys for of_part in asked])))


def _error_of_plain_mean(group: Score, parts: Sequence[Score], tolerance: float) -> float | None:
    """None unless each subtask has the same weight. Older tools state the error of a weighted mean for it."""
    errors = [part.error for part in parts if part.error is not None]
    values, sizes = [part.value for part in parts], [part.n or 1 for part in parts]
    if len(errors) < len(parts) or abs(np.mean(values) - group.value) > tolerance:
        return None
    error = math.hypot(*errors) / len(parts)
    may_be_weighted = abs(np.average(values, weights=sizes) - group.value) <= tolerance
    return None if may_be_weighted and not math.isclose(group.error or 0, error) else error


def _union(parts: Sequence[Score]) -> Items | None:
    """On the scale of the file."""
    of_parts, values = [], []
    for part in parts:
        if part.items is None:
            return None
        of_parts.append(part.items)
        values.append(part.items.values * (100 if part.scale is Scale.PERCENT else 1))
    keys, places = np.unique(np.concatenate([items.keys for items in of_parts]), return_index=True)
    return Items(keys, np.concatenate(values)[places], _QuestionsOfParts(tuple(of_parts)))


@dataclass(frozen=True)
class _QuestionsOfParts(Questions):
    parts: tuple[Items, ...]

    def texts(self, keys: Sequence[int]) -> list[ItemText]:
        wanted = np.array(keys, dtype=np.uint64)
        found: dict[int, ItemText] = {}
        for part in self.parts:
            held = wanted[np.isin(wanted, part.keys)].tolist()
            if held and part.questions:
                found.update(zip(held, part.questions.texts(held)))
        return [found.get(key, ItemText()) for key in wanted.tolist()]
