"""For a file that gave no score: the key with which `runcard.toml` would read one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from runcard.common.errors import RuncardError
from runcard.config.settings import ScoreFile
from runcard.names.metrics.scores import spelled
from runcard.read.files import stamp
from runcard.read.scores.own.entries import entries_of
from runcard.read.scores.own.figures import may_be_result, measured_keys
from runcard.read.scores.own.origin import Origin
from runcard.read.scores.own.scoring import document_at, scores_of
from runcard.read.scores.own.values import fields_of, name_of

_LARGEST_TRIED = 4 * 1024**2
_DEEPEST, _MOST_KEYS_TRIED = 4, 5


def likeliest_key(origin: Origin) -> str:
    """As it is written. Empty if there is none."""
    if (stamp(origin.path) or (0,))[0] > _LARGEST_TRIED:
        return ""
    with suppress(RuncardError, OSError, RecursionError):
        keys = list(dict.fromkeys(_keys_in(document_at(origin), depth=0)))
        return next((key for key in keys[:_MOST_KEYS_TRIED] if _gives_scores(origin, key)), "")
    return ""


def _keys_in(node: object, depth: int) -> Iterator[str]:
    if isinstance(node, list) and node and depth < _DEEPEST:
        yield from _keys_in(node[0], depth + 1)
    elif isinstance(node, dict) and depth < _DEEPEST:
        written = {spelled(key): key for key in node if name_of(key) == key}
        measured = filter(may_be_result, measured_keys([fields_of(node)]))
        yield from (written[key] for key in measured if key in written)
        for inner in node.values():
            yield from _keys_in(inner, depth + 1)


def _gives_scores(origin: Origin, key: str) -> bool:
    tried = replace(origin, described=ScoreFile("*", score=key), is_asked_for=True)
    with suppress(RuncardError):
        return bool(scores_of(entries_of(document_at(tried), tried), tried, ""))
    return False
