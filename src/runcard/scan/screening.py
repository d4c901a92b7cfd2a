"""Pass over the files that plainly hold nothing for a report. A project may have hundreds of thousands."""

import os
import re
from functools import lru_cache

from runcard.read import logs as formats
from runcard.read.completions import kinds, names
from runcard.read.completions.columns import layout_of
from runcard.read.configs import names as configs
from runcard.read.file_names import plain_suffix
from runcard.read.files import LFS_POINTER, ascii_in
from runcard.read.logs.sniffing import text_for_clues
from runcard.read.scores import recognising
from runcard.read.scores.own.documents import TABLE_SUFFIXES, may_head_scores

_SUFFIXES = {*formats.SUFFIXES, *recognising.SUFFIXES, *kinds.SUFFIXES, *configs.SUFFIXES}
# Small files with these suffixes are the bulk of many data sets.
_GLIMPSED_SUFFIXES = (".txt", ".log", ".json", *TABLE_SUFFIXES)
_CELL_WITH_LETTERS = re.compile(r'[A-Za-z][^,;\t|"\r\n]*')


def may_matter(entry: os.DirEntry[str]) -> bool:
    """In doubt it may, and the readers decide."""
    name = entry.name
    if formats.has_telling_name(name):
        return True
    suffix = plain_suffix(name)
    if suffix not in _SUFFIXES:
        return formats.is_log_packed_otherwise(name)
    if not name.endswith(_GLIMPSED_SUFFIXES) or names.is_meant_as_completions(name):
        return True
    if suffix == ".json" and (configs.has_config_word(entry.path) or names.WANDB_FILE.fullmatch(name)):
        return True
    content = _if_small(entry)
    return content is None or content.startswith(LFS_POINTER) or _has_clue(content, suffix)


def _if_small(entry: os.DirEntry[str]) -> bytes | None:
    try:
        # A link may lead to a pipe, which would never open.
        if not entry.is_file():
            return None
        with open(entry, "rb", buffering=0) as file:  # noqa: PTH123  A Path would cost more than the call.
            content = file.read(recognising.START_BYTES)
            return None if file.read(1) else content
    except OSError:
        return None


def _has_clue(content: bytes, suffix: str) -> bool:
    lowered = text_for_clues(content)
    if any(known.has_clue(lowered) for known in formats.with_suffix(suffix)):
        return True
    if suffix in TABLE_SUFFIXES:
        return any(map(_is_telling_heading, _CELL_WITH_LETTERS.findall(ascii_in(content))))
    return suffix == ".json" and recognising.json_has_clue(ascii_in(content))


@lru_cache(maxsize=4096)
def _is_telling_heading(cell: str) -> bool:
    return may_head_scores(cell) or layout_of((cell.strip(),)).text is not None
