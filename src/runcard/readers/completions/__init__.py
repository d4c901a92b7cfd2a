"""Find the completions that a run saved. None is read until it is asked for."""

from pathlib import Path

from runcard.model import Completions
from runcard.readers.completions import lines, parquet


def places_of_completions(folder: Path) -> list[Path]:
    return [folder / parquet.FOLDER, folder / lines.FILE]


def holds_completions(file_name: str) -> bool:
    return file_name == lines.FILE or bool(parquet.FILE.fullmatch(file_name))


def completions_in(folder: Path) -> Completions | None:
    if files := parquet.files_by_step(folder):
        return parquet.ParquetCompletions(files)
    file = folder / lines.FILE
    return lines.LineCompletions(file) if file.is_file() and file.stat().st_size > 0 else None
