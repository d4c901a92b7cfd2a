"""Files that hold less than an evaluation: one that did not finish, or a single question of one."""

from collections.abc import Iterator, Sequence

from runcard.model.score import Scale, Score
from runcard.names.metrics.scores import spelled
from runcard.read.scores.own import keys
from runcard.read.scores.own.values import Fields, fields_of, first_name, first_number, is_share_of

_STATUS = ("status", "state", "eval_status")
# "failed" and "partial" may be verdicts on a finished evaluation.
_UNFINISHED = {"in_progress", "running", "interrupted", "aborted", "cancelled", "crashed"}
_DONE = ("completed", "n_completed", "num_completed", "done", "n_done", "processed", "num_processed")
_LEAST_DONE, _DEEPEST = 0.5, 3


def why_unfinished(document: object, scores: Sequence[Score]) -> str:
    """Empty unless the file shows that its evaluation stopped short."""
    if not isinstance(document, dict):
        return ""
    counts = list(_progress_in(document, depth=0))
    short = [(done, planned) for done, planned in counts if done < planned]
    if spelled(first_name(fields_of(document), _STATUS)) in _UNFINISHED:
        is_unfinished = bool(short) or not counts
    else:
        is_unfinished = bool(counts) and all(_is_scored_early(*count, scores) for count in counts)
    if not is_unfinished:
        return ""
    how_far = f" ({short[0][0]:,} of {short[0][1]:,} items)" if short else ""
    return f"its evaluation did not finish{how_far}"


def _progress_in(node: Fields, depth: int) -> Iterator[tuple[int, int]]:
    fields = fields_of(dict(node))
    done, planned = first_number(fields, _DONE), first_number(fields, keys.COUNTS)
    if done is not None and planned:
        yield done, planned
    for inner in node.values() if depth < _DEEPEST else ():
        if isinstance(inner, dict):
            yield from _progress_in(inner, depth + 1)


def _is_scored_early(done: int, planned: int, scores: Sequence[Score]) -> bool:
    """`completed` may also count the tasks that an agent solved. Then its scores are shares of all."""
    if not 0 < done < _LEAST_DONE * planned:
        return False
    shares = [one.value / (100 if one.scale is Scale.PERCENT else 1) for one in scores if one.is_main]
    return all(is_share_of(share, done) and round(share * planned) != done for share in shares)


def is_of_one_question(document: object, scores: Sequence[Score]) -> bool:
    """It may have been asked several times."""
    fields = fields_of(document) if isinstance(document, dict) else {}
    is_asked = any(isinstance(fields.get(key), str) for key in keys.PLAIN_QUESTION)
    return is_asked or all(score.n == 1 for score in scores)
