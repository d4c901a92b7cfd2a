"""Scores that name no benchmark, in a project that keeps a folder for each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.models import starts_as_published
from runcard.names.name import parse
from runcard.names.paths import is_container
from runcard.names.training import says_trained

# A folder with fewer files may be one model's.
_FEWEST_FILES = 3


def with_folders_as_benchmarks(scores: Sequence[Score]) -> list[Score]:
    """Beside `gsm8k/`, the folder `puzzles/` is a benchmark too, and its scores are not those of `chess/`."""
    files_in = defaultdict(set)
    for source in {score.source for score in scores}:
        for folder in PurePosixPath(source).parents[:-1]:
            files_in[folder].add(source)
    full = [folder for folder, files in files_in.items() if len(files) >= _FEWEST_FILES]
    homes = {folder.parent for folder in full if benchmark_named(folder.name).is_well_known}
    benchmark_of: dict[str, str] = {}
    for folder in sorted(full):
        name = parse(folder.name)
        is_of_a_model = says_trained(name.text) or starts_as_published(name.text) or name.role or name.sizes
        if folder.parent in homes and not is_container(folder.name) and not is_of_a_model:
            benchmark_of |= dict.fromkeys(files_in[folder], folder.name)
    return [
        replace(score, benchmark=benchmark_of[score.source])
        if not score.benchmark and score.source in benchmark_of
        else score
        for score in scores
    ]
