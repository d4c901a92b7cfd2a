"""What a chart shows, as references to packed curves. The page and the exports draw from the same figures."""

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


def nth_style(position: int) -> Style:
    return Style(PALETTE[position % len(PALETTE)], DASHES[position % len(DASHES)])


@dataclass(frozen=True)
class Line:
    pack: str
    key: str
    label: str
    colour: str
    dash: Dash = DASHES[0]
    # Drawn thin and left out of the legend, as a seed is behind its group's mean.
    faint: bool = False
    factor: float = 1


@dataclass(frozen=True)
class Span:
    first: int
    last: int
    label: str
    colour: str


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    y_title: str
    lines: tuple[Line, ...]
    spans: tuple[Span, ...] = ()
    seams: tuple[int, ...] = ()
    caption: str = ""
    subtitle: str = ""
