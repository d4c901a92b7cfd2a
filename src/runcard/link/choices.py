"""What only the author can choose: what the lead is about, and what it measures from.

Each choice comes with the lines of `runcard.toml` for every other plausible answer.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from glob import escape
from pathlib import PurePosixPath
from typing import TypeVar

from runcard.config.settings import Settings
from runcard.link.headline import names_success
from runcard.link.policy import DECLARED, decide
from runcard.link.scores.base_fixes import answers_to
from runcard.link.scores.declared import model_fix
from runcard.link.scores.names import is_called_base, mentions_baseline
from runcard.link.subjects import file_pattern, file_subject
from runcard.model.decision import (
    EVERYTHING,
    NOBODY,
    THE_FILES,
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
from runcard.names.paths import last_name
from runcard.names.references import is_prompted
from runcard.names.training import METHODS, SUPERVISED
from runcard.names.words import words_in

T = TypeVar("T")
_MOST = 40
# A file with more rows than this is no likelier to be the main table.
_FULL_TABLE = 12
# By part of the cause that a reader gives for leaving a file out: what to say that it holds.
_READ_IF_SAID = {'holds = "log"': "log", "names no benchmark": "scores", "to read it, describe it": "scores"}
_NOTHING_LEFT_OUT = Clue("nothing-left-out", Strength.PLACED, "no file says which matters most")
_OF_MOST = Clue("of-most", Strength.PLACED, "it is the answer for the most models")
_NOT_SAID = Clue("not-said", Strength.PLACED, "no file says so")
_NONE_FOUND = Clue("none-found", Strength.PLACED, "nothing shows which one that is")


def choices_of(project: Project, settings: Settings) -> list[Decision]:
    """Only those that have another answer."""
    choices = [
        _base_of_all(project, settings),
        _scores_that_count(project, settings),
        _headline_of_all(project, settings),
        _baseline_of_all(project, settings),
        _runs_that_count(project),
        _task_of_all(project, settings),
        _first_stage_of_scores(project),
        _first_stage_of_runs(project),
        _names_of_models(project),
        _names_of_runs(project, settings),
        _files_that_count(project),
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
    for scored in _in_turns_by_file(sorted(compared.values(), key=_likeness_to_a_base, reverse=True))[:_MOST]:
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
    # Files and models take turns.
    of_files = {other.answer for other in alternatives}
    by_answer = {other.answer: other for other in (*alternatives, *_by_model(project, settings))}
    turns = _in_turns(by_answer, lambda answer: (answer in of_files, answer.partition(" ")[0]))
    alternatives = [by_answer[answer] for answer in turns]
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
    names = _in_turns(scores_of, lambda name: scores_of[name][0].score.source)
    for name in names[:_MOST] if len(names) > 1 else ():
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
    """The lists of several such lines can be joined."""
    by_place = _by_place({name: name for name in project.runs})
    folders = sorted(by_place.keys() - project.runs.keys(), key=lambda place: (-len(by_place[place]), place))
    longest_first = sorted(project.runs, key=lambda name: -project.runs[name].run.last_step)
    runs = _in_turns(longest_first, lambda name: name.rpartition("/")[0]) if len(project.runs) > 1 else []
    places = _in_turns([*folders, *runs], lambda place: place in project.runs)[:_MOST]
    baselines = project.baselines
    needed = {run for group in baselines.groups for run in group.runs} if baselines.is_declared else set()
    keeping, leaving = [], []
    for place in places:
        held, patterns = frozenset(by_place.get(place, [place])), [_pattern(place)]
        keeping.append(Alternative(f"only {place}", {"only_runs": patterns}, held))
        # A log's name hides every training in it.
        is_a_log = any(measured.run.split_from == place for measured in project.runs.values())
        if needed.isdisjoint(held) and not is_a_log:
            leaving.append(Alternative(f"without {place}", {"hide_runs": patterns}, held))
    return _choice(Question.FOCUS, THE_RUNS, EVERYTHING, _NOTHING_LEFT_OUT, [*keeping, *leaving])


def _task_of_all(project: Project, settings: Settings) -> Decision:
    """Runs that are kept apart may be of one task after all."""
    by_place = _by_place({name: name for name in project.runs}) | {"*": list(project.runs)}
    alternatives = []
    for place in sorted(by_place, key=lambda place: -len(by_place[place]))[:_MOST]:
        names = by_place[place]
        if len(names) > 1 and not all(settings.appearance_of(name).task for name in names):
            pattern = place if place == "*" else _pattern(place)
            task = last_name(place.removesuffix("*")) or "main"
            runs = frozenset(() if place == "*" else names)
            alternatives.append(Alternative(place, {"runs": {pattern: {"task": task}}}, runs))
    return _choice(Question.TASK, THE_RUNS, NOBODY, _NOT_SAID, alternatives)


def _first_stage_of_scores(project: Project) -> Decision:
    trained = _in_turns_by_file(scored for scored in project.scores if not scored.is_base)
    starts = [scored for scored in trained if _is_supervised(scored.model)] if len(trained) > 1 else []
    alternatives = [
        Alternative(scored.model, model_fix("*", trained_from=escape(scored.model)), _runs([scored]))
        for scored in starts[:_MOST]
    ]
    return _choice(Question.ORDER, THE_SCORES, NOBODY, _NOT_SAID, alternatives)


def _first_stage_of_runs(project: Project) -> Decision:
    starts = list(filter(_is_supervised, project.runs)) if len(project.runs) > 1 else []
    alternatives = [
        Alternative(name, {"runs": {"*": {"trained_from": escape(name)}}}, frozenset([name]))
        for name in starts[:_MOST]
    ]
    return _choice(Question.ORDER, THE_RUNS, NOBODY, _NOT_SAID, alternatives)


def _is_supervised(model: str) -> bool:
    return METHODS.intersection(words_in(last_name(model))) == SUPERVISED


def _names_of_runs(project: Project, settings: Settings) -> Decision:
    """Each line holds the best name that there is, for the author to write over."""
    models = {
        name: str(measured.run.all_settings.get("model") or "") for name, measured in project.runs.items()
    }
    uses = Counter(models.values())
    alternatives = []
    for name in sorted(project.runs, key=lambda name: -project.runs[name].run.last_step)[:_MOST]:
        is_told_by_model = len(uses) > 1 and uses[models[name]] == 1
        short = (last_name(models[name]) if is_told_by_model else "") or last_name(name) or name
        if not settings.appearance_of(name).name:
            alternatives.append(
                Alternative(name, {"runs": {escape(name): {"name": short}}}, frozenset([name]))
            )
    return _choice(Question.NAME, THE_RUNS, NOBODY, _NOT_SAID, alternatives if len(project.runs) > 1 else ())


def _names_of_models(project: Project) -> Decision:
    unnamed = [one for one in project.scores if not (one.run or one.is_named or one.is_base)]
    alternatives = [
        Alternative(one.model, model_fix(escape(one.model), name=last_name(one.model) or one.model))
        for one in _in_turns_by_file(unnamed)[:_MOST]
    ]
    return _choice(Question.NAME, THE_SCORES, NOBODY, _NOT_SAID, alternatives)


def _files_that_count(project: Project) -> Decision:
    """Only those that were left out for want of the author's word."""
    alternatives = [
        Alternative(
            f"with {file_subject(item.source)}", {"files": {file_pattern(item.source): {"holds": kind}}}
        )
        for item in project.skipped
        for cause, kind in _READ_IF_SAID.items()
        if cause in item.reason
    ]
    return _choice(Question.FOCUS, THE_FILES, EVERYTHING, _NOTHING_LEFT_OUT, alternatives[:_MOST])


def _in_turns(items: Iterable[T], kind_of: Callable[[T], Hashable]) -> list[T]:
    """The first of each kind, then the second, so that no kind crowds out the others."""
    seen = Counter[Hashable]()
    turns = {}
    for item in items:
        turns[item] = seen[kind_of(item)]
        seen[kind_of(item)] += 1
    return sorted(turns, key=turns.__getitem__)


def _in_turns_by_file(scores: Iterable[Evaluation]) -> list[Evaluation]:
    """One score of each model."""
    first: dict[str, Evaluation] = {}
    for scored in scores:
        first.setdefault(scored.model, scored)
    return _in_turns(first.values(), lambda scored: scored.score.source)


def _pattern(place: str) -> str:
    folder = place.removesuffix("/*")
    return file_pattern(place) if folder == place else f"{file_pattern(folder)}/*"
