"""Read all files of scores, as `runcard.toml` describes them."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from runcard.common.errors import RuncardError, cause, suggest
from runcard.common.workers import Workers
from runcard.config.settings import ScoreFile, ScoreSettings, settings_error
from runcard.model.run import Skipped, Unused
from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.identifiers import matches
from runcard.names.metrics.scores import spelled
from runcard.read.files import links_out, stamp
from runcard.read.scores import tools
from runcard.read.scores.own.entries import entries_of
from runcard.read.scores.own.origin import NoScores, Origin
from runcard.read.scores.own.scoring import document_at, scores_of
from runcard.read.scores.recognising import Candidate, Holds, place_of
from runcard.read.scores.tools import lighteval
from runcard.read.source import relative

KEY_SETTINGS = ("score", "n", "items", "correct")
_ROWS_SEARCHED, _DEEPEST = 100, 8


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
    for outcome in workers.map(_outcome, tasks, cost):
        if outcome.problem:
            raise settings_error(outcome.problem)
        scores += outcome.scores
        skipped += outcome.skipped
    return scores, skipped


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
        reason = f"runcard failed on it ({type(error).__name__}: {cause(error)})"
        return _Outcome(skipped=[Skipped(task.source, reason)])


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
    known = _keys_in(document) if given else set()
    for setting in given:
        if origin.key(setting) not in set(map(spelled, known)):
            key = getattr(described, setting)
            hint = suggest(key, known)
            return _Outcome(problem=f"{task.source} has no key '{key}', which `{setting}` names. {hint}")
    scores = scores_of(entries_of(document, origin), origin, task.source)
    if not scores and (given or file.is_named or file.holds is not Holds.UNCERTAIN):
        raise NoScores("no score was found in it")
    return _Outcome(_quotable([_as_described(score, described) for score in scores], file, [file.path]))


def _keys_in(node: object, depth: int = 0) -> set[str]:
    if depth > _DEEPEST or not isinstance(node, list | dict):
        return set()
    inner = list(node.values()) if isinstance(node, dict) else node[:_ROWS_SEARCHED]
    return set(node if isinstance(node, dict) else ()).union(*(_keys_in(cell, depth + 1) for cell in inner))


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
        score = replace(score, lower_is_better=described.direction < 0)
    if not described.benchmark:
        return score
    named = benchmark_named(described.benchmark)
    name = named.name if named.is_well_known and not named.split else described.benchmark
    if score.part_of:
        part = score.benchmark.removeprefix(f"{score.part_of}/")
        return replace(score, benchmark=f"{name}/{part}", part_of=name)
    return replace(score, benchmark=name)
