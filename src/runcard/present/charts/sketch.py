"""A curve as plain SVG paths: for the small curves in tables, and for readers without JavaScript."""

from dataclasses import dataclass

import numpy as np

from runcard.analyse.curves import Curve, Points, extremes
from runcard.model.run import Series


@dataclass(frozen=True)
class Sketch:
    """Paths in a box of 1000 by 100."""

    faint: str
    line: str
    gaps: str
    steps: tuple[int, int]
    values: tuple[float, float]


def sketch(curve: Curve | None, most_points: int, limits: tuple[float, float] | None = None) -> Sketch | None:
    """Its height spans its own values, and any `limits` too."""
    if curve is None or not len(curve.raw[0]):
        return None
    steps, values = curve.raw
    gaps = np.empty(0) if curve.gaps is None else curve.gaps
    first, last = float(np.append(steps, gaps).min()), float(np.append(steps, gaps).max())
    low, high = float(np.append(values, limits or ()).min()), float(np.append(values, limits or ()).max())

    def path(points: Points) -> str:
        keep = extremes(points[1], most_points)
        across = np.interp(points[0][keep], [first, last], [0, 1000])
        share = (points[1][keep] / 2 - low / 2) / (high / 2 - low / 2 or 1) if high > low else keep * 0 + 0.5
        pairs = zip(across.round().astype(int).tolist(), (100 - 100 * share).round().astype(int).tolist())
        corners = np.array([f"{x} {y}" for x, y in pairs])
        pieces = np.split(corners, np.searchsorted(points[0][keep], curve.restarts))
        return "".join(f"M{' '.join(piece)}h0" for piece in pieces if len(piece))

    marks = np.unique(np.interp(gaps, [first, last], [0, 50]).round().astype(int)) * 20
    return Sketch(
        faint=path(curve.raw) if curve.smooth else "",
        line=path(curve.smooth[1] if curve.smooth else curve.raw),
        gaps="".join(f"M{x} 0v8" for x in marks),
        steps=(int(first), int(last)),
        values=(low, high),
    )


def share_sketch(shares: Series) -> Sketch:
    """From none at the bottom to all at the top, so that several can be compared."""
    first, last = int(shares.steps[0]), int(shares.steps[-1])
    across = np.interp(shares.steps, [first, last], [0, 1000]).round().astype(int)
    points = " ".join(
        f"{x} {100 - 100 * share:.0f}" for x, share in zip(across.tolist(), shares.values.tolist())
    )
    return Sketch("M0 100H1000M0 0H1000", f"M{points}h0", "", (first, last), (0, 1))
