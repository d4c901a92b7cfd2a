"""Colours and dashes."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass

# After Okabe and Ito, less their yellow and black, which vanish on a light or a dark page.
PALETTE = ("#1f7fc0", "#d55e00", "#009e73", "#cc79a7", "#d99400", "#56b4e9", "#8a8a8a")
# Five against seven colours: 35 lines before a pair repeats.
DASHES = ((1, 0), (7, 3), (2, 2), (9, 3, 2, 3), (4, 4))
# The last two are a second blue and the base model's grey, so they are the last to be given out.
_MOST_DISTINCT = 5
INK = "currentColor"
Dash = tuple[int, ...]


@dataclass(frozen=True)
class Style:
    colour: str
    dash: Dash = DASHES[0]


BASE_STYLE = Style("#8a8a8a", DASHES[2])


def nth_style(position: int) -> Style:
    return Style(PALETTE[position % len(PALETTE)], DASHES[position % len(DASHES)])


def free_style(taken: Collection[Style], name: str = "") -> Style:
    """One for a further line. A `name` picks the same colour each time, unless that is taken."""
    first = zlib.crc32(name.encode(errors="replace")) % _MOST_DISTINCT
    colours = [*PALETTE[first:_MOST_DISTINCT], *PALETTE[:first], *PALETTE[_MOST_DISTINCT:]]
    usual = nth_style(len(taken))
    if len(taken) < len(PALETTE):
        used = {style.colour for style in taken}
        return Style(next(colour for colour in colours if colour not in used), usual.dash)
    pairs = len(PALETTE) * len(DASHES)
    later = map(nth_style, range(len(taken), len(taken) + pairs)) if len(taken) < pairs else ()
    return next((style for style in later if style not in taken), usual)


def nth_dash(position: int) -> Dash:
    """No two are alike. `overlay.js` has the same."""
    return DASHES[position] if position < len(DASHES) else (2 * position + 2, 3)
