"""All that a format may declare about itself. No code outside its own file names a format."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.model.run import Run
from runcard.read.file_names import parts_by_log


class FalseStart(RuncardError):
    """A sound log of a launch that ended before its first metric."""


class NothingLogged(FalseStart):
    """A sound log that was opened and never written to. That is no loss if another launch got going."""


@dataclass
class Readings:
    """What came of some logs of one format."""

    runs: dict[Path, list[Run]] = field(default_factory=dict)
    failures: dict[Path, RuncardError | OSError] = field(default_factory=dict)


@dataclass(frozen=True)
class Store:
    """A run that is a whole folder. Nothing in it is searched for further runs."""

    # The file that stands for the run, if the first of `folders` lies beside it.
    marker: str
    folders: tuple[str, ...]


@dataclass(frozen=True)
class RunFolder:
    """A folder that a tracker makes for each run. It is one run, even without the tracker's own log."""

    pattern: str
    # The subfolder with the other logs, and the file in it that holds only the last row.
    files: str
    summary: str
    # Whether it repeats another beside it.
    is_copy: Callable[[Path], bool]
    # From the folder and the run's settings. Empty if they do not tell.
    name_of: Callable[[Path, Mapping[str, object]], str]


@dataclass(frozen=True)
class Format:
    """One format of logs: how it is found, and how it is read."""

    title: str
    read: Callable[[Path], list[Run]]
    # How many times as long a byte takes to read as one of JSON. It decides whether workers are started.
    cost: int = 1

    # A file whose name matches this makes its folder a run.
    well_known: str = ""
    store: Store | None = None
    run_folder: RunFolder | None = None
    # Any other file with one of these suffixes is a log if `recognises` says so, given its start.
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[Path, str], bool] | None = None
    # A quick test that spares most other files the question. It gets the ASCII of their start, in lower case.
    has_clue: Callable[[str], object] = lambda _: True
    # `recognises` also gets the end of the file, and then the lines in between that name a metric.
    recognised_anywhere: bool = False
    # It is asked before the others, which would mistake its files for theirs.
    recognised_first: bool = False
    # Its files are of another format too, and that is the one which their suffix alone suggests.
    special_case: bool = False
    # Names of files that are fetched from an archive or URL unseen, since their start does not tell.
    always_fetched: str = ""

    # Further files that belong to a log.
    companions: Callable[[Path], list[Path]] | None = None
    # Whether a log in its folder is the copy that it kept of the console.
    is_own_console: Callable[[Path], bool] | None = None
    # Logs in subfolders of these names are those of the folder above.
    split_folders: tuple[str, ...] = ()
    # A folder that has one is a run of its own, even where it looks like another run's log folder.
    marks_own_run: bool = False
    # Loose files for which this gives the same path are read as one, which is named after that path.
    shared_place: Callable[[Path], Path] | None = None
    # Neighbouring folders that hold a log of the same name are launches of one run.
    folder_per_launch: bool = False
    # For logs of one run that must be seen together. Without it, each is read on its own.
    read_together: Callable[[Sequence[Path]], Readings] | None = None
    # `read_together` takes `train.log.1` and `train.log` for parts of one text.
    rotates: bool = False
    # Its files are seldom meant as logs. One joins any other log of the same name, and never takes that name.
    incidental: bool = False
    # Settings are looked for beside the very file that was read, before anywhere else.
    settings_beside: bool = False
    # Its folder is named by an id, so the name that it stores is better.
    stores_name: bool = False
    # A run's name, if it has one, only tells it from the other trainings of its file.
    labels_trainings: bool = False
    # People copy such a file with its outputs, so two of them may show one training.
    gets_copied: bool = False

    def __reduce__(self) -> tuple[Callable[[str], "Format"], tuple[str]]:
        """A worker must get its own format of this title. A copy would not equal it, and go unread."""
        return _titled, (self.title,)


def _titled(title: str) -> Format:
    from runcard.read.logs import FORMATS

    (known,) = (known for known in FORMATS if known.title == title)
    return known


def read_each(read: Callable[[Path], list[Run]], paths: Iterable[Path]) -> Readings:
    """A file that fails, or holds no metrics, costs the others nothing."""
    readings = Readings()
    for path in paths:
        try:
            runs = [run for run in read(path) if run.series or run.totals]
        except (RuncardError, OSError) as error:
            readings.failures[path] = error
            continue
        if runs:
            readings.runs[path] = runs
        else:
            readings.failures[path] = RuncardError("it holds no metrics with a step")
    return readings


def read_rotated(read: Callable[[Sequence[Path]], list[Run]], paths: Iterable[Path]) -> Readings:
    """`read` gets the parts of a log, the oldest first. What it gives stands under the newest."""
    by_newest = {parts[-1]: parts for parts in parts_by_log(paths).values()}
    return read_each(lambda newest: read(by_newest[newest]), by_newest)
