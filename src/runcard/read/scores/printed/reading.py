"""Read the printed scores of all files, as `runcard.toml` describes them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath

from runcard.common.errors import RuncardError, cause, failure, suggest
from runcard.common.workers import Workers
from runcard.config.settings import ScoreFile, ScoreSettings, settings_error
from runcard.model.run import Skipped, Unused
from runcard.model.score import Scale, Score
from runcard.names.benchmarks import benchmark_named
from runcard.names.identifiers import matches
from runcard.read.file_names import plain_name
from runcard.read.files import has_digit, in_blocks, stamp
from runcard.read.scores.own.origin import NoScores, Origin
from runcard.read.scores.own.values import ROUNDING
from runcard.read.scores.printed import labels, lines
from runcard.read.scores.printed.comparisons import metric_named, unread_in
from runcard.read.scores.printed.output import Output, output_of
from runcard.read.scores.printed.scoring import results_in, scores_of
from runcard.read.scores.printed.statement import Statement
from runcard.read.scores.recognising import Candidate, Holds, place_of
from runcard.read.source import relative

# A larger `.txt` is a corpus, unless it is a log or its path speaks of results.
_LARGEST_TEXT, _LARGEST_TEXT_OF_RESULTS = 256 * 1024, 16 * 1024**2
_NOT_FOR_PRINTED = ("n", "items", "correct")


@dataclass(frozen=True)
class _Task:
    file: Candidate
    source: str
    described: ScoreFile | None
    saved: Sequence[Score]


@dataclass(frozen=True)
class _Outcome:
    scores: Sequence[Score] = ()
    skipped: Sequence[Skipped] = ()
    # What is wrong with the file's description.
    problem: str = ""


def has_clue(keywords: str) -> bool:
    """Without one, a file that `keywords` are all of prints no score."""
    lowered = keywords.lower().replace("\r", "\n") + "\n"
    return any(word in lowered for word in (*lines.KEYWORDS, *labels.KEYWORDS)) and any(
        map(str.isdigit, lowered)
    )


def prints_scores(path: Path, place: PurePath, *, is_named: bool = False) -> bool:
    """Or figures that look like scores, of a file that is no log."""
    origin = _origin(path, place, None, is_named=is_named)
    is_text = origin.place.suffix.lower() == ".txt" and not is_named
    largest = _LARGEST_TEXT_OF_RESULTS if origin.speaks_of_results else _LARGEST_TEXT
    if is_text and (origin.speaks_of_data or (stamp(path) or (0,))[0] > largest):
        return False
    try:
        if not any(map(has_digit, in_blocks(path))):
            return False
        output = output_of(path, is_log=False)
        return bool(results_in(output, origin) or (not is_text and unread_in([], output)))
    except NoScores:
        return origin.speaks_of_results or not is_text
    except RuncardError:
        return False


def read_printed_scores(
    files: Sequence[Candidate], settings: ScoreSettings, saved: Sequence[Score], workers: Workers
) -> tuple[list[Score], list[Skipped]]:
    """Less those that repeat one of `saved`. A `Holds.UNCERTAIN` file is a log, and may print none."""
    without_items = [replace(score, items=None) for score in saved] if files else []
    sources = {score.source for score in saved}
    only_for_printed = [
        entry for entry in settings.files if not any(matches(source, entry.pattern) for source in sources)
    ]
    # Where a pattern takes in saved files too, the keys that it names are theirs.
    entries = [
        entry if entry in only_for_printed else replace(entry, score=None, n=None, items=None, correct=None)
        for entry in settings.files
    ]
    tasks = []
    for file in files:
        source = relative(file.path, file.root)
        is_singled_out = any(matches(source, entry.pattern) for entry in only_for_printed)
        others = [] if is_singled_out else without_items
        tasks.append(_Task(file, source, _description(source, entries), others))
    scores: list[Score] = []
    skipped: list[Skipped] = []
    cost = sum(size for size, _ in filter(None, (stamp(file.path) for file in files)))
    for outcome in workers.map(_outcome, tasks, cost):
        if outcome.problem:
            raise settings_error(outcome.problem)
        scores += outcome.scores
        skipped += outcome.skipped
    _require_effects(tasks, [*saved, *scores], settings)
    return scores, skipped


def _require_effects(tasks: Sequence[_Task], scores: Sequence[Score], settings: ScoreSettings) -> None:
    sources = {score.source for score in scores}
    for described in settings.files:
        matching = [task.source for task in tasks if matches(task.source, described.pattern)]
        if matching and not any(matches(source, described.pattern) for source in sources):
            raise settings_error(
                f'[benchmarks.files."{described.pattern}"] has no effect: {matching[0]} prints no score.'
            )


def _description(source: str, entries: Sequence[ScoreFile]) -> ScoreFile | None:
    """Where several patterns match, the later one wins."""
    merged = None
    for described in entries:
        if matches(source, described.pattern):
            given = {name: value for name, value in asdict(described).items() if value is not None}
            merged = replace(merged or described, **given)
    return merged


def _origin(path: Path, place: PurePath, described: ScoreFile | None, *, is_named: bool) -> Origin:
    return Origin(path, place.with_name(plain_name(place.name)), described, is_named or bool(described))


def _outcome(task: _Task) -> _Outcome:
    is_log = task.file.holds is Holds.UNCERTAIN
    try:
        return _scored(task)
    except NoScores as error:
        return _Outcome(skipped=[] if is_log else [Unused(task.source, cause(error))])
    except (RuncardError, OSError) as error:
        # The reader of logs reports those.
        return _Outcome(skipped=[] if is_log else [Skipped(task.source, cause(error))])
    except Exception as error:  # Whatever one file holds, the others still get their report.
        return _Outcome(skipped=[Skipped(task.source, failure(error, "its printed scores"))])


def _scored(task: _Task) -> _Outcome:
    file, described = task.file, task.described
    origin = _origin(file.path, place_of(file.path, file.root), described, is_named=file.is_named)
    output = output_of(file.path, is_log=file.holds is Holds.UNCERTAIN)
    try:
        results = results_in(output, origin)
    except NoScores:
        if not unread_in([], output):
            raise
        results = []
    unused: list[Skipped] = []
    if not (described and described.score) and (unread := unread_in(results, output)):
        setting = f'score = "{unread.measure}" under [benchmarks.files."{task.source}"]'
        unused.append(Unused(task.source, f"{unread.cause}, write {setting}"))
    if unused and not results:
        return _Outcome(skipped=unused)
    if not results:
        raise NoScores("no score was found in it")
    copied = [_saved_copy(result, output, task) for result in results]
    results = [result for result, copy in zip(results, copied) if copy is None]
    if not results and copied[0]:
        raise NoScores(f"it prints the scores that {copied[0].source} holds")
    scores = scores_of(results, output, origin, task.source)
    return replace(_as_described(scores, described) if described else _Outcome(scores), skipped=unused)


def _saved_copy(result: Statement, output: Output, task: _Task) -> Score | None:
    """Two models may score the same, so a name must agree too."""
    equal = [score for score in task.saved if _is_equal(result, score)]
    for score in equal:
        file = PurePath(score.source)
        is_namesake = file.stem in PurePath(task.source).stem and file.stem.lower() not in ("eval", "results")
        if is_namesake or file.name in output.text:
            return score
    for score in equal:
        names = {score.subject.label, score.subject.model, score.subject.group} - {""}
        if names & {result.label, result.model} and result.benchmark in ("", score.benchmark):
            return score
    return None


def _is_equal(result: Statement, score: Score) -> bool:
    if score.n and result.count and score.n != result.count:
        return False
    share = score.value / 100 if score.scale is Scale.PERCENT else score.value
    is_same_share = abs(share - result.share) <= max(result.share_rounding, ROUNDING)
    return is_same_share or abs(score.value - result.figure.value) <= result.rounding


def _as_described(scores: list[Score], described: ScoreFile) -> _Outcome:
    source = scores[0].source
    for setting in _NOT_FOR_PRINTED:
        if getattr(described, setting):
            return _Outcome(problem=f"`{setting}` names a key, and has no effect on what {source} prints.")
    if described.score:
        metrics = {score.metric for score in scores}
        heading = lines.score_heading(described.score)
        wanted = metric_named(described.score)
        wanted = heading.metric if heading and wanted not in metrics else wanted
        scores = [replace(score, is_main=True) for score in scores if score.metric == wanted]
        if not scores:
            hint = suggest(described.score, metrics)
            return _Outcome(problem=f"{source} prints no '{described.score}', which `score` names. {hint}")
    if described.direction is not None:
        scores = [
            replace(score, lower_is_better=described.direction < 0, has_known_direction=True)
            for score in scores
        ]
    if described.benchmark:
        named = benchmark_named(described.benchmark)
        name = named.name if named.is_well_known and not named.split else described.benchmark
        scores = [
            replace(score, part_of=name) if score.part_of else replace(score, benchmark=name)
            for score in scores
        ]
    return _Outcome(scores)
