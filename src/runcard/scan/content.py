"""The record of what one file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from runcard.config.settings import FileKind, FileRule
from runcard.model.decision import Clue
from runcard.read.completions.kinds import Glance
from runcard.read.logs.format import Format
from runcard.read.scores.recognising import Holds


class Nothing(Enum):
    """Why a file gives nothing of its own."""

    # No reader takes files of its name.
    OTHER_FORMAT = auto()
    # It is small, and has none of the words that some reader looks for.
    NO_KEYWORD = auto()
    # The readers were asked, and none knows it.
    UNRECOGNISED = auto()
    # An evaluation tool wrote it along with a result, with which it is read.
    COMPANION = auto()
    # It may hold results, and cannot be read.
    UNREADABLE = auto()
    # It would be used, but `runcard.toml` says not to.
    DECLARED = auto()
    # It would be used, but it is a tutorial or a fixture that came with a framework.
    OF_FRAMEWORK = auto()


@dataclass(frozen=True)
class Content:
    """A file may hold several things, each with what its reader needs to know."""

    log: Format | None = None
    scores: Holds | None = None
    completions: Glance | None = None
    # By its path. Only linking opens it.
    may_be_config: bool = False
    # Its name is that of a trainer's or a tracker's log.
    is_well_known: bool = False
    # For each kind that a reader saw in it, also one that was outranked or overruled.
    clues: Mapping[FileKind, Clue] = field(default_factory=dict)
    rule: FileRule | None = None
    # It is a console's or a notebook's output that prints scores. Of a log, only reading will tell.
    may_print_scores: bool = False
    why_nothing: Nothing | None = None
    # What the user is to be told, if it is `UNREADABLE`.
    problem: str = ""

    @property
    def holds(self) -> list[FileKind]:
        scores = self.scores or (self.may_print_scores and not self.log)
        found = {FileKind.LOG: self.log, FileKind.SCORES: scores, FileKind.COMPLETIONS: self.completions}
        return [kind for kind, held in found.items() if held]
