"""Which run a score belongs to. Where that is in doubt, none."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from runcard.model.evaluation import Link
from runcard.model.run import Run
from runcard.model.score import Score
from runcard.names import model_words as words
from runcard.names.model_words import Words

# A checkpoint may be saved a little after the last logged row.
_BEYOND_THE_LOG = 1.1


class RunFinder:
    def __init__(self, runs: Sequence[Run]) -> None:
        self._paths = {run: _path_words(run.name) for run in runs}
        self._by_words: dict[Words, list[Run]] = defaultdict(list)
        self._by_folder: dict[PurePosixPath, list[Run]] = defaultdict(list)
        for run, parts in self._paths.items():
            for own in dict.fromkeys([*parts, *_joined(parts)]):
                self._by_words[own].append(run)
            if folder := _folder_of(run, is_alone=len(runs) == 1):
                self._by_folder[folder].append(run)

    def by_content(self, score: Score, step: int | None) -> tuple[Run, Link] | None:
        """By what the file itself says."""
        subject = score.subject
        if run := self._by_path(subject.model, step):
            return run, Link.MODEL_PATH
        seeded = [f"{name} seed{subject.seed}" for name in (subject.label, subject.group) if name]
        names = [subject.label, subject.group] if subject.seed is None else [*seeded, subject.label]
        for name in names:
            run = self._by_path(name, step)
            if run and not self._names_another(score, run):
                return run, Link.NAME
        return None

    def by_file(self, score: Score, step: int | None) -> tuple[Run, Link] | None:
        """By the name or the place of a file that is about one model."""
        place = words.place_of(score)
        of_benchmark = words.benchmark_words(score)
        run = self._by_path(place, step) or self._by_path(place, step, of_benchmark)
        home = next(
            (self._by_folder[f] for f in PurePosixPath(score.source).parents if f in self._by_folder), []
        )
        if run is None and len(home) == 1 and step is not None and _reaches(home[0], step):
            run = home[0]
        if run is None and len(home) == 1 and not words.parts_of(place, of_benchmark):
            run = home[0]
        if run is None or self._names_another(score, run):
            return None
        return run, Link.PLACE if run in home else Link.NAME

    def _by_path(self, path: str, step: int | None, without: set[str] | None = None) -> Run | None:
        """The last part that says something must be all of a part of one run's name, and of no other's."""
        parts = _path_words(path, without or set())
        if not parts:
            return None
        # `ours/seed1` and `ours_seed1` are the same.
        named = [run for own in _joined(parts) for run in self._by_words.get(own, [])]
        named = named or self._by_words.get(parts[-1], [])
        agreeing = {run: _shared_end(parts, self._paths[run]) for run in named}
        closest = [run for run, count in agreeing.items() if count == max(agreeing.values())]
        if len(closest) != 1 or not _reaches(closest[0], step):
            return None
        own = self._paths[closest[0]]
        # `other/seed1` is not `ours/seed1`.
        is_only_a_number = "/" in words.last_name(path) and len(own) > 1
        return (
            None
            if is_only_a_number and not (parts[-1] | parts[-2]) <= frozenset().union(*own)
            else closest[0]
        )

    def _names_another(self, score: Score, run: Run) -> bool:
        """Whether the file speaks of a model that is neither the run nor what it was trained from."""
        model = score.subject.model
        if words.is_published(model):
            return False
        known = frozenset().union(*self._paths[run], words.words_of(str(run.settings.get("model", ""))))
        said = words.words_of(words.last_name(model or score.subject.label))
        if "/" in model or not model:
            return not said <= known
        # Free text, such as "Qwen + SFT", must at least mention the run.
        return bool(said) and said.isdisjoint(known)


def _path_words(path: str, without: set[str] | None = None) -> list[Words]:
    return [words.words_of(part) for part in words.parts_of(path, without or ())]


def _joined(parts: list[Words]) -> list[Words]:
    return [parts[-2] | parts[-1]] if len(parts) > 1 else []


def _shared_end(one: list[Words], other: list[Words]) -> int:
    pairs = list(zip(reversed(one), reversed(other)))
    return next((at for at, (own, theirs) in enumerate(pairs) if own != theirs), len(pairs))


def _reaches(run: Run, step: int | None) -> bool:
    most = max(run.last_step * _BEYOND_THE_LOG, run.planned_steps or 0)
    return step is None or step <= most or run.step_name != "Step"


def _folder_of(run: Run, *, is_alone: bool) -> PurePosixPath | None:
    """The top folder is a run's own only if there is no other run."""
    source = PurePosixPath(run.source)
    is_file = run.in_table or (bool(source.suffix) and run.name != run.source)
    folder = source.parent if is_file else source
    return folder if folder.parts or is_alone else None
