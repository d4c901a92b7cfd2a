"""TRL's `completions/completions_STEP.parquet`."""

import re
from importlib.util import find_spec
from pathlib import Path

from runcard.errors import missing_extra
from runcard.model import Completion, Completions
from runcard.readers.completions.columns import MAX_TABLE_BYTES, completions_of

FOLDER = "completions"
FILE = re.compile(r"completions_(\d{1,15})\.parquet")


def files_by_step(run_folder: Path) -> dict[int, Path]:
    files = {}
    for path in sorted((run_folder / FOLDER).glob("*.parquet")):
        if match := FILE.fullmatch(path.name):
            files[int(match[1])] = path
    return files


class ParquetCompletions(Completions):
    def __init__(self, files: dict[int, Path]) -> None:
        self._files = files

    @property
    def steps(self) -> list[int]:
        if not find_spec("pyarrow"):
            raise missing_extra("reading Parquet", "pyarrow")
        return sorted(self._files)

    def at(self, step: int) -> list[Completion]:
        import pyarrow
        import pyarrow.parquet

        try:
            with pyarrow.parquet.ParquetFile(self._files[step]) as file:
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
                    return []
                names = [name for name in file.schema_arrow.names if not name.startswith("image")]
                return completions_of(step, file.read(columns=names).to_pydict())
        except (pyarrow.ArrowException, OSError):
            return []
