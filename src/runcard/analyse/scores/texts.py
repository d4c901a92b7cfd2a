"""Scores and their differences as text. Shares are in percent, as in papers."""

from runcard.analyse.scores.intervals import Measure
from runcard.common.wording import number


def plain(value: float, like: Measure) -> str:
    return f"{round(100 * value, 1) + 0:.1f}" if like.is_share else number(value)


def signed(value: float, like: Measure) -> str:
    text = plain(value, like)
    return text if text.startswith("-") or not text.strip("0.") else f"+{text}"


def with_unit(value: float, like: Measure) -> str:
    return plain(value, like) + ("%" if like.is_share else "")


def score_text(measure: Measure) -> str:
    return with_unit(measure.mean, measure)


def points(difference: float, like: Measure) -> str:
    return plain(abs(difference), like) + (" points" if like.is_share else "")


def items_text(count: int | None) -> str:
    return f"{count:,} items" if count else "these items"
