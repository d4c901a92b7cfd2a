"""Reports on training runs. The public API is what this file exports; every submodule is private."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from runcard.common.errors import RuncardError

if TYPE_CHECKING:
    from runcard.api import Report
    from runcard.compare.results import Report as Results
    from runcard.model.run import Run

__all__ = ["Run", "RuncardError", "build", "load", "report"]


def load(path: str | PathLike[str]) -> list[Run]:
    """Read the runs under `path`. Each has a `name`, a `source`, `settings` and a `history` DataFrame.

    They are the runs of the report, as `runcard.toml` has them, under their own names. A log that cannot be
    read gives a warning. If nothing is left, `RuncardError` is raised.
    """
    from runcard import pipeline
    from runcard.common.masking import masked
    from runcard.model.run import Unused
    from runcard.scan.remote import local_roots

    with local_roots([_one_path(path)]) as roots:
        project = pipeline.understand(pipeline.Job(roots))
    for item in project.skipped:
        if not isinstance(item, Unused):
            warnings.warn(masked(f"Skipped {item.source}: {item.reason}"), stacklevel=2)
    if not project.runs:
        raise RuncardError("No readable run was found, but only scores. runcard.report() shows them.")
    return [measured.run for measured in project.runs.values()]


def build(
    path: str | PathLike[str],
    out: str | PathLike[str] = "site",
    *,
    title: str | None = None,
    anonymize: bool = False,
) -> Path:
    """Write the report on the runs under `path`, and return the page to open.

    `out` is a folder, or one self-contained file if it ends in `.html`.
    It warns of all that the command does.
    """
    from runcard import delivery
    from runcard.pipeline import Job
    from runcard.scan.remote import local_roots

    with local_roots([_one_path(path)]) as roots:
        _warn(delivery.build(Job(roots, title, anonymize), Path(out)))
    return delivery.front_page(Path(out))


def report(
    paths_or_runs: str | PathLike[str] | Run | Iterable[str | PathLike[str] | Run],
    title: str | None = None,
    anonymize: bool = False,
) -> Report:
    """The report on a path or a run, or on several. It shows itself in a notebook.

    It has `runs`, `summary`, `chart()`, `table()`, `save()` and `export()`.
    """
    from runcard import pipeline
    from runcard.api import Report
    from runcard.pipeline import Job
    from runcard.scan.remote import local_roots

    paths, runs = _paths_and_runs(paths_or_runs)
    with ExitStack() as copies:
        job = Job(copies.enter_context(local_roots(paths)), title, anonymize, runs=runs)
        draft = pipeline.draft_for_pages(job, one_file=True)
        _warn(draft.report)
        return Report(draft, copies.pop_all())


def _warn(results: Results) -> None:
    from runcard.present.pages.terminal import warning_lines

    for line in warning_lines(results):
        warnings.warn(line, stacklevel=3)
    for item in (*results.skipped, *results.withheld):
        warnings.warn(f"Skipped {item.source}: {item.reason}", stacklevel=3)


def _paths_and_runs(given: object) -> tuple[list[str], list[Run]]:
    from runcard.model.run import Run

    # A DataFrame or a dict would give the names of its columns.
    is_several = isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "keys")
    items = list(given) if is_several and isinstance(given, Iterable) else [given]
    if not items:
        raise RuncardError("The list of paths and runs is empty.")
    paths = [_one_path(item) for item in items if not isinstance(item, Run)]
    return paths, list(dict.fromkeys(item for item in items if isinstance(item, Run)))


def _one_path(path: object) -> str:
    if isinstance(path, str | PathLike):
        return str(fspath(path))
    raise RuncardError(
        f"Expected a path, not a {type(path).__name__}. runcard.report() takes a list of paths or runs, "
        "and runcard.Run.from_frame() makes a run of a DataFrame."
    )


def __getattr__(name: str) -> type[Run]:
    """`Run` needs NumPy, which `runcard --help` should not wait for."""
    if name != "Run":
        raise AttributeError(f"module 'runcard' has no attribute '{name}'")
    from runcard.model.run import Run

    return Run
