"""A run in MLflow's file store: `meta.yaml`, with `metrics/`, `params/` and `tags/` beside it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from runcard.model import Run, Series, warned
from runcard.readers.files import MAX_SIDECAR_BYTES, read_text
from runcard.readers.rows import as_number, check_metric_count, run_of, series_of
from runcard.readers.trackers import trainer_keys, typed, with_config


def is_run_folder(folder: Path) -> bool:
    return os.path.isdir(folder / "metrics")  # noqa: PTH112  Unlike pathlib's, this never raises.


def files_of(meta: Path) -> list[Path]:
    return [path for part in ("metrics", "params") for _, path in _keyed(meta.parent / part)]


def read(meta: Path) -> list[Run]:
    folder, about = meta.parent, read_text(meta, MAX_SIDECAR_BYTES)
    metrics = dict(_keyed(folder / "metrics"))
    check_metric_count(len(metrics))
    params, tags = (
        {key: read_text(path, MAX_SIDECAR_BYTES) for key, path in _keyed(folder / part)}
        for part in ("params", "tags")
    )
    run = trainer_keys(run_of({key: _series(path) for key, path in metrics.items()}))
    run = with_config(run, {key: typed(value) for key, value in params.items()})
    if "lifecycle_stage: deleted" in about:
        run = warned(run, "MLflow marks this run as deleted.")
    private = run.private.union(re.findall(r"^user_id: (\w\S*)", about, re.M))
    return [replace(run, name=tags.get("mlflow.runName", "").strip(), private=private)]


def _keyed(folder: Path) -> Iterator[tuple[str, Path]]:
    """A slash in a key makes a subfolder."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return ((path.relative_to(folder).as_posix(), path) for path in files)


def _series(path: Path) -> Series:
    """A line holds the time, the value and the step. One with no line end is still being written."""
    lines = [[as_number(word) for word in line.split()[:3]] for line in read_text(path).split("\n")[:-1]]
    points = [[number for number in line if number is not None] for line in lines]
    whole = sorted((point for point in points if len(point) == 3), key=lambda point: point[0])
    return series_of([point[2] for point in whole], [point[1] for point in whole])
