"""The project's runs, looked up by a name, a path or a folder."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import PurePosixPath

from runcard.model.run import Run
from runcard.names.hyperparameters import own_name
from runcard.names.name import key_of, label_of, parse, seed_stem
from runcard.names.named_settings import settings_in
from runcard.names.paths import is_container, last_name, parts_in, shared_end, telling_parts
from runcard.names.words import words_in


class RunIndex:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.by_name = {run.name: run for run in runs}
        self._parts = {run.name: telling_parts(run.name) for run in runs}
        self._by_key: dict[frozenset[str], list[str]] = defaultdict(list)
        self._by_folder: dict[PurePosixPath, list[str]] = defaultdict(list)
        self._below: dict[PurePosixPath, list[str]] = defaultdict(list)
        self._is_experiment: dict[PurePosixPath, bool] = {}
        self._by_file: dict[str, list[Run]] = defaultdict(list)
        for run in runs:
            for above in (PurePosixPath(run.source), *PurePosixPath(run.source).parents):
                self._below[above].append(run.name)
            for source in dict.fromkeys((run.source, *run.other_sources)):
                self._by_file[source].append(run)
            parts = self._parts[run.name]
            for key in dict.fromkeys(map(key_of, [*parts, " ".join(parts[-2:])])):
                self._by_key[key].append(run.name)
            if folder := _folder_of(run, is_alone=len(runs) == 1):
                self._by_folder[folder].append(run.name)

    def named_by(self, path: str, filler: Collection[str] = ()) -> list[str]:
        """The path's last part that says something must be all of a part of the run's name.

        Of such runs, those whose folders agree with the path the furthest.
        """
        parts = telling_parts(path, filler)
        if not parts:
            return []
        # `ours/seed1` and `ours_seed1` are the same.
        named = self._by_key.get(key_of(" ".join(parts[-2:]))) or self._by_key.get(key_of(parts[-1]), [])
        keys = list(map(key_of, parts))
        agreeing = {name: shared_end(keys, list(map(key_of, self._parts[name]))) for name in named}
        most = max(agreeing.values(), default=0)
        closest = [name for name, shared in agreeing.items() if shared == most]
        if len(parts) > 1 and parse(parts[-1]).is_only_a_seed:
            # `other/seed1` is not `ours/seed1`.
            return [name for name in closest if len(self._parts[name]) == 1 or self._holds(name, parts[-2:])]
        if len(closest) < 2:
            return closest
        date = parse(path).date
        if of_that_date := [name for name in closest if date and parse(name).date == date]:
            closest = of_that_date
        # Runs that share a folder of that name, of which only some repeat it in their own.
        called_so = [name for name in closest if key_of(parts[-1]) <= self._own_words(name)]
        return _spelled_in_full(called_so or closest, path, filler)

    def with_settings(self, wanted: Mapping[str, object]) -> list[str]:
        """Those that have all of these, in their name or else among their saved settings."""
        found = []
        for name, run in self.by_name.items():
            known = {own_name(key): value for key, value in run.all_settings.items()} | settings_in(name)
            if wanted and all(known.get(key) == value for key, value in wanted.items()):
                found.append(name)
        return found

    def nearest(self, source: str) -> list[str]:
        """Those at any depth below the innermost folder above a file that has any."""
        return next(
            (self._below[folder] for folder in PurePosixPath(source).parents if folder in self._below), []
        )

    def experiment_around(self, source: str) -> PurePosixPath | None:
        """The innermost folder above a file that has a telling name, and runs that are not all seeds."""
        for folder in PurePosixPath(source).parents[:-1]:
            if folder not in self._is_experiment:
                runs = [self.by_name[name] for name in self._below.get(folder, ())]
                recipes = {seed_stem(run.name) or run.name for run in runs if not run.training}
                self._is_experiment[folder] = len(recipes) > 1 and not is_container(folder.name)
            if self._is_experiment[folder]:
                return folder
        return None

    def in_file(self, source: str) -> list[str]:
        """The trainings of one log, in order. The longest has no number, and takes the first free one."""
        runs = self._by_file.get(source, [])
        numbers = {run.training for run in runs}
        free = next(number for number in count(1) if number not in numbers)
        return [run.name for run in sorted(runs, key=lambda run: run.training or free)]

    def around(self, source: str) -> list[str]:
        """Those of the innermost folder above a file that has any."""
        folders = PurePosixPath(source).parents
        return next((self._by_folder[folder] for folder in folders if folder in self._by_folder), [])

    def words_of(self, name: str) -> set[str]:
        """Of the run's name, and of the model that it was trained from."""
        origin = parse(str(self.by_name[name].settings.get("model", ""))).label
        return _spellings([*self._parts[name], origin])

    def _own_words(self, name: str) -> set[str]:
        return _spellings(self._parts[name][-1:])

    def _holds(self, name: str, parts: list[str]) -> bool:
        known = _spellings(self._parts[name])
        return all(is_spelled_by(part, known) for part in parts)


def _spelled_in_full(names: list[str], path: str, filler: Collection[str]) -> list[str]:
    """Of runs such as `ours` and `ours_final`, those that the path spells out the furthest."""
    said = _last_words(path, filler)
    spelled = {name: words for name in names if (words := _last_words(name, ())) <= said}
    most = max(map(len, spelled.values()), default=0)
    fullest = [name for name, words in spelled.items() if len(words) == most]
    has_one_label = len({key_of(last_name(name)) for name in names}) == 1
    return fullest if fullest and has_one_label else names


def _last_words(path: str, filler: Collection[str]) -> set[str]:
    telling = [part for part in parts_in(path) if label_of(part, filler)]
    return set(words_in(telling[-1])) if telling else set()


def model_words(model: str) -> set[str]:
    return _spellings([last_name(model)])


def is_spelled_by(text: str, known: set[str]) -> bool:
    return known.issuperset(words_in(text)) or known.issuperset(key_of(text))


def _spellings(parts: Sequence[str]) -> set[str]:
    """Both `seed1`, and `seed` with `1`, for `seed_1`."""
    return {word for part in parts for word in (*words_in(part), *key_of(part))}


def _folder_of(run: Run, *, is_alone: bool) -> PurePosixPath | None:
    """The top folder is a run's own only if there is no other run."""
    source = PurePosixPath(run.source)
    is_file = run.in_table or (bool(source.suffix) and run.name != run.source)
    folder = source.parent if is_file else source
    return folder if folder.parts or is_alone else None
