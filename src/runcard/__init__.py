"""Reports on training runs. The public API is what this file exports; every submodule is private."""

from __future__ import annotations

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from runcard.errors import RuncardError

if TYPE_CHECKING:
    from runcard.model import Run

__all__ = ["RuncardError", "build", "load"]


def load(path: str | PathLike[str]) -> list[Run]:
    """Read the runs under `path`. Each has a `name`, a `source`, `settings` and a `history` DataFrame.

    A log that cannot be read gives a warning. If no run is left, `RuncardError` is raised.
    """
    from runcard import pipeline
    from runcard.readers.finding.remote import local_roots

    with local_roots([fspath(path)]) as (root,):
        return pipeline.load(root)


def build(
    path: str | PathLike[str],
    out: str | PathLike[str] = "site",
    *,
    title: str | None = None,
    anonymize: bool = False,
) -> Path:
    """Write the report on the runs under `path`, and return the page to open.

    `out` is a folder, or one self-contained file if it ends in `.html`.
    """
    from runcard import pipeline
    from runcard.examination import Job
    from runcard.readers.finding.remote import local_roots

    with local_roots([fspath(path)]) as roots:
        pipeline.build(Job(roots, title, anonymize), Path(out))
    return pipeline.front_page(Path(out))
