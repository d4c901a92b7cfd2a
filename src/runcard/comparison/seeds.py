"""Find the runs that differ only in their seed."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence

from runcard.comparison.sweep import meaningful_settings, peak_rate
from runcard.comparison.tasks import Roughly, agreeing
from runcard.naming import without_seed
from runcard.results import Result


def seed_groups(results: Sequence[Result]) -> list[tuple[str, list[int]]]:
    """Each group's name and positions. Every run is in one."""
    by_stem, unmarked = defaultdict(list), []
    for position, result in enumerate(results):
        if (stem := without_seed(result.run.name)) is not None:
            by_stem[stem].append(position)
        else:
            unmarked.append(position)
    groups = [(stem, members) for stem, alike in by_stem.items() for members in _alike(results, alike)]
    seeded = [position for position in unmarked if "seed" in results[position].run.settings]
    for members in _alike(results, seeded):
        # A seed that comes twice shows that something else differs, which the settings do not hold.
        if len({results[position].run.settings["seed"] for position in members}) == len(members):
            names = [results[position].run.name for position in members]
            groups.append((_shared_start(names), members))
    grouped = {position for _, members in groups for position in members}
    groups += [("", [position]) for position in range(len(results)) if position not in grouped]
    return [
        (
            name or f"{results[members[0]].run.name} and its seeds"
            if members[1:]
            else results[members[0]].run.name,
            members,
        )
        for name, members in groups
    ]


def _alike(results: Sequence[Result], positions: list[int]) -> list[list[int]]:
    traits = []
    for result in (results[position] for position in positions):
        rate = peak_rate(result)
        traits.append(meaningful_settings(result) | {"logged rate": None if rate is None else Roughly(rate)})
    return [[positions[at] for at in cluster] for cluster in agreeing(traits)]


def _shared_start(names: list[str]) -> str:
    """Up to the last separator that all the names share."""
    match = re.match(r".*[-_ /]", os.path.commonprefix(names))  # noqa: RUF071
    return match[0].strip("-_ /") if match else ""
