"""What a rule is, what it finds, and what follows from that."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, Flag, StrEnum, auto
from typing import TYPE_CHECKING

from runcard.diagnose.remedies import Remedy
from runcard.model.project import MeasuredRun
from runcard.names.metrics import Vocabulary
from runcard.names.metrics.roles import Kind, Role

if TYPE_CHECKING:
    from runcard.diagnose.evidence import Evidence

Limits = Mapping[str, float]
# A run that logs one of these samples its own text, as a student does in distillation.
SAMPLES_TEXT = (Role.LENGTH, Role.TRUNCATED, Role.ENDED)
# Stands in a gist for the names of `related`, which are known only once the report is laid out.
RELATED = "{related}"


class NotChecked(Exception):
    """The log lacks what a rule needs. The message says what."""


class Severity(StrEnum):
    ERROR = auto()
    WARNING = auto()
    NOTE = auto()

    @property
    def rank(self) -> int:
        """The gravest has the lowest."""
        return list(Severity).index(self)

    def reaches(self, level: Severity) -> bool:
        return self.rank <= level.rank


class Effect(Flag):
    """What a finding does beyond being shown. Muting it changes none of this."""

    NONE = 0
    # As an error: the verdict is "failed".
    FAILS_RUN = auto()
    # As an error: a run that ends no better than it began is "worsened".
    LOSES_GAINS = auto()
    # As an error: what was logged from its onset on counts in no ranking.
    VOIDS_VALUES = auto()
    # As a warning or an error: an "improved" is in doubt.
    CASTS_DOUBT = auto()
    # As a warning or an error: this run and the related ones are not independent samples.
    MARKS_COPIES = auto()


class Mention(Enum):
    """Where a finding stands in the run's paragraph."""

    # In place of the sentence on the headline, whose numbers it must give.
    FIRST = auto()
    UNLESS_SYMPTOM = auto()
    EVEN_AS_SYMPTOM = auto()
    LAST = auto()


@dataclass(frozen=True)
class Finding:
    severity: Severity
    metrics: tuple[str, ...]
    # Ranges of steps, the most important first. With none, it is about the run as a whole.
    steps: tuple[tuple[int, int], ...]
    # One sentence, for the run's paragraph; and the further numbers behind it.
    gist: str
    detail: str = ""
    # A sentence on the effort that it wasted.
    cost: str = ""
    # Where the evidence picks among the rule's explanations or remedies, these stand in for them.
    means: str = ""
    remedies: tuple[Remedy, ...] = ()
    # The other runs that it is about.
    related: tuple[str, ...] = ()
    restates_verdict: bool = False
    # What became of the run, as a verb, if this ended its progress for good.
    fate: str = ""
    # It shows that the curve of its first metric changed course, so that no one trend describes it.
    tells_of_turn: bool = False
    # Its first step is the last good one, and not the first bad one.
    starts_at_best: bool = False
    quotes_crash: bool = False
    # A clause for the report's lead, if no number of the run can be read without it.
    in_lead: str = ""
    # It may as well be a symptom of what its rule would explain.
    explains_nothing: bool = False
    # Any that it has whatever its severity. Those of its rule are added.
    effects: Effect = Effect.NONE
    # A rule leaves the rest alone. `cause` is the finding of which this one is probably a symptom.
    id: str = ""
    cause: str | None = None

    @property
    def onset(self) -> float:
        return self.steps[0][0] if self.steps else float("-inf")

    @property
    def end(self) -> float:
        return self.steps[0][1] if self.steps else float("inf")

    @property
    def middle(self) -> int | None:
        return sum(self.steps[0]) // 2 if self.steps else None

    @property
    def message(self) -> str:
        return f"{self.gist} {self.detail}".strip()


@dataclass(frozen=True)
class AcrossRuns:
    """A check that sees several runs. It answers for each run that it could check, with None for a pass."""

    find: Callable[[Sequence[MeasuredRun], Limits], Mapping[MeasuredRun, Finding | None]]


@dataclass(frozen=True)
class Rule:
    """Its texts are Markdown with code spans only. They feed the page, `explain` and the docs."""

    id: str
    title: str
    kinds: tuple[Kind, ...]
    check: Callable[[Evidence, Limits], Finding | None] | AcrossRuns
    looks_for: str
    means: str
    remedies: tuple[Remedy, ...]
    # Name, then the default and what it is.
    thresholds: dict[str, tuple[float, str]] = field(default_factory=dict)
    effects: Effect = Effect.NONE
    # A cause explains a symptom that begins while it lasts. Either of the two rules may name the other.
    explains: tuple[str, ...] = ()
    explained_by: tuple[str, ...] = ()
    # A milder finding of this rule explains nothing.
    explains_from: Severity = Severity.NOTE
    dropped_once_explained: bool = False
    # Otherwise, a finding that rests on an evaluation series is marked as doing so.
    names_its_metric: bool = False
    # It is run again once benchmark scores are tied to their runs.
    needs_scores: bool = False
    mention: Mention = Mention.UNLESS_SYMPTOM
    # It is left out of a paragraph that tells one of these, if it is a note or they cover its metric.
    untold_beside: tuple[str, ...] = ()
    # It also runs on any other kind of run that logs one of these.
    also_with: tuple[Role, ...] = ()

    def suits(self, vocabulary: Vocabulary) -> bool:
        if vocabulary.kind in self.kinds:
            return True
        return any(meaning.role in self.also_with for meaning in vocabulary.meanings.values())

    def limits(self, changed: Mapping[str, Limits]) -> Limits:
        defaults = {name: value for name, (value, _) in self.thresholds.items()}
        return defaults | dict(changed.get(self.id, {}))

    def effects_at(self, severity: Severity) -> Effect:
        if severity == Severity.ERROR:
            return self.effects
        if severity == Severity.WARNING:
            return self.effects & (Effect.CASTS_DOUBT | Effect.MARKS_COPIES)
        return Effect.NONE
