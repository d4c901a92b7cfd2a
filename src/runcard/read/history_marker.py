"""The file that marks a folder as written by `runcard keep`, and gives the version of its format."""

from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.read.files import MAX_SIDECAR_BYTES, parse_json, read_text

HISTORY_FILE = "runcard-history.json"
HISTORY_FORMAT = 1


def require_known_format(folder: Path) -> None:
    path = folder / HISTORY_FILE
    try:
        version = parse_json(read_text(path, MAX_SIDECAR_BYTES))["format"]
        is_newer = version > HISTORY_FORMAT
    except (OSError, RuncardError, ValueError, LookupError, TypeError) as error:
        raise RuncardError(f'{path} is damaged. It should hold {{"format": {HISTORY_FORMAT}}}.') from error
    if is_newer:
        raise RuncardError(f"{folder} was kept by a newer runcard, in format {version}. Upgrade runcard.")
