"""Read all files of scores, as `runcard.toml` describes them."""

import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

from runcard.common.errors import RuncardError, cause, suggest
from runcard.config.settings import ScoreFile, ScoreSettings, require_match, settings_error
from runcard.model.run import Skipped, Unused
from runcard.model.score import Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.identifiers import matches, matches_any, natural_order
from runcard.read.files import links_out, stamp
from runcard.read.scores import tools
from runcard.read.scores.own import documents
from runcard.read.scores.own.entries import entries_of
from runcard.read.scores.own.keys import spelled
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.refusals import NoScores
from runcard.read.scores.own.scoring import document_at, scores_of
from runcard.read.scores.tools import lighteval
from runcard.read.source import relative
from runcard.scan.discovery import Found
from runcard.scan.score_files import Candidate, Holds, place_of
from runcard.scan.walking import walk

_KEY_SETTINGS = ("score", "n", "items", "correct")
# Starting workers costs about as much as reading this many bytes.
_BYTES_FOR_WORKERS, _MOST_WORKERS = 100 * 1024**2, 8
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
    found: Found, roots: Sequence[Path], settings: ScoreSettings
) -> tuple[list[Score], list[Skipped]]:
    """Files that give no score are among the skipped: as `Unused`, unless they are damaged."""
    tasks = []
    for file in files_of_scores(found, roots, settings):
        source = relative(file.path, file.root)
        tasks.append(_Task(file, source, _description(source, settings)))
    scores: list[Score] = []
    skipped: list[Skipped] = []
    for outcome in _read_all(tasks):
        if outcome.problem:
            raise settings_error(outcome.problem)
        scores += outcome.scores
        skipped += outcome.skipped
    return scores, skipped


def files_of_scores(found: Found, roots: Sequence[Path], settings: ScoreSettings) -> list[Candidate]:
    """Those that were recognised or are described, less those that are ignored."""
    files = {file.path: file for file in found.scores}
    others = list(_all_files(roots)) if settings.files else []
    logs = {log.path for source in found.sources for log in source.logs}
    logs.update(file for source in found.sources for file in source.completions)
    for described in settings.files:
        require_match(described.pattern, [relative(path, root) for root, path in others], "file")
        names_keys = any(getattr(described, setting) for setting in _KEY_SETTINGS)
        for root, path in others:
            is_readable = path.suffix.lower() in documents.SUFFIXES and not tools.is_companion(path)
            is_meant = matches(relative(path, root), described.pattern) and (names_keys or path not in logs)
            if is_readable and is_meant:
                files.setdefault(path, Candidate(root, path, Holds.UNCERTAIN))
    kept = [f for f in files.values() if not matches_any(relative(f.path, f.root), settings.ignored)]
    return sorted(kept, key=lambda file: natural_order(relative(file.path, file.root)))


def doubtful_files(found: Found, settings: ScoreSettings) -> dict[str, str]:
    """By source, why each may be private. To name a file in `runcard.toml` ends the doubt."""
    named = [*settings.ignored, *(described.pattern for described in settings.files)]
    doubts = {relative(file.path, file.root): file.doubt for file in found.scores if file.doubt}
    return {source: doubt for source, doubt in doubts.items() if not matches_any(source, named)}


def _all_files(roots: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    for root in roots:
        if root.is_file():
            yield root.parent, root
        else:
            yield from ((root, path) for path in walk(root, []))


def _description(source: str, settings: ScoreSettings) -> ScoreFile | None:
    """Where several patterns match, the later one wins."""
    merged = None
    for own in settings.files:
        if matches(source, own.pattern):
            given = {f.name: getattr(own, f.name) for f in fields(own) if getattr(own, f.name) is not None}
            merged = replace(merged or own, **given)
    return merged


def _read_all(tasks: Sequence[_Task]) -> list[_Outcome]:
    sizes = [size for size, _ in filter(None, (stamp(task.file.path) for task in tasks))]
    if len(tasks) > 1 and sum(sizes) >= _BYTES_FOR_WORKERS:
        import loky

        workers = min(loky.cpu_count(), len(tasks), _MOST_WORKERS)
        # Where processes are forbidden, or a worker is killed, it is done here.
        with suppress(OSError, BrokenExecutor, AssertionError, NotImplementedError):
            if workers > 1:
                return _in_workers(tasks, workers)
    return list(map(_outcome, tasks))


def _in_workers(tasks: Sequence[_Task], workers: int) -> list[_Outcome]:
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        return list(pool.map(_outcome, tasks))
    finally:
        pool.shutdown(wait=False, kill_workers=True)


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
    given = [setting for setting in _KEY_SETTINGS if origin.key(setting)]
    known = _keys_in(document) if given else set()
    for setting in given:
        if origin.key(setting) not in map(spelled, known):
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
    return set(node if isinstance(node, dict) else ()).union(*(_keys_in(own, depth + 1) for own in inner))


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
