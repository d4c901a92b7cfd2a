"""Lines for the end of `.gitignore` files. The user's own lines stay."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from runcard.history.inputs import PRIVATE_FILES
from runcard.read.history_marker import HISTORY_FILE

_BEGIN = "# Written by `runcard init --pages`, which replaces these lines when it is run again."
_END = "# End of runcard's lines."
_EARLIER_LINES = re.compile(rf"(?ms)^{re.escape(_BEGIN)}\r?$.*?^{re.escape(_END)}\r?$\n?")
# W&B also saves the host, the packages and the code. What a report reads of its folder is in the kept copy.
OF_WANDB = ("**/wandb/*", "*.wandb")


def ignore_files(top: Path, runs: Path, history: Path, left_out: Sequence[Path]) -> dict[Path, bytes]:
    """Those with lines to add, or with earlier lines to remove."""
    files = {}
    for folder in dict.fromkeys([top, *_folders_with_rules(top, runs)]):
        file = folder / ".gitignore"
        before = os.fsdecode(file.read_bytes()) if file.is_file() else ""
        text = _EARLIER_LINES.sub("", before)
        # A deeper file's exception would beat the lines at the top.
        if folder == top or re.search("(?m)^!", text):
            lines = [*PRIVATE_FILES, *OF_WANDB]
            lines += [pattern_of(path, folder) for path in left_out if path.is_relative_to(folder)]
            lines += [f"!{pattern_of(history, top)}/"] if folder == top else []
            text += "\n" if text and not text.endswith("\n") else ""
            text += "\n".join([_BEGIN, *lines, _END, ""])
        if text != before:
            files[file] = os.fsencode(text)
    return files


def pattern_of(path: Path, folder: Path) -> str:
    """Matches this path alone. A line break cannot be written, so ? stands for it."""
    parts = PurePosixPath(path.relative_to(folder).as_posix()).parts
    escaped = "".join("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", part) for part in parts)
    return re.sub(r"[\r\n]", "?", escaped)


def _folders_with_rules(top: Path, runs: Path) -> Iterator[Path]:
    """Above and within the runs folder."""
    yield from (top / parent for parent in runs.relative_to(top).parents)
    for folder, subfolders, names in os.walk(runs):
        is_another_project = "pyvenv.cfg" in names or (Path(folder) != top and ".git" in subfolders + names)
        if is_another_project or HISTORY_FILE in names:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
        if ".gitignore" in names:
            yield Path(folder)
