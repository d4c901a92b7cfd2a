"""Sentences in which names stay apart from the text, so that a page can link them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from runcard.common.wording import capital, code_span, counted
from runcard.compare.results import Experiment, Group, Origin, RunResult, Varied
from runcard.compare.score_results import Model
from runcard.model.claim import Subject
from runcard.model.evaluation import Column
from runcard.names.words import pieces_in
from runcard.present.prose.labels import setting_text
from runcard.present.prose.short_names import short_names

_MOST_NAMED, _MOST_WORDS_IN_NAME = 2, 6


@dataclass(frozen=True)
class Piece:
    """A stretch of text, with code spans in backticks. If it is a name, `runs` are those it stands for."""

    text: str
    runs: tuple[RunResult, ...] = ()
    # Or else the row of scores that it stands for.
    model: Model | None = None


Words = list[Piece]


def words(*parts: str | Piece | Words) -> Words:
    joined: Words = []
    for part in parts:
        if isinstance(part, list):
            joined += part
        elif part:
            joined.append(Piece(part) if isinstance(part, str) else part)
    return joined


def in_a_row(parts: list[Words], last: str = " and ") -> Words:
    joined = parts[0]
    for at, part in enumerate(parts[1:], 2):
        joined = words(joined, last if at == len(parts) else ", ", part)
    return joined


def opened(sentence: Words) -> Words:
    """With a capital. It must not begin with a name."""
    first, *rest = sentence
    return [replace(first, text=capital(first.text)), *rest]


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


class Speaker:
    """Names what a passage speaks of, and remembers what it has said, so that no number comes twice."""

    def __init__(
        self, groups: Sequence[Group], models: Sequence[Model], experiments: Sequence[Experiment]
    ) -> None:
        self.runs = [member for group in groups for member in group.members]
        self.is_of_one = len(groups) + len({m for m in models if not m.group_id and not m.is_base}) == 1
        self.has_seeds = any(group.has_seeds for group in groups)
        self._experiments = experiments
        self._groups = {group.id: group for group in groups}
        self._groups |= {
            model.id: self._groups[model.group_id] for model in models if model.group_id in self._groups
        }
        self._results = {result.id: result for result in self.runs}
        self._short = short_names(groups, models)
        self._models = {model.id: model for model in models}
        # The setting by whose values groups are called, if there is one.
        self.setting: str | None = None
        # The id of what "that" would mean.
        self.last_named = ""
        # What "it" would mean.
        self.last_column: Column | None = None
        self.last_metric = ""
        # What "the same" would mean.
        self.last_score: tuple[Column, str] | None = None
        self._named: set[object] = set()
        self._said: set[object] = set()

    @property
    def may_hide_seeds(self) -> bool:
        """Some groups differ only by a number in their names, and no setting explains it."""
        varied = [setting for found in self._experiments for setting in found.differences.varied]
        likenesses = Counter(
            (
                tuple(piece for piece in pieces_in(group.original_name) if piece.isalpha()),
                tuple(setting.by_group.get(group.id) for setting in varied),
            )
            for group in set(self._groups.values())
        )
        return any(count > 1 for count in likenesses.values())

    def is_new(self, *fact: object) -> bool:
        """True the first time that it is asked of a fact."""
        is_new = fact not in self._said
        self._said.add(fact)
        return is_new

    def has_said(self, *fact: object) -> bool:
        return fact in self._said

    def runs_of(self, subject: Subject) -> tuple[RunResult, ...]:
        if subject.id in self._results:
            return (self._results[subject.id],)
        return self._groups[subject.id].members if subject.id in self._groups else ()

    def is_last_named(self, subject: Subject) -> bool:
        """Be it as a run, a group or a model."""
        last = self._groups.get(self.last_named)
        return last is not None and last.members == self.runs_of(subject)

    @property
    def has_named_any(self) -> bool:
        return bool(self._named or self.last_named)

    def has_named_just(self, subjects: Sequence[Subject]) -> bool:
        return self._named == {self.runs_of(subject) or subject.id for subject in subjects}

    def group_of_just(self, runs: Sequence[RunResult]) -> Group | None:
        return next((group for group in self._groups.values() if set(group.members) == set(runs)), None)

    def name(self, subject: Subject) -> Piece:
        """By its value of the setting, which is itself named the first time."""
        self.last_named = subject.id
        value = self.value_of(subject, self.setting)
        if value is None or self.setting is None:
            return self.plain(subject)
        if self.is_new("setting", self.setting) or value in ("on", "off"):
            value = f"{code_span(self.setting)} {value}"
        return Piece(value, self.runs_of(subject))

    def plain(self, subject: Subject) -> Piece:
        self.last_named = subject.id
        self._named.add(self.runs_of(subject) or subject.id)
        name = self._short.get(subject.name, subject.name).split(" ")
        cut = " ".join(name[:_MOST_WORDS_IN_NAME]) + ("…" if len(name) > _MOST_WORDS_IN_NAME else "")
        return Piece(cut, self.runs_of(subject), self._models.get(subject.id))

    def where(self, subject: Subject) -> Words:
        """As in "with `beta` 0.1" or "in ours"."""
        return words("in " if self.value_of(subject, self.setting) is None else "with ", self.name(subject))

    def listed(self, subjects: Sequence[Subject], noun: str) -> Words:
        """Many are counted."""
        if len(subjects) > _MOST_NAMED:
            runs = tuple(run for subject in subjects for run in self.runs_of(subject))
            return [Piece(counted(len(subjects), noun), runs)]
        first, *others = map(self.name, subjects)
        return words(first, " and ", others) if others else [first]

    def value_of(self, subject: Subject, name: str | None) -> str | None:
        group = self._groups.get(subject.id)
        for experiment in self._experiments:
            for setting in experiment.differences.varied:
                if group and setting.name == name and group.id in setting.by_group:
                    return _value_text(setting, group)
        return None


def _value_text(setting: Varied, group: Group) -> str | None:
    """None where values cannot stand in a sentence, or only repeat the names."""
    texts = [value for value in setting.by_group.values() if isinstance(value, str)]
    if any(" " in text for text in texts) or (texts and setting.origin == Origin.NAME):
        return None
    value = setting.by_group[group.id]
    if isinstance(value, bool):
        return "on" if value else "off"
    return setting_text(value)
