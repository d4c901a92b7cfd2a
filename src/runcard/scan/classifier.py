"""What a file holds. This is the only place that asks the readers' recognisers."""

import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath

from runcard.common.errors import RuncardError, cause, failure
from runcard.config.settings import FileKind, FileRule
from runcard.model.decision import Clue, Strength
from runcard.read.completions import kinds as completions
from runcard.read.completions.columns import layout_of
from runcard.read.completions.names import speaks_of_completions
from runcard.read.configs import names as configs
from runcard.read.configs import sidecars
from runcard.read.file_names import ONLY_GZIP, OTHER_PACKINGS, is_compressed, plain_suffix
from runcard.read.files import LFS_POINTER, FileStart, stamp
from runcard.read.logs import FORMATS
from runcard.read.logs import recognising as logs
from runcard.read.logs.format import Format, read_each
from runcard.read.scores import recognising as scores
from runcard.read.scores import tools
from runcard.read.scores.own import documents
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.printed import files as printed
from runcard.read.scores.recognising import Holds
from runcard.read.syntax import tables
from runcard.scan.content import Content, Nothing

_SUFFIXES_OF_RESULTS = {*logs.SUFFIXES, *scores.SUFFIXES, *completions.SUFFIXES}
_SUFFIXES = {*_SUFFIXES_OF_RESULTS, *configs.SUFFIXES}
_NEVER_LOGS = {*sidecars.NAMES, "tokenizer.json", "vocab.json", "vocab.txt", "merges.txt"}
# Small files with these suffixes are the bulk of many data sets.
SUFFIXES_OF_SMALL_DATA = (".txt", ".log", ".json", *tables.SUFFIXES)
_CELL_WITH_LETTERS = re.compile(r'[A-Za-z][^,;\t|"\r\n]*')

_LOGS_NAME = Clue("log-name", Strength.NAMED, "it has the name that a trainer gives its log")
_ROWS = Clue("rows-by-step", Strength.NAMED, "it has rows with a step and a well-known metric")
_TOOLS_LAYOUT = Clue("tool-layout", Strength.STATED, "it has the layout of an evaluation tool's results")
_SCORE_KEYS = Clue("score-keys", Strength.NAMED, "its keys are those of scores or of marked items")
_TEXT_COLUMN = Clue("text-column", Strength.NAMED, "it has a column or a name for what a model wrote")

_OTHER_FORMAT = Content(why_nothing=Nothing.OTHER_FORMAT)
_UNPACK_IT = "results of its kind are not read from a packed file; unpack it first"
_NO_KEYWORD = Content(why_nothing=Nothing.NO_KEYWORD)
_CONFIG = Content(may_be_config=True)
_NOT_UNDERSTOOD = {
    FileKind.LOG: "not understood. Expected: " + "; ".join(known.title for known in FORMATS),
    FileKind.SCORES: "scores are read from JSON, JSON Lines, CSV, TSV, logs, notebooks and tools' results",
    FileKind.COMPLETIONS: "it is no JSON Lines, CSV, TSV or Parquet with a column such as `completion`",
}

# `--watch` looks at every file again and again. By file: its stamp, and what it held then.
_remembered: dict[tuple[Path, PurePath], tuple[object, Content]] = {}
_MOST_REMEMBERED = 50_000


def classify(root: Path, inside: str, rule: FileRule | None = None) -> Content:
    """Of a file that was found at `inside` under `root`. A rule from `runcard.toml` overrides the readers."""
    name = inside.rpartition("/")[2]
    suffix = plain_suffix(name) or logs.suffix_of(PurePath(root.name, inside))
    is_known = suffix in _SUFFIXES or logs.has_telling_name(name) or is_packed_otherwise(name)
    if not is_known and rule is None:
        return _OTHER_FORMAT
    start = FileStart(f"{root}/{inside}")
    try:
        content = _found(start, root, inside, suffix) if is_known else _OTHER_FORMAT
        if rule and rule.holds:
            content = _declared(content, rule, start, root)
    except Exception as error:  # Whatever one file holds, the others still get their report.
        content = _failed(error)
    if rule is None:
        return content
    if not rule.holds and content.why_nothing in (None, Nothing.UNREADABLE):
        content = Content(why_nothing=Nothing.DECLARED)
    return replace(content, rule=rule)


def classify_named(file: Path) -> Content:
    """Of a file that was asked for. It needs less proof, and is a log if it is nothing else."""
    try:
        content = _recognised(FileStart(file), scores.place_of(file, file.parent), is_named=True)
    except Exception as error:
        return _failed(error)
    return content if content.holds else _unreadable(_NOT_UNDERSTOOD[FileKind.LOG])


def may_hold_results(name: str) -> bool:
    """By its name. Any other file is classified without being opened."""
    return plain_suffix(name) in _SUFFIXES_OF_RESULTS or logs.has_telling_name(name)


def is_packed_otherwise(name: str) -> bool:
    """Whether it is results by its name, in a packing that is not opened."""
    if not name.endswith(OTHER_PACKINGS):
        return False
    unpacked = name.rpartition(".")[0]
    if logs.has_telling_name(unpacked) or plain_suffix(unpacked) in logs.OUTPUT_SUFFIXES:
        return True
    path = Path(unpacked)
    is_named_as_results = speaks_of_completions(path) or Origin(path, path).speaks_of_results
    return is_named_as_results and plain_suffix(unpacked) in _SUFFIXES_OF_RESULTS


def _found(start: FileStart, root: Path, inside: str, suffix: str) -> Content:
    """Nearly all files of a large project are settled before any reader is asked."""
    name = inside.rpartition("/")[2]
    may_be_config = configs.passes_for_config(inside, suffix)
    if not may_be_config and _lacks_keywords(start, name, suffix):
        return _NO_KEYWORD
    path = start.path
    if tools.is_companion(path):
        return Content(why_nothing=Nothing.COMPANION)
    if is_packed_otherwise(name):
        return _OTHER_FORMAT if path.with_suffix("").exists() else _unreadable(ONLY_GZIP)
    if suffix not in _SUFFIXES_OF_RESULTS and not logs.has_telling_name(name):
        return _CONFIG if path.suffix.lower() == suffix else _OTHER_FORMAT
    place = scores.place_of(path, root)
    # A store's marker stays the same while the folders beside it come and go.
    if name in logs.STORES:
        return _recognised(start, place)
    key, version = (path.absolute(), place), stamp(path)
    if key not in _remembered or _remembered[key][0] != version:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = version, _recognised(start, place)
    return _remembered[key][1]


def _lacks_keywords(start: FileStart, name: str, suffix: str) -> bool:
    """In doubt it has some, and the readers decide."""
    if (
        not name.endswith(SUFFIXES_OF_SMALL_DATA)
        or logs.has_telling_name(name)
        or completions.has_telling_name(name)
    ):
        return False
    if len(start.data) > scores.START_BYTES or start.data.startswith(LFS_POINTER):
        return False
    keywords = start.text
    if logs.has_clue(keywords, suffix) or (suffix in printed.SUFFIXES and _may_print_scores(keywords)):
        return False
    if suffix in tables.SUFFIXES:
        return not any(map(_is_telling_heading, _CELL_WITH_LETTERS.findall(keywords)))
    return not (suffix == ".json" and scores.json_has_clue(keywords))


def _may_print_scores(keywords: str) -> bool:
    from runcard.read.scores.printed.reading import has_clue

    return has_clue(keywords)


@lru_cache(maxsize=4096)
def _is_telling_heading(cell: str) -> bool:
    return documents.may_head_scores(cell) or layout_of((cell.strip(),)).text is not None


def _recognised(start: FileStart, place: PurePath, *, is_named: bool = False) -> Content:
    """A log by its name; completions; scores; a log by its content."""
    path = start.path
    clues: dict[FileKind, Clue] = {}
    log = well_known = logs.by_name(path)
    is_packed_copy = is_compressed(path.name) and path.with_suffix("").exists() and not is_named
    texts = None if well_known or is_packed_copy else completions.recognise(start)
    held = _scores_in(start, place, is_named=is_named)
    may_be_log = (is_named or path.name not in _NEVER_LOGS) and (texts is None or texts.may_be_log_too)
    if texts:
        clues[FileKind.COMPLETIONS] = _TEXT_COLUMN
    if held and held is not Holds.UNCERTAIN:
        clues[FileKind.SCORES] = _TOOLS_LAYOUT if held is Holds.TOOLS_RESULT else _SCORE_KEYS
    are_episodes = texts and texts.has_episodes and held is not Holds.TOOLS_RESULT
    if texts and not are_episodes and scores.outranks_completions(held, texts, place):
        texts = None
    elif texts:
        held = None

    if not log and may_be_log and held not in (Holds.TOOLS_RESULT, Holds.ITEMS):
        is_nothing_else = not texts and not held
        log = logs.of_named_file(start) if is_named and is_nothing_else else logs.by_content(start)
    prints = may_be_log and printed.is_printed_to(path)
    if prints and not (log and (not is_named or _has_curves(path, log))):
        from runcard.read.scores.printed.reading import prints_scores

        prints = prints_scores(path, place, is_named=is_named)
        log = None if prints else log
    if log and held is Holds.UNCERTAIN:
        held = None
    if log and held and not _has_curves(path, log):
        log = None
    if log:
        clues[FileKind.LOG] = _LOGS_NAME if well_known else _ROWS

    if not log and not texts and _is_read_only_unpacked(path, held):
        return _unreadable(_UNPACK_IT)

    is_free = not log and not texts and held in (None, Holds.UNCERTAIN)
    may_be_config = is_free and configs.passes_for_config("/".join(place.parts[1:]), path.suffix.lower())
    why_nothing = None if log or texts or held or prints or may_be_config else Nothing.UNRECOGNISED
    return Content(
        log,
        held,
        texts,
        may_be_config,
        bool(well_known),
        clues,
        may_print_scores=prints,
        why_nothing=why_nothing,
    )


def _scores_in(start: FileStart, place: PurePath, *, is_named: bool) -> Holds | None:
    """A packed file counts by its unpacked name, unless that file lies beside it."""
    path = start.path
    if is_compressed(path.name):
        if path.with_suffix("").exists() and not is_named:
            return None
        place = place.with_suffix("")
    return scores.what_it_holds(start, place, is_named=is_named)


def _is_read_only_unpacked(path: Path, held: Holds | None) -> bool:
    return is_compressed(path.name) and held is Holds.TOOLS_RESULT


def _has_curves(path: Path, log: Format) -> bool:
    return bool(read_each(log.read, [path]).runs)


def _declared(found: Content, rule: FileRule, start: FileStart, root: Path) -> Content:
    if found.why_nothing is Nothing.UNREADABLE:
        return found
    content = Content(is_well_known=found.is_well_known, clues=found.clues)
    if FileKind.LOG in rule.holds:
        content = replace(content, log=found.log or logs.of_named_file(start))
    if FileKind.SCORES in rule.holds and printed.is_printed_to(start.path):
        content = replace(content, may_print_scores=True)
    elif FileKind.SCORES in rule.holds:
        content = replace(content, scores=found.scores or _as_scores(start, root))
    if FileKind.COMPLETIONS in rule.holds:
        content = replace(content, completions=found.completions or completions.glance(start))
    held = [*content.holds, FileKind.SCORES] if content.may_print_scores else content.holds
    if missing := sorted(rule.holds.difference(held)):
        return _unreadable(_NOT_UNDERSTOOD[missing[0]])
    return content


def _as_scores(start: FileStart, root: Path) -> Holds | None:
    """Its keys may be named in `runcard.toml`, so any file of a readable format gets its chance."""
    held = _scores_in(start, scores.place_of(start.path, root), is_named=True)
    return held or (Holds.UNCERTAIN if start.path.suffix.lower() in documents.SUFFIXES else None)


def _unreadable(problem: str) -> Content:
    return Content(why_nothing=Nothing.UNREADABLE, problem=problem)


def _failed(error: Exception) -> Content:
    return _unreadable(cause(error) if isinstance(error, OSError | RuncardError) else failure(error))
