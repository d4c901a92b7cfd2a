"""A run in MLflow's file store: `meta.yaml`, with `metrics/`, `params/` and `tags/` beside it."""

from dataclasses import replace
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.model.notice import Code
from runcard.model.run import Run, Series, Status, warned
from runcard.read.files import MAX_SIDECAR_BYTES, read_text
from runcard.read.logs.format import Format, Store
from runcard.read.rows.columns import as_number, check_metric_count, run_of, series_of
from runcard.read.rows.times import moment
from runcard.read.rows.trackers import trainer_keys, typed, with_config
from runcard.read.rows.trainings import is_finished

_FILE_UNREADABLE = Code("file-unreadable", "{subject} was not read: {cause}.")
_RUN_DELETED = Code("run-deleted", "MLflow marks this run as deleted.")
# The file store keeps a number, and the database a word. RUNNING tells nothing: a killed run keeps it.
_STATUSES = {"3": Status.FINISHED, "4": Status.CRASHED, "5": Status.STOPPED}
_STATUSES |= {"FINISHED": Status.FINISHED, "FAILED": Status.CRASHED, "KILLED": Status.STOPPED}


def _files_of(meta: Path) -> list[Path]:
    return [*_by_key(meta.parent / "metrics").values(), *_by_key(meta.parent / "params").values()]


def read(meta: Path) -> list[Run]:
    from runcard.read.syntax.safe_yaml import read_yaml

    folder = meta.parent
    metrics = _by_key(folder / "metrics")
    check_metric_count(len(metrics))
    run = trainer_keys(run_of({key: _series(path) for key, path in metrics.items()}))
    run = with_config(run, {key: typed(text) for key, text in _texts(folder / "params").items()})
    try:
        about = read_yaml(meta)
    except RuncardError as error:
        about, run = {}, warned(run, _FILE_UNREADABLE.notice(meta.name, cause=str(error)))
    if about.get("lifecycle_stage") == "deleted":
        run = warned(run, _RUN_DELETED.notice())
    run = with_life(run, about.get("start_time"), about.get("status"))
    name = _texts(folder / "tags").get("mlflow.runName", "").strip()
    user = about.get("user_id")
    return [replace(run, name=name, private=run.private | {user} if isinstance(user, str) else run.private)]


def with_life(run: Run, start_time: object, status: object) -> Run:
    stated = _STATUSES.get(str(status), Status.UNKNOWN)
    # MLflow marks an open run as FINISHED when Python exits, even after an error.
    if is_finished(run) or (stated == Status.FINISHED and run.is_short_of_plan):
        stated = Status.UNKNOWN
    return replace(run, started=moment(start_time), stated_status=stated)


def _by_key(folder: Path) -> dict[str, Path]:
    """A slash in a key makes a subfolder."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path for path in files}


def _texts(folder: Path) -> dict[str, str]:
    return {key: read_text(path, MAX_SIDECAR_BYTES) for key, path in _by_key(folder).items()}


def _series(path: Path) -> Series:
    """A line holds the time, the value and the step. One with no line end is still being written."""
    lines = [[as_number(word) for word in line.split()[:3]] for line in read_text(path).split("\n")[:-1]]
    points = [[number for number in line if number is not None] for line in lines]
    whole = sorted((point for point in points if len(point) == 3), key=lambda point: point[0])
    return series_of([point[2] for point in whole], [point[1] for point in whole])


FORMAT = Format(
    "an MLflow folder",
    read,
    store=Store("meta.yaml", ("metrics", "params", "tags")),
    companions=_files_of,
    stores_name=True,
)
