"""Saved console output: the Trainer's printed rows, and verl's `step:N - key:value` lines."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from runcard.errors import RuncardError
from runcard.model import Run
from runcard.readers.files import read_text, stamp, unpaste
from runcard.readers.formats.format import Format, Readings, read_each
from runcard.readers.joining.trainings import trainings
from runcard.readers.parsing.console_errors import TRACEBACK, fatal_error
from runcard.readers.parsing.console_rows import trainer_rows, verl_rows, without_colours
from runcard.readers.rows.printed import printed_launches

_TRAINING = re.compile(r"\b(verl|transformers|trl|torch|deepspeed|openrlhf|swift)\b")
_OUTPUT_SUFFIXES, _ERROR_SUFFIXES = (".out", ".stdout", ".log"), (".err", ".stderr")
# The streams may be told apart before the suffix, as in `stdout.log` or `job_err.txt`.
_STREAM_WORD = re.compile(r"(?P<before>(?:.*[._-])?(?:std)?)(?P<word>out|err)(?P<after>\.(?:log|txt))")
_OTHER_WORD = {"out": "err", "err": "out"}
_ERROR_FILE = r".*\.(std)?err|(.*[._-])?(std)?err\.(log|txt)"


def recognises(_: Path, ends: str) -> bool:
    text = without_colours(ends)
    crashed = TRACEBACK in text and bool(_TRAINING.search(text))
    return bool(verl_rows(text) or trainer_rows(text)) or crashed


def read(path: Path, launches_of: Callable[[str, str], list[Run]] = printed_launches) -> list[Run]:
    text = _plain_text(path)
    launches = launches_of(text, "".join(map(_plain_text, _other_stream(path))))
    if not launches:
        crash = fatal_error(text)
        raise RuncardError(
            f"it crashed before it logged a metric: {crash}" if crash else "it holds no printed metrics"
        )
    return trainings(launches)


def _plain_text(path: Path) -> str:
    text = without_colours(read_text(path))
    return unpaste(text) if text.startswith("| ") else text


def _other_stream(path: Path) -> list[Path]:
    """A scheduler may keep a job's standard output and standard error in two files of one name."""
    if named := _STREAM_WORD.fullmatch(path.name):
        other = path.with_name(named["before"] + _OTHER_WORD[named["word"]] + named["after"])
        if stamp(other) and other.is_file():
            return [other]
    if path.suffix not in (*_OUTPUT_SUFFIXES, *_ERROR_SUFFIXES):
        return []
    suffixes = _OUTPUT_SUFFIXES if path.suffix in _ERROR_SUFFIXES else _ERROR_SUFFIXES
    return [other for other in map(path.with_suffix, suffixes) if stamp(other) and other.is_file()][:1]


def _job_file(path: Path) -> Path:
    """A file such as `stderr.log` keeps its own name if it holds the rows."""
    joins = path.suffix in _ERROR_SUFFIXES or (re.fullmatch(_ERROR_FILE, path.name) and not _has_rows(path))
    return next(iter(_other_stream(path)), path) if joins else path


def _has_rows(path: Path) -> bool:
    try:
        return bool(printed_launches(_plain_text(path)))
    except (RuncardError, OSError):
        return False


def _read_together(paths: Sequence[Path]) -> Readings:
    """A stream with no rows is no loss if it was read along with the other."""
    readings = read_each(read, sorted(paths, key=str))
    for path in readings.runs:
        for other in _other_stream(path):
            readings.failures.pop(other, None)
    return readings


FORMAT = Format(
    "console output of the Trainer or verl",
    read,
    suffixes=(".txt", *_OUTPUT_SUFFIXES, *_ERROR_SUFFIXES),
    recognises=recognises,
    # A job can print pages before its first row.
    recognised_by_end=True,
    # It may hold nothing but the progress bar.
    always_fetched=_ERROR_FILE,
    companions=_other_stream,
    shared_place=_job_file,
    read_together=_read_together,
)
