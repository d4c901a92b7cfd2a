"""Saved console output: the Trainer's rows, verl's `step:N - key:value`, and lines of one's own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from runcard.common.errors import RuncardError
from runcard.model.run import Run
from runcard.read.console.errors import fatal_error, shows_crashed_training
from runcard.read.console.launches import launches_of_any_pairs, printed_launches
from runcard.read.console.own_rows import any_rows, may_hold_rows, own_rows
from runcard.read.console.pasted_tables import pasted_tables
from runcard.read.console.text import console_text
from runcard.read.console.trainer_rows import trainer_rows, verl_rows, without_colours
from runcard.read.file_names import other_job_stream, plain_path, plain_suffix
from runcard.read.files import stamp, unpaste
from runcard.read.logs.format import FalseStart, Format, NothingLogged, read_rotated
from runcard.read.rows.trainings import trainings

_OUTPUT_SUFFIXES, _ERROR_SUFFIXES = (".out", ".stdout", ".log"), (".err", ".stderr")
# The streams may be told apart before the suffix, as in `stdout.log` or `job_err.txt`.
_STREAM_WORD = re.compile(r"(?P<before>(?:.*[._-])?(?:std)?)(?P<word>out|err)(?P<after>\.(?:log|txt))")
_OTHER_WORD = {"out": "err", "err": "out"}
_ERROR_FILE = r".*\.(std)?err|(.*[._-])?(std)?err\.(log|txt)"
_ROTATED_OR_COMPRESSED = r".*\.(log|(std)?(out|err))(\.\d{1,3}|(\.\d{1,3})?\.gz)"
# Most logs show their rows within so many characters, which spares parsing the rest twice.
_OPENING = 16 * 1024


def recognises(_: Path, ends: str) -> bool:
    text = without_colours(ends)
    has_rows = bool(verl_rows(text) or trainer_rows(text))
    return has_rows or (shows_crashed_training(text) and not pasted_tables(text))


def read(path: Path, launches_of: Callable[[str, str], list[Run]] = printed_launches) -> list[Run]:
    return _read_parts([path], launches_of)


def _read_parts(
    parts: Sequence[Path], launches_of: Callable[[str, str], list[Run]] = printed_launches
) -> list[Run]:
    text = "".join(map(_plain_text, parts))
    launches = launches_of(text, "".join(map(_plain_text, _other_stream(parts[-1]))))
    if not launches:
        if crash := fatal_error(text):
            raise FalseStart(f"it crashed before it logged a metric: {crash}")
        if shows_crashed_training(text):
            # It was taken for a log only for an error that the job went on from.
            raise NothingLogged("it holds no printed metrics")
        raise RuncardError("it holds no printed metrics")
    return trainings(launches)


def _plain_text(path: Path) -> str:
    text = console_text(path)
    return unpaste(text) if text.startswith("| ") else text


def _other_stream(path: Path) -> list[Path]:
    """A scheduler may keep a job's standard output and standard error in two files of one name."""
    plain = plain_path(path)
    names = list(filter(None, [other_job_stream(path.name)]))
    if named := _STREAM_WORD.fullmatch(plain.name):
        names.append(named["before"] + _OTHER_WORD[named["word"]] + named["after"])
    if plain.suffix in _ERROR_SUFFIXES:
        names += [plain.stem + suffix for suffix in _OUTPUT_SUFFIXES]
    elif plain.suffix in _OUTPUT_SUFFIXES:
        names += [plain.stem + suffix for suffix in _ERROR_SUFFIXES]
    others = (path.with_name(name + ending) for name in names for ending in ("", ".gz"))
    return [other for other in others if stamp(other) and other.is_file()][:1]


def _job_file(path: Path) -> Path:
    """A file such as `stderr.log` keeps its own name if it holds the rows."""
    plain = plain_path(path)
    joins = plain.suffix in _ERROR_SUFFIXES or (re.fullmatch(_ERROR_FILE, plain.name) and not _has_rows(path))
    return next(iter(_other_stream(path)), path) if joins else path


def _has_rows(path: Path) -> bool:
    try:
        return bool(printed_launches(_plain_text(path)))
    except (RuncardError, OSError):
        return False


def _shows_own_rows(_: Path, ends: str) -> bool:
    text = without_colours(ends)
    if pasted_tables(text):
        return True
    if len(text) > _OPENING and own_rows(text[: text.rfind("\n", 0, _OPENING) + 1]):
        return True
    return own_rows(text) is not None


def _shows_any_rows(path: Path, ends: str) -> bool:
    is_text = plain_suffix(path.name) in ("", *FORMAT.suffixes)
    return is_text and any_rows(without_colours(ends)) is not None


FORMAT = Format(
    "console output of the Trainer or verl",
    read,
    suffixes=(".txt", *_OUTPUT_SUFFIXES, *_ERROR_SUFFIXES),
    recognises=recognises,
    has_clue=lambda text: "{'" in text or "step:" in text or "traceback" in text,
    # A job can print pages before its first row.
    recognised_anywhere=True,
    # It may hold nothing but the progress bar, or be an older part of a log.
    always_fetched=f"{_ERROR_FILE}|{_ROTATED_OR_COMPRESSED}",
    companions=_other_stream,
    shared_place=_job_file,
    read_together=partial(read_rotated, _read_parts),
    rotates=True,
)
# Such as `step 10 | loss=1.2`, or the rows of a pasted table.
OWN_LINES = replace(
    FORMAT,
    title="lines with a step and a known metric",
    recognises=_shows_own_rows,
    has_clue=lambda text: "training loss" in text or may_hold_rows(text),
    cost=15,
    incidental=True,
)
# No name in them is known. With no suffixes, it is tried only on a file that is said to be a log.
ANY_PAIRS = Format(
    "lines of any name=value with a step",
    partial(read, launches_of=launches_of_any_pairs),
    recognises=_shows_any_rows,
    recognised_anywhere=True,
    companions=_other_stream,
    incidental=True,
)
