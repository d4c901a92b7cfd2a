"""Colours and dashes."""

from dataclasses import dataclass

# After Okabe and Ito, less their yellow and black, which vanish on a light or a dark page.
PALETTE = ("#1f7fc0", "#d55e00", "#009e73", "#cc79a7", "#d99400", "#56b4e9", "#8a8a8a")
# Five against seven colours: 35 lines before a pair repeats.
DASHES = ((1, 0), (7, 3), (2, 2), (9, 3, 2, 3), (4, 4))
INK = "currentColor"
Dash = tuple[int, ...]


@dataclass(frozen=True)
class Style:
    colour: str
    dash: Dash = DASHES[0]


BASE_STYLE = Style("#8a8a8a", DASHES[2])


def nth_style(position: int) -> Style:
    return Style(PALETTE[position % len(PALETTE)], DASHES[position % len(DASHES)])


def nth_dash(position: int) -> Dash:
    """No two are alike. `overlay.js` has the same."""
    return DASHES[position] if position < len(DASHES) else (2 * position + 2, 3)
