"""A store of MLflow or trackio with only its runs, their numbers and the settings that a report may show."""

import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from runcard.common.errors import RuncardError
from runcard.common.masking import without_credentials
from runcard.read.configs.arguments_copy import copy_text
from runcard.read.files import parse_json
from runcard.read.logs.sqlite import files_of
from runcard.read.rows.columns import as_number
from runcard.read.rows.trackers import typed

Row = dict[str, Any]
_OF_LIVE_RUNS = "WHERE run_uuid IN (SELECT run_uuid FROM runs WHERE lifecycle_stage != 'deleted')"


def slim_store(path: Path) -> bytes:
    """One file, which also holds the rows of the write-ahead log."""
    with tempfile.TemporaryDirectory() as scratch:
        # Even reading writes beside a database.
        for file in (path, *files_of(path)):
            if file.exists():
                shutil.copyfile(file, Path(scratch, file.name))
        try:
            with closing(sqlite3.connect(Path(scratch, path.name))) as store:
                store.row_factory = sqlite3.Row
                is_mlflow = store.execute("SELECT 1 FROM sqlite_master WHERE name = 'params'").fetchone()
                return _database(_mlflow(store) if is_mlflow else _trackio(store))
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise RuncardError(f"the database cannot be read: {error}") from error


class _Table:
    """Those of the wanted columns that the store has."""

    def __init__(self, store: sqlite3.Connection, name: str, wanted: str, where: str = "") -> None:
        self.name = name
        there = {column["name"] for column in store.execute(f"PRAGMA table_info({name})")}
        self.columns = [column for column in wanted.split() if column in there]
        query = f"SELECT {', '.join(self.columns)} FROM {name} {where}"
        self.rows: list[Row] = list(map(dict, store.execute(query)))


def _mlflow(store: sqlite3.Connection) -> list[_Table]:
    runs = _Table(store, "runs", "run_uuid name user_id start_time status lifecycle_stage", _OF_LIVE_RUNS)
    runs.rows = [row | {"user_id": None} for row in runs.rows]
    metrics = _Table(store, "metrics", "run_uuid key step value is_nan timestamp", _OF_LIVE_RUNS)
    params = _Table(store, "params", "run_uuid key value", _OF_LIVE_RUNS)
    settings: dict[str, Row] = defaultdict(dict)
    for row in params.rows:
        settings[row["run_uuid"]][str(row["key"])] = typed(str(row["value"]))
    params.rows = []
    for run_id, of_run in settings.items():
        for key, value in showable_settings(of_run).items():
            params.rows.append({"run_uuid": run_id, "key": key, "value": str(value)})
    return [runs, metrics, params]


def _trackio(store: sqlite3.Connection) -> list[_Table]:
    metrics = _Table(store, "metrics", "id run_id run_name step timestamp metrics")
    for row in metrics.rows:
        row["metrics"] = json.dumps(_numbers(dict(parse_json(row["metrics"]))))
    configs = _Table(store, "configs", "run_id run_name config")
    for row in configs.rows:
        row["config"] = json.dumps(showable_settings(dict(parse_json(row["config"]))))
    return [metrics, configs]


def showable_settings(settings: Row) -> Row:
    return dict(json.loads(without_credentials(copy_text(settings))))


def _numbers(logged: Row) -> Row:
    kept: Row = {}
    for key, value in logged.items():
        if isinstance(value, dict):
            kept[key] = _numbers(value)
        elif value is None or as_number(value) is not None:
            kept[key] = value
    return kept


def _database(tables: list[_Table]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as copy:
        for table in tables:
            copy.execute(f"CREATE TABLE {table.name} ({', '.join(table.columns)})")
            places = ", ".join(f":{column}" for column in table.columns)
            copy.executemany(f"INSERT INTO {table.name} VALUES ({places})", table.rows)
            if table.name == "metrics" and "run_uuid" in table.columns:
                copy.execute("CREATE INDEX metrics_by_run ON metrics (run_uuid)")
        copy.commit()
        return copy.serialize()
