"""Lines for the end of `.gitignore` files. They are tried on copies, so git itself says what they do."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from runcard.hosting.git import Repository

_BEGIN = "# Written by `runcard init --pages`, which replaces these lines when it is run again."
_END = "# End of runcard's lines."
_EARLIER_LINES = re.compile(rf"(?ms)^{re.escape(_BEGIN)}\r?$.*?^{re.escape(_END)}\r?$\n?")
_TOP = PurePosixPath()

# Weights, optimiser states and pickles. `training_args.bin` holds the hub token.
_BINARY_SUFFIXES = """bin safetensors pt pth ckpt distcp gguf onnx h5 keras msgpack nemo npz
    pkl pickle joblib dill"""
NEVER_TAKEN = (
    *(f"*.{suffix}" for suffix in _BINARY_SUFFIXES.split()),
    "*.data-[0-9]*-of-[0-9]*",
    ".metadata",
    ".env",
    ".netrc",
    "wandb-metadata.json",
)
# W&B also saves the packages, the code and its own logs. Of its folder, only what is read is taken.
TAKEN_IF_READ = ("**/wandb/*", "*.wandb")
# These are taken from later runs too, in folders that the user ignores.
_SURE_LOGS = ("trainer_state.json", "*.tfevents.*", "runcard-record.json", "runcard-record.jsonl")


class IgnoreRules:
    """Paths are relative to the top of the repository. `scratch` is an empty folder."""

    def __init__(self, repository: Repository, runs: PurePosixPath, scratch: Path) -> None:
        self._repository, self._runs, self._scratch = repository, runs, scratch
        self._before = {_TOP: ""} | _ignore_files(repository.top, runs)
        self._lines: dict[PurePosixPath, list[str]] = {folder: [] for folder in self._before}

    def ignored(
        self, files: Iterable[PurePosixPath] = (), folders: Sequence[PurePosixPath] = ()
    ) -> set[PurePosixPath]:
        """By the user's lines, and those added so far."""
        for folder in (*folders, *self._lines):
            (self._scratch / folder).mkdir(parents=True, exist_ok=True)
        for folder in self._lines:
            (self._scratch / folder / ".gitignore").write_bytes(self._content(folder))
        return self._repository.ignored({*files, *folders} - {_TOP}, self._scratch)

    def protect(self) -> None:
        """Keep private files out, and let the sure logs of later runs in."""
        # A deeper file's exception would beat lines that are added above it.
        with_exceptions = [folder for folder, text in self._before.items() if re.search("(?m)^!", text)]
        for folder in self.ignored(folders=with_exceptions):
            # Git never read this file, and will once its folder is opened.
            self._lines[folder].append("*")
        self._take_later_runs()
        for folder in {_TOP, *with_exceptions}:
            self._lines[folder] += [*NEVER_TAKEN, *TAKEN_IF_READ]

    def take(self, files: Sequence[PurePosixPath], folders: Sequence[PurePosixPath] = ()) -> None:
        """Git does not look into an ignored folder. So each is opened, and all that it holds is ignored."""
        on_the_way = {parent for path in (*files, *folders) for parent in path.parents}.union(folders)
        for path in sorted(self.ignored(files, list(on_the_way))):
            if path in on_the_way:
                self._add(path, "!{}/", "{}/*")
            else:
                self._add(path, "!{}")

    def leave_out(self, files: Iterable[PurePosixPath]) -> None:
        for path in sorted(files):
            self._add(path, "{}")

    def files(self) -> dict[Path, bytes]:
        """Those with lines to add, or with earlier lines to remove."""
        return {
            self._repository.top / folder / ".gitignore": self._content(folder)
            for folder, lines in self._lines.items()
            if lines or _EARLIER_LINES.search(self._before[folder])
        }

    def _take_later_runs(self) -> None:
        run = self._runs / "any-later-run"
        checkpoint = run / "checkpoint-1"
        ignored = self.ignored(folders=[run, checkpoint])
        if run in ignored and self._runs != _TOP:
            opened = "*"
        elif checkpoint in ignored and run not in ignored:
            opened = "**/checkpoint-*"
        else:
            return
        self.take([], [self._runs])
        folder = self._deciding_folder(run)
        inside = f"{pattern_of(self._runs.relative_to(folder))}/{opened}"
        self._lines[folder] += [f"!{inside}/", f"{inside}/**", f"!{inside}/**/"]
        self._lines[folder] += [f"!{inside}/**/{name}" for name in _SURE_LOGS]

    def _add(self, path: PurePosixPath, *forms: str) -> None:
        folder = self._deciding_folder(path)
        self._lines[folder] += [form.format(pattern_of(path.relative_to(folder))) for form in forms]

    def _deciding_folder(self, path: PurePosixPath) -> PurePosixPath:
        """The nearest `.gitignore` has the last word."""
        return next(folder for folder in path.parents if folder in self._lines)

    def _content(self, folder: PurePosixPath) -> bytes:
        text = _EARLIER_LINES.sub("", self._before[folder])
        if self._lines[folder]:
            if text and not text.endswith("\n"):
                text += "\n"
            text += "\n".join([_BEGIN, *self._lines[folder], _END, ""])
        return os.fsencode(text)


def pattern_of(path: PurePosixPath) -> str:
    """Matches this path alone. A line break cannot be written, so ? stands for it."""
    escaped = "".join("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", part) for part in path.parts)
    return re.sub(r"[\r\n]", "?", escaped)


def _ignore_files(top: Path, runs: PurePosixPath) -> dict[PurePosixPath, str]:
    """The text of each above and within the runs folder, by its folder."""
    folders = [top / parent for parent in runs.parents]
    for folder, subfolders, names in os.walk(top / runs):
        is_another_project = "pyvenv.cfg" in names or (Path(folder) != top and ".git" in subfolders + names)
        if is_another_project:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
        folders.append(Path(folder))
    return {
        PurePosixPath(folder.relative_to(top).as_posix()): os.fsdecode((folder / ".gitignore").read_bytes())
        for folder in folders
        if (folder / ".gitignore").is_file()
    }
