"""Read all files of scores, as `runcard.toml` describes them."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any

from runcard.common.errors import RuncardError, cause, failure
from runcard.common.wording import counted, listed
from runcard.common.workers import Workers
from runcard.config.settings import ScoreFile, ScoreSettings, settings_error
from runcard.model.run import Skipped, Unused
from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.identifiers import matches, matches_any
from runcard.names.metrics.scores import spelled
from runcard.read.files import links_out, stamp
from runcard.read.scores import tools
from runcard.read.scores.main_metrics import with_main_chosen
from runcard.read.scores.own.entries import Entry, entries_of
from runcard.read.scores.own.key_paths import keys_in
from runcard.read.scores.own.origin import KEY_SETTINGS, NoScores, Origin
from runcard.read.scores.own.progress import is_of_one_question, why_unfinished
from runcard.read.scores.own.scoring import Reading, best_entries, document_at, reading_of
from runcard.read.scores.own.tables import cells_without_number, rows_of_unknown_metrics
from runcard.read.scores.recognising import SUFFIXES, Candidate, Holds, place_of
from runcard.read.scores.tools import lighteval
from runcard.read.source import relative

_MOST_KEYS_TRIED = 5
# Fewer files of one question in a folder may be trials of as many models.
_FEWEST_QUESTIONS = 3


@dataclass(frozen=True)
class _Task:
    file: Candidate
    source: str
    described: ScoreFile | None


@dataclass(frozen=True)
class _Outcome:
    scores: Sequence[Score] = ()
    skipped: Sequence[Skipped] = ()
    # What is wrong with the file's description.
    problem: str = ""
    is_by_structure: bool = False
    is_of_one_question: bool = False


def read_scores(
    files: Sequence[Candidate], settings: ScoreSettings, workers: Workers
) -> tuple[list[Score], list[Skipped]]:
    """Files that give no score are among the skipped: as `Unused`, unless they are damaged."""
    tasks = []
    for file in files:
        source = relative(file.path, file.root)
        tasks.append(_Task(file, source, _description(source, settings)))
    scores: list[Score] = []
    skipped: list[Skipped] = []
    cost = sum(size for size, _ in filter(None, (stamp(file.path) for file in files)))
    outcomes = _without_single_questions(tasks, list(workers.map(_outcome, tasks, cost)))
    outcomes = _with_files_compared(tasks, outcomes)
    for outcome in outcomes:
        if outcome.problem:
            raise settings_error(outcome.problem)
        scores += outcome.scores
        skipped += outcome.skipped
    for described in settings.files:
        if not matches_any(described.pattern, settings.ignored):
            _require_effect(
                described,
                [pair for pair in zip(tasks, outcomes) if matches(pair[0].source, described.pattern)],
            )
    return _without_containers(scores), skipped


def _without_containers(scores: list[Score]) -> list[Score]:
    """`qa_metrics` names no benchmark if other files give the same metric of as many items under no name."""
    names = {score.benchmark for score in scores if score.benchmark.endswith("_metrics")}
    for name in sorted(names - {score.part_of for score in scores}):
        inside = [score for score in scores if score.benchmark == name]
        metrics, sources = {score.metric for score in inside}, {score.source for score in inside}
        outside = [score for score in scores if score.benchmark != name and score.metric in metrics]
        counts = {score.n for score in inside if score.n}
        is_unnamed_elsewhere = not any(score.benchmark or score.source in sources for score in outside)
        if is_unnamed_elsewhere and any(score.n in counts for score in outside):
            scores = [replace(score, benchmark="") if score.benchmark == name else score for score in scores]
    return scores


def _without_single_questions(tasks: Sequence[_Task], outcomes: list[_Outcome]) -> list[_Outcome]:
    """A folder with a file for each question holds no model's score. It is listed once."""
    by_folder = defaultdict(list)
    for at, (task, outcome) in enumerate(zip(tasks, outcomes)):
        if outcome.is_of_one_question and not task.described:
            by_folder[task.file.path.parent].append(at)
    kept = list(outcomes)
    for first, *others in by_folder.values():
        if 1 + len(others) >= _FEWEST_QUESTIONS:
            reason = f"it and {counted(len(others), 'file')} beside it hold one question each"
            kept[first] = _Outcome(skipped=[Unused(tasks[first].source, reason)])
            for at in others:
                kept[at] = _Outcome()
    return kept


def _with_files_compared(tasks: Sequence[_Task], outcomes: list[_Outcome]) -> list[_Outcome]:
    shaped = [at for at, outcome in enumerate(outcomes) if outcome.is_by_structure]
    others = [score for outcome in outcomes if not outcome.is_by_structure for score in outcome.scores]
    compared = list(outcomes)
    for at, scores in zip(shaped, with_main_chosen([outcomes[at].scores for at in shaped], others)):
        if scores:
            compared[at] = replace(outcomes[at], scores=scores)
        elif not (tasks[at].file.is_named or tasks[at].described):
            reason = "it has no well-known metric, and no trained model to compare by its figures"
            compared[at] = _Outcome(skipped=[Unused(tasks[at].source, reason)])
    return compared


def _require_effect(described: ScoreFile, read: Sequence[tuple[_Task, _Outcome]]) -> None:
    """A damaged file is no fault of the settings: it may still be being written."""
    table = f'[benchmarks.files."{described.pattern}"]'
    given = [setting for setting in KEY_SETTINGS if getattr(described, setting)]
    if given and all(task.file.holds is Holds.TOOLS_RESULT for task, _ in read):
        raise settings_error(f"`{given[0]}` in {table} has no effect: it is for JSON and tables of your own.")
    skipped = [entry for _, outcome in read for entry in outcome.skipped]
    if any(outcome.scores for _, outcome in read) or not all(isinstance(entry, Unused) for entry in skipped):
        return
    if read or PurePath(described.pattern).suffix.lower() in SUFFIXES:
        reason = skipped[0].reason if skipped else "no score was found in it"
        raise settings_error(f"{table} has no effect: {reason}. Name the key of its score with `score`.")


def _description(source: str, settings: ScoreSettings) -> ScoreFile | None:
    """Where several patterns match, the later one wins."""
    merged = None
    for described in settings.files:
        if matches(source, described.pattern):
            given = {name: value for name, value in asdict(described).items() if value is not None}
            merged = replace(merged or described, **given)
    return merged


def _outcome(task: _Task) -> _Outcome:
    try:
        if task.file.holds is Holds.TOOLS_RESULT:
            return _tools_outcome(task)
        return _own_outcome(task)
    except NoScores as error:
        return _Outcome(skipped=[Unused(task.source, cause(error))])
    except (RuncardError, OSError) as error:
        # A file that only may hold scores is no failure of the build.
        is_sure = task.file.holds is not Holds.UNCERTAIN or task.described
        return _Outcome(skipped=[(Skipped if is_sure else Unused)(task.source, cause(error))])
    except Exception as error:  # Whatever one file holds, the others still get their report.
        return _Outcome(skipped=[Skipped(task.source, failure(error))])


def _tools_outcome(task: _Task) -> _Outcome:
    path, root = task.file.path, task.file.root
    scores = [
        _as_described(_with_usual_name(score), task.described) for score in tools.read(path, task.source)
    ]
    too_large = [
        Skipped(relative(Path(os.path.relpath(file, root)), Path()), reason)
        for file, reason in lighteval.details_past_limit(path).items()
    ]
    return _Outcome(_quotable(scores, task.file, [path, *tools.companions(path)]), too_large)


def _quotable(scores: list[Score], file: Candidate, paths: list[Path]) -> list[Score]:
    """Questions are not quoted from a link that leads outside."""
    if file.is_named or not any(links_out(path, file.root) for path in paths):
        return scores
    return [replace(score, items=score.items and replace(score.items, questions=None)) for score in scores]


def _own_outcome(task: _Task) -> _Outcome:
    file, described = task.file, task.described
    origin = Origin(file.path, place_of(file.path, file.root), described, file.is_named or bool(described))
    document = document_at(origin)
    given = [setting for setting in KEY_SETTINGS if origin.key(setting)]
    known = keys_in(document) if given else set()
    for setting in given:
        if origin.key(setting) not in set(map(spelled, known)):
            key, hint = getattr(described, setting), _better_key(origin, setting, known)
            return _Outcome(
                problem=f"{task.source} has no key '{key}', which `{setting}` names. {hint}".strip()
            )
    entries = best_entries(document, origin)
    reading = reading_of(entries, origin, task.source)
    if not reading.scores:
        if given or file.is_named or file.holds is not Holds.UNCERTAIN:
            raise NoScores("no score was found in it")
        return _Outcome()
    if reason := why_unfinished(document, reading.scores):
        raise NoScores(reason)
    if entries[0].is_by_structure and not origin.is_asked_for and all(one.n == 1 for one in reading.scores):
        raise NoScores("its figures are of a single item or episode; to read it, describe it")
    scores = _quotable([_as_described(score, described) for score in reading.scores], file, [file.path])
    left_out = _left_out(document, entries, reading)
    unused = [Unused(task.source, f"left out of its scores: {listed(left_out)}")] if left_out else []
    return _Outcome(
        scores,
        unused,
        is_by_structure=entries[0].is_by_structure,
        is_of_one_question=is_of_one_question(document, scores),
    )


def _left_out(document: object, entries: Sequence[Entry], reading: Reading) -> list[str]:
    columns = {measure.column for entry in entries for measure in entry.measures}
    rows = (
        [row for row in document if isinstance(row, dict)] if columns and isinstance(document, list) else []
    )
    counts = (
        (cells_without_number(rows, {*columns, "value", "score"}), "cell", "with no plain number"),
        (rows_of_unknown_metrics(rows), "row", "of an unknown metric"),
        (reading.out_of_range, "value", "outside 0 to 100"),
        (reading.parts_without_whole, "score", "on parts of a benchmark that has no name"),
    )
    return [f"{counted(count, thing)} {why}" for count, thing, why in counts if count]


def _better_key(origin: Origin, setting: str, known: Collection[str]) -> str:
    """The nearest with which the file gives a score."""
    assert origin.described is not None
    for key in get_close_matches(getattr(origin.described, setting), sorted(known), _MOST_KEYS_TRIED, 0.4):
        changed: dict[str, Any] = {setting: key}
        tried = replace(origin, described=replace(origin.described, **changed))
        with suppress(RuncardError):
            if reading_of(entries_of(document_at(tried), tried), tried, "").scores:
                return f"Did you mean '{key}'?"
    return ""


def _with_usual_name(score: Score) -> Score:
    """So that a tool's `math_500` stands beside a home-made `MATH-500`."""

    def usual(name: str) -> str:
        named = benchmark_named(name)
        return named.name if named.is_well_known and not named.split and "/" not in name else name

    return replace(score, benchmark=usual(score.benchmark), part_of=usual(score.part_of))


def _as_described(score: Score, described: ScoreFile | None) -> Score:
    if described is None:
        return score
    if described.direction is not None:
        score = replace(score, lower_is_better=described.direction < 0, has_known_direction=True)
    if not described.benchmark:
        return score
    named = benchmark_named(described.benchmark)
    name = named.name if named.is_well_known and not named.split else described.benchmark
    if score.part_of:
        part = score.benchmark.removeprefix(f"{score.part_of}/")
        return replace(score, benchmark=f"{name}/{part}", part_of=name)
    return replace(score, benchmark=name)
