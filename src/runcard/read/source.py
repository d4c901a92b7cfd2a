"""Where a run lies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from runcard.common.wording import printable
from runcard.read.completions.kinds import Glance
from runcard.read.file_names import without_suffixes
from runcard.read.logs.format import Format


@dataclass(frozen=True)
class Log:
    """A file, with the format that it is read in."""

    path: Path
    format: Format
    # It has the name that a trainer or a tracker gives its log, and so makes its folder a run.
    is_well_known: bool = False


@dataclass(frozen=True)
class GivenCompletions:
    """A file that `runcard.toml` gives to a run which has its name from within a log."""

    run: str
    path: Path


@dataclass(frozen=True)
class Source:
    """The logs of one run, or one file that holds several runs."""

    root: Path
    name: str
    logs: tuple[Log, ...]
    # The run's folder, or its file if it has no folder of its own.
    place: Path
    # Where its settings may lie.
    folder: Path | None = None
    # Files of what its model wrote. A source may have these and no log.
    completions: tuple[Path, ...] = ()
    # The configs that lie with it, the weightiest first.
    configs: tuple[Path, ...] = ()
    # Git ignores its logs, and they are tables that only their columns make logs.
    is_doubtful: bool = False
    # A log is a link to outside the root, so its text is not quoted.
    linked_out: bool = False
    takes_notes: bool = True
    # They are read only if one of its runs turns out to have that name.
    given: tuple[GivenCompletions, ...] = ()
    # What the start of each of its files of completions showed.
    glances: Mapping[Path, Glance] = field(default_factory=dict, compare=False)

    @property
    def all_completions(self) -> tuple[Path, ...]:
        return (*self.completions, *(file.path for file in self.given))

    def relative(self, path: Path) -> str:
        return relative(path, self.root)

    def name_of(self, file: Path) -> str:
        return self.relative(without_suffixes(file))


def relative(path: Path, root: Path) -> str:
    """How a file is named to the user."""
    return printable(path.relative_to(root).as_posix()).replace("\n", " ")
