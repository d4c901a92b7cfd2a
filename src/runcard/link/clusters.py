"""Sort things into sets within which nothing is known to differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
# By name. None means unknown, which agrees with any value.
Traits = Mapping[str, object]
_TOLERANCE = 0.1


class Roughly(float):
    """A measured trait, which agrees with values within a tenth of it."""


@dataclass
class _Cluster(Generic[T]):
    traits: dict[str, object]
    members: list[T]

    def admits(self, traits: Traits) -> bool:
        return all(_same(self.traits.get(name, value), value) for name, value in traits.items())


def agreeing(traits_by_item: Mapping[T, Traits]) -> list[list[T]]:
    """Each item joins the first cluster that it agrees with."""
    contested = _contested(traits_by_item)
    clusters: list[_Cluster[T]] = []
    for item, traits in traits_by_item.items():
        known = {name: traits[name] for name in contested if traits.get(name) is not None}
        home = next((cluster for cluster in clusters if cluster.admits(known)), None)
        if home is None:
            clusters.append(_Cluster(known, [item]))
        else:
            home.traits = known | home.traits
            home.members.append(item)
    return [cluster.members for cluster in clusters]


def _contested(traits_by_item: Mapping[T, Traits]) -> set[str]:
    """Of a run's hundreds of settings, few differ from any other run's. Only those need comparing."""
    first_values: dict[str, object] = {}
    contested = set()
    for traits in traits_by_item.values():
        for name, value in traits.items():
            if first_values.setdefault(name, value) != value:
                contested.add(name)
    return contested


def _same(first: object, second: object) -> bool:
    if isinstance(first, Roughly) and isinstance(second, Roughly):
        return abs(first - second) <= _TOLERANCE * max(abs(first), abs(second))
    return first == second
