"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence
from functools import lru_cache

_SMALL_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Powers of ten. A number is plain from the first, has a suffix from the second, an exponent from the third.
SMALLEST_PLAIN_POWER, SUFFIXED_POWER, LARGEST_POWER = -3, 4, 15
_SUFFIXES = ("", "k", "M", "B", "T")


@lru_cache(maxsize=1024)
def number(value: float | None, digits: int = 3) -> str:
    """Three significant digits: 0.512, 1e-6, 2.01M. Tests hold `numbers.js` and the axes' ticks to this."""
    if value is None:
        return "–"
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    if value == int(value) and abs(value) < 10**SUFFIXED_POWER:
        return str(int(value))
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    exponent = int(power)
    # Fewer digits leave room for one more zero.
    smallest = SMALLEST_PLAIN_POWER - 1 if digits < 3 else SMALLEST_PLAIN_POWER
    if not smallest <= exponent < LARGEST_POWER:
        return f"{float(mantissa):g}e{exponent}"
    thousands = exponent // 3 if exponent >= SUFFIXED_POWER else 0
    scaled = float(mantissa) * 10.0 ** (exponent - 3 * thousands)
    decimals = max(0, digits - 1 - exponent + 3 * thousands)
    return f"{scaled:.{decimals}f}{_SUFFIXES[thousands]}"


def digits_to_tell(*values: float) -> int:
    """The fewest digits, from three, at which unequal values read differently."""
    distinct = len(set(values))
    return next((d for d in (3, 4, 5) if len({number(v, d) for v in values}) == distinct), 6)


def from_to(first: float, last: float, digits: int | None = None) -> str:
    digits = digits or digits_to_tell(first, last)
    return f"from {number(first, digits)} to {number(last, digits)}"


def percent(share: float) -> str:
    """Never rounds to all or nothing."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{number(seconds)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def spelled(count: int) -> str:
    return _SMALL_COUNTS[count] if count < len(_SMALL_COUNTS) else f"{count:,}"


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{spelled(count)} {plural(noun, count)}"


def listed(items: Sequence[str], most: int = 5) -> str:
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def code_span(text: str) -> str:
    """A backtick within would end the span."""
    return "`" + text.replace("`", "'") + "`"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    """For the middle of a sentence. An abbreviation such as KL, F1 or NaN keeps its case."""
    return text[:1].lower() + text[1:] if text[1:2].islower() and not text[2:3].isupper() else text


def printable(text: str) -> str:
    """Names from logs must not reach a terminal or a file as control codes."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
