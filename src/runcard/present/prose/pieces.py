"""Sentences in which names stay apart from the text, so that a page can link them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from runcard.common.wording import code_span, counted
from runcard.compare.results import Experiment, Group, Origin, RunResult, Varied
from runcard.compare.score_results import Model
from runcard.model.claim import Subject
from runcard.model.evaluation import Column
from runcard.names.metrics import role_of
from runcard.names.name import label_of
from runcard.names.words import pieces_in
from runcard.present.prose.labels import setting_text

_MOST_NAMED, _MOST_WORDS_IN_NAME = 2, 6
# Characters. A longer name is left to a link where the sentence can do without it.
SHORT_NAME = 28
# A name that ends in one of these is that of a file, and not of what was trained.
_OF_A_FILE = frozenset({"metrics", "history", "summary", "log", "logs", "results"})


@dataclass(frozen=True)
class Piece:
    """A stretch of text, with code spans in backticks. If it is a name, `runs` are those it stands for."""

    text: str
    runs: tuple[RunResult, ...] = ()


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
        others = {model.name: model.original_name for model in models if not model.group_id}
        self._short = _short_names({result.run.name: result.original_name for result in self.runs})
        self._short |= _short_names({group.name: group.original_name for group in groups})
        taken = {*self._short.values(), *others}
        self._short |= {name: short for name, short in _short_names(others).items() if short not in taken}
        # The setting by whose values groups are called, if there is one.
        self.setting: str | None = None
        # The id of what "that" would mean.
        self.last_named = ""
        # What "it" would mean.
        self.last_column: Column | None = None
        self.last_metric = ""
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
        name = self._short.get(subject.name, subject.name).split(" ")
        cut = " ".join(name[:_MOST_WORDS_IN_NAME]) + ("…" if len(name) > _MOST_WORDS_IN_NAME else "")
        return Piece(cut, self.runs_of(subject))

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


def _short_names(originals: dict[str, str]) -> dict[str, str]:
    """Of a path, the last part that no other has. A name that the author chose stays whole."""
    uses = Counter(part for name in originals for part in set(name.split("/")))
    short = {}
    for name, original in originals.items():
        telling = [part for part in name.split("/") if uses[part] == 1 and any(map(str.isalpha, part))]
        short[name] = _without_file_words(telling) if telling and name == original else name
    taken = Counter(short.values())
    return {name: text if taken[text] == 1 else name for name, text in short.items()}


def _without_file_words(parts: Sequence[str]) -> str:
    """`dpo` of `dpo_train_metrics`. A file such as `training_history` goes by its folder."""
    for part in reversed(parts):
        if pieces_in(part)[-1] not in _OF_A_FILE:
            return part
        if any(map(str.isalpha, label := label_of(part))) and not role_of(label):
            return label
    return parts[-1]
