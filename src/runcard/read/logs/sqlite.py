"""The SQLite stores of MLflow and trackio. They are never written to, not even their side files."""

import math
import shutil
import sqlite3
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.model.run import Run
from runcard.read.files import parse_json
from runcard.read.logs.format import Format
from runcard.read.logs.mlflow_files import with_life
from runcard.read.rows.columns import check_metric_count, run_of, series_of
from runcard.read.rows.launches import launches_in
from runcard.read.rows.times import with_start
from runcard.read.rows.trackers import trainer_keys, typed, with_config, with_steps
from runcard.read.rows.trainings import trainings

_MLFLOW_TABLES, _TRACKIO_TABLES = {"runs", "metrics", "params"}, {"metrics", "configs"}


def files_of(path: Path) -> list[Path]:
    return [path.with_name(f"{path.name}-wal")]


def recognises(path: Path, head: str) -> bool:
    try:
        with _opened(path, with_log=False) as database:
            tables = _tables(database)
    except RuncardError:
        return False
    # A young store may have even its tables only in the write-ahead log.
    young = not tables and head.startswith("SQLite format 3") and files_of(path)[0].exists()
    return tables >= _MLFLOW_TABLES or tables >= _TRACKIO_TABLES or young


def read(path: Path) -> list[Run]:
    with _opened(path, with_log=True) as database:
        tables = _tables(database)
        if not (tables >= _MLFLOW_TABLES or tables >= _TRACKIO_TABLES):
            raise RuncardError("the database is neither MLflow's nor trackio's")
        return list(_mlflow_runs(database) if tables >= _MLFLOW_TABLES else _trackio_runs(database))


@contextmanager
def _opened(path: Path, *, with_log: bool) -> Iterator[sqlite3.Connection]:
    """With a write-ahead log, even reading writes beside the database, so then a copy is read."""
    with ExitStack() as stack:
        address = f"{path.resolve().as_uri()}?immutable=1"
        if with_log and files_of(path)[0].exists():
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            for file in (path, *files_of(path)):
                shutil.copyfile(file, scratch / file.name)
            address = (scratch / path.name).as_uri()
        try:
            yield stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise RuncardError(f"the database cannot be read: {error}") from error


def _tables(database: sqlite3.Connection) -> set[str]:
    """Views do not count: one could run for ever."""
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _if_there(database: sqlite3.Connection, table: str, column: str, otherwise: str = "NULL") -> str:
    columns = {described[1] for described in database.execute(f"PRAGMA table_info({table})")}
    return column if column in columns else otherwise


def _mlflow_runs(database: sqlite3.Connection) -> Iterator[Run]:
    runs = (
        f"SELECT run_uuid, name, user_id, start_time, {_if_there(database, 'runs', 'status')} FROM runs "
        "WHERE lifecycle_stage != 'deleted' ORDER BY start_time"
    )
    metrics = "SELECT key, step, value, is_nan FROM metrics WHERE run_uuid = ? ORDER BY timestamp"
    for run_id, name, user, start_time, status in database.execute(runs).fetchall():
        points = defaultdict(list)
        for key, step, value, is_nan in database.execute(metrics, [run_id]):
            points[str(key)].append((step, _mlflow_value(value, is_nan)))
        check_metric_count(len(points))
        run = trainer_keys(run_of({key: series_of(*zip(*pairs)) for key, pairs in points.items()}))
        params = database.execute("SELECT key, value FROM params WHERE run_uuid = ?", [run_id])
        run = with_config(run, {str(key): typed(str(value)) for key, value in params})
        run = with_life(run, start_time, status)
        yield replace(run, name=str(name or run_id), private=run.private | {str(user or "")})


def _mlflow_value(stored: float, is_nan: bool) -> float:
    """MLflow stores NaN as a flagged 0, and infinity as the largest double."""
    if is_nan:
        return math.nan
    return math.copysign(math.inf, stored) if abs(stored) == sys.float_info.max else stored


def _trackio_runs(database: sqlite3.Connection) -> Iterator[Run]:
    def key_of(table: str) -> str:
        """Names need not be unique once there are ids."""
        return _if_there(database, table, "run_id", "run_name")

    rows: dict[tuple[Any, Any], list[dict[str, Any]]] = defaultdict(list)
    timestamp = _if_there(database, "metrics", "timestamp")
    for key, name, step, time, logged in database.execute(
        f"SELECT {key_of('metrics')}, run_name, step, {timestamp}, metrics FROM metrics ORDER BY id"
    ):
        rows[key, name].append({"step": step, "timestamp": time} | parse_json(logged))
    configs = dict(database.execute(f"SELECT {key_of('configs')}, config FROM configs").fetchall())
    for (key, name), of_run in rows.items():
        config = {} | parse_json(configs.get(key, "{}"))
        yield from trackio_runs(str(name), of_run, config)


def trackio_runs(name: str, rows: list[dict[str, Any]], config: dict[str, Any]) -> list[Run]:
    launches = launches_in(with_steps(rows))
    timed = [with_start(run, rows[span.start : span.stop]) for span, run in launches.items()]
    runs = [with_config(trainer_keys(run), config) for run in trainings(timed)]
    user = str(config.get("_Username") or "")
    return [replace(run, name=name, private=run.private | {user}) for run in runs]


FORMAT = Format(
    "an MLflow or trackio database",
    read,
    suffixes=(".db", ".sqlite", ".sqlite3"),
    recognises=recognises,
    always_fetched=r".*\.(db|sqlite3?)(-wal)?",
    companions=files_of,
)
