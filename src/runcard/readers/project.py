"""The author's own files at the top of a runs folder."""

from collections.abc import Sequence
from pathlib import Path

from runcard.errors import RuncardError
from runcard.readers.files import MAX_SIDECAR_BYTES, cause, read_text
from runcard.settings import SETTINGS_FILE, Settings, parse_settings


def read_settings(roots: Sequence[Path]) -> Settings:
    found = _first(roots, SETTINGS_FILE)
    return parse_settings(found[1]) if found else Settings()


def _first(roots: Sequence[Path], name: str) -> tuple[Path, str] | None:
    """The first root that has the file, and its text."""
    root = next((root for root in roots if (root / name).is_file()), None)
    try:
        return None if root is None else (root, read_text(root / name, MAX_SIDECAR_BYTES))
    except (OSError, RuncardError) as error:
        raise RuncardError(f"{name}: {cause(error)}.") from error
