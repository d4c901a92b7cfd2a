"""What only the author can choose: what the lead is about, and what it measures from.

Each choice comes with the lines of `runcard.toml` for every other plausible answer.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from glob import escape
from pathlib import PurePosixPath
from typing import TypeVar

from runcard.config.settings import Settings
from runcard.link.headline import names_success
from runcard.link.policy import DECLARED, decide
from runcard.link.scores.base_fixes import answers_to
from runcard.link.scores.names import is_called_base, mentions_baseline
from runcard.link.subjects import file_pattern, file_subject
from runcard.model.decision import (
    EVERYTHING,
    NOBODY,
    THE_RUNS,
    THE_SCORES,
    Alternative,
    Clue,
    Decision,
    Question,
    Strength,
)
from runcard.model.evaluation import Evaluation
from runcard.model.project import Project
from runcard.names.models import starts_as_published
from runcard.names.name import seed_stem
from runcard.names.references import is_prompted
from runcard.names.training import METHODS, SUPERVISED
from runcard.names.words import words_in

T = TypeVar("T")
_MOST = 40
# A file with more rows than this is no likelier to be the main table.
_FULL_TABLE = 12
_NOTHING_LEFT_OUT = Clue("nothing-left-out", Strength.PLACED, "no file says which matters most")
_OF_MOST = Clue("of-most", Strength.PLACED, "it is the answer for the most models")
_NONE_FOUND = Clue("none-found", Strength.PLACED, "nothing shows which one that is")


def choices_of(project: Project, settings: Settings) -> list[Decision]:
    """Only those that have another answer."""
    choices = [
        _base_of_all(project, settings),
        _scores_that_count(project, settings),
        _headline_of_all(project, settings),
        _baseline_of_all(project, settings),
        _runs_that_count(project),
    ]
    return [choice for choice in choices if choice.alternatives]


def _choice(
    question: Question, subject: str, answer: str, clue: Clue, alternatives: Iterable[Alternative]
) -> Decision:
    return replace(decide(question, subject, {answer: [clue]}), alternatives=tuple(alternatives))


def _base_of_all(project: Project, settings: Settings) -> Decision:
    """Any model that was measured like another may be the one to measure from."""
    in_use = Counter(base.model for base in project.bases.values())
    answer = max(in_use, key=in_use.__getitem__, default=NOBODY)
    compared: dict[str, Evaluation] = {}
    for column in sorted(project.columns, key=lambda column: (not column.is_main, -len(column.evaluations))):
        if len({scored.model for scored in column.evaluations}) > 1:
            for scored in column.evaluations:
                compared.setdefault(scored.model, scored)
    alternatives = []
    for scored in sorted(compared.values(), key=_likeness_to_a_base, reverse=True)[:_MOST]:
        pattern = escape(scored.model)
        is_exact = all(
            other.model == scored.model for other in compared.values() if answers_to(other, pattern)
        )
        if is_exact and list(in_use) != [scored.model]:
            alternatives.append(Alternative(scored.model, {"benchmarks": {"base": pattern}}, _runs([scored])))
    if in_use:
        alternatives.append(Alternative(NOBODY, {"benchmarks": {"base": NOBODY}}))
    clue = DECLARED if settings.scores.base is not None else _OF_MOST if in_use else _NONE_FOUND
    return _choice(Question.REFERENCE, THE_SCORES, answer, clue, alternatives)


def _likeness_to_a_base(scored: Evaluation) -> tuple[bool, ...]:
    words = set(words_in(scored.model))
    is_called_so = (
        mentions_baseline(scored.model) or is_prompted(scored.model) or any(map(is_called_base, words))
    )
    return (
        scored.is_base,
        seed_stem(scored.model) is None,
        is_called_so,
        not words & METHODS and starts_as_published(scored.model),
        words & METHODS == SUPERVISED,
    )


def _scores_that_count(project: Project, settings: Settings) -> Decision:
    said = settings.scores
    by_place = _by_place({scored: scored.score.source for scored in project.scores})
    # A table that compares models is the likeliest to hold the main result.
    places = sorted(by_place, key=lambda place: -_models_compared(by_place[place], place))[:_MOST]
    runs_at = {place: _runs(by_place[place]) | _runs_around(place, project) for place in places}
    alternatives = []
    for place in places:
        if len({(scored.model, scored.step) for scored in by_place[place]}) > 1:
            only = {"benchmarks": {"only": [_pattern(place)]}}
            alternatives.append(Alternative(f"only {file_subject(place)}", only, runs_at[place]))
    for place in places:
        ignore = {"benchmarks": {"ignore": [*said.ignored, _pattern(place)]}}
        alternatives.append(Alternative(f"without {file_subject(place)}", ignore, runs_at[place]))
    alternatives += _by_model(project, settings)
    if project.scores and project.runs:
        alternatives.append(Alternative("only the curves", {"benchmarks": {"ignore": ["*"]}}))
    clue = DECLARED if said.only or said.ignored else _NOTHING_LEFT_OUT
    return _choice(Question.FOCUS, THE_SCORES, ", ".join(said.only) or EVERYTHING, clue, alternatives)


def _by_model(project: Project, settings: Settings) -> list[Alternative]:
    """The lists of several such lines can be joined. The seeds of a model go together."""
    scores_of = defaultdict(list)
    for column in sorted(project.columns, key=lambda column: (not column.is_main, -len(column.evaluations))):
        best_first = sorted(
            column.evaluations, key=lambda one: one.score.value, reverse=not column.example.lower_is_better
        )
        for scored in best_first:
            if not scored.is_base:
                scores_of[seed_stem(scored.model) or scored.model].append(scored)
    keeping, leaving = [], []
    for name in list(scores_of)[:_MOST] if len(scores_of) > 1 else ():
        patterns, runs = sorted({escape(scored.model) for scored in scores_of[name]}), _runs(scores_of[name])
        only, ignore = [*settings.scores.only, *patterns], [*settings.scores.ignored, *patterns]
        keeping.append(Alternative(f"only {name}", {"benchmarks": {"only": only}}, runs))
        leaving.append(Alternative(f"without {name}", {"benchmarks": {"ignore": ignore}}, runs))
    return keeping + leaving


def _models_compared(scores: Sequence[Evaluation], place: str) -> float:
    """A folder counts for less than a file with as many."""
    count = len({scored.model for scored in scores})
    return count**0.5 + 1 if place.endswith("/*") else min(count, _FULL_TABLE)


def _by_place(paths: Mapping[T, str]) -> dict[str, list[T]]:
    """What each file holds, and each folder, as `folder/*`, if that is another part of the whole."""
    held: dict[str, list[T]] = defaultdict(list)
    for item, path in paths.items():
        for place in (path, *(f"{folder}/*" for folder in PurePosixPath(path).parents[:-1])):
            held[place].append(item)
    first_place: dict[frozenset[T], str] = {}
    for place, items in held.items():
        if len(items) < len(paths):
            first_place.setdefault(frozenset(items), place)
    return {place: held[place] for place in first_place.values()}


def _runs(scores: Iterable[Evaluation]) -> frozenset[str]:
    return frozenset(scored.run for scored in scores if scored.run)


def _runs_around(place: str, project: Project) -> frozenset[str]:
    path = PurePosixPath(place)
    return frozenset(
        name for name, measured in project.runs.items() if path.is_relative_to(measured.run.source)
    )


def _headline_of_all(project: Project, settings: Settings) -> Decision:
    in_use = Counter(measured.headline for measured in project.runs.values() if measured.headline)
    answer = max(in_use, key=in_use.__getitem__, default=NOBODY)
    logged_by, meanings = defaultdict(set), {}
    for name, measured in project.runs.items():
        for key, meaning in measured.vocabulary.meanings.items():
            if meaning.direction or meaning.is_unexplained:
                logged_by[key].add(name)
                meanings[key] = meaning

    def likelihood(key: str) -> tuple[bool, bool, int]:
        meaning = meanings[key]
        is_a_result = key in in_use or bool(meaning.split) or names_success(meaning)
        return is_a_result, meaning.direction > 0, len(logged_by[key])

    def alternatives() -> Iterator[Alternative]:
        for key in sorted(logged_by, key=likelihood, reverse=True)[:_MOST]:
            if not meanings[key].direction:
                for direction in ("higher", "lower"):
                    fix = {"headline": {"metric": key, "direction": direction}}
                    yield Alternative(key, fix, frozenset(logged_by[key]))
            elif list(in_use) != [key]:
                yield Alternative(key, {"headline": {"metric": key}}, frozenset(logged_by[key]))

    clue = DECLARED if settings.headline.metric else _OF_MOST
    return _choice(Question.MEASURE, THE_RUNS, answer, clue, alternatives())


def _baseline_of_all(project: Project, settings: Settings) -> Decision:
    in_use = [group.name for group in project.baselines.groups]
    others = [group for group in project.groups if [group.name] != in_use] if len(project.groups) > 1 else []
    others.sort(key=lambda group: not mentions_baseline(group.name))
    alternatives = [
        Alternative(group.name, {"baseline": group.name}, frozenset(group.runs)) for group in others[:_MOST]
    ]
    clue = DECLARED if settings.baseline else _OF_MOST if in_use else _NONE_FOUND
    return _choice(Question.REFERENCE, THE_RUNS, next(iter(in_use), NOBODY), clue, alternatives)


def _runs_that_count(project: Project) -> Decision:
    by_place = _by_place({name: name for name in project.runs})
    places = sorted(by_place, key=lambda place: -len(by_place[place]))
    baselines = project.baselines
    needed = {run for group in baselines.groups for run in group.runs} if baselines.is_declared else set()
    keeping, without = {}, []
    for place in places[:_MOST]:
        others = _covering(
            [one for one in places if set(by_place[one]).isdisjoint(by_place[place])], by_place
        )
        if needed.issubset(by_place[place]) and (only := _hiding(f"only {place}", others, by_place, project)):
            keeping[place] = replace(only, runs=frozenset(project.runs))
        if needed.isdisjoint(by_place[place]):
            without.append(_hiding(f"without {place}", [place], by_place, project))
    of_folders = [only for place, only in keeping.items() if place not in project.runs]
    of_runs = [only for place, only in keeping.items() if place in project.runs and len(project.runs) > 2]
    usable = [*of_folders, *filter(None, without), *of_runs]
    return _choice(Question.FOCUS, THE_RUNS, EVERYTHING, _NOTHING_LEFT_OUT, usable)


def _covering(largest_first: Sequence[str], by_place: Mapping[str, list[str]]) -> list[str]:
    chosen, covered = [], set[str]()
    for place in largest_first:
        if not covered.issuperset(by_place[place]):
            chosen.append(place)
            covered.update(by_place[place])
    return chosen


def _hiding(
    answer: str, places: Sequence[str], by_place: Mapping[str, list[str]], project: Project
) -> Alternative | None:
    """None if the patterns are too many, or would hide others: a log's name hides every training in it."""
    hidden = frozenset(name for place in places for name in by_place[place])
    logs = {measured.run.split_from for name, measured in project.runs.items() if name not in hidden}
    if not hidden or len(places) > _MOST or not logs.isdisjoint(places):
        return None
    return Alternative(answer, {"hide_runs": list(map(_pattern, places))}, hidden)


def _pattern(place: str) -> str:
    folder = place.removesuffix("/*")
    return file_pattern(place) if folder == place else f"{file_pattern(folder)}/*"
