"""Find runs and read them. Nothing outside this package opens a run's files."""

from dataclasses import replace

from runcard.model import Run, Skipped
from runcard.readers.checkpoints import longest_history
from runcard.readers.discovery import Source, find_sources
from runcard.readers.sidecars import with_sidecars

__all__ = ["Source", "find_sources", "read_source"]


def read_source(source: Source) -> tuple[list[Run], list[Skipped]]:
    run, chosen, failures = longest_history([path for path, _ in source.logs])
    skipped = [Skipped(source.relative(path), reason) for path, reason in failures.items()]
    if run is None or chosen is None:
        return [], skipped
    if source.folder:
        run = with_sidecars(run, [chosen.parent, source.folder])
    return [replace(run, name=source.name, source=source.relative(source.place))], skipped
