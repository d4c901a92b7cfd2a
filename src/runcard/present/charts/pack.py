"""Curves as compact text for a page. `templates/static/page/packs.js` reads it.

A pack is base64 of zlib of: a line of JSON, then the arrays that it lists as [offset, length, width].
Each array is little-endian floats, stored one byte position after the other because that compresses better.
"""

import base64
import json
import zlib

import numpy as np

from runcard.analyse.curves import Points
from runcard.model.run import Floats
from runcard.present.charts.curves import CurveSet

_SMALLEST_SINGLE, _LARGEST_SINGLE = float(np.finfo(np.float32).tiny), float(np.finfo(np.float32).max)
_LARGEST_EXACT = 2**24
# The search for leaks knows a pack of data by the header of this level.
_DATA_LEVEL = 3


class _Arrays:
    """Stores equal arrays once: most of a run's metrics share their steps."""

    def __init__(self) -> None:
        self.offsets: dict[bytes, int] = {}
        self.size = 0
        self._added: dict[tuple[bytes, bool], list[int]] = {}

    def add(self, values: Floats, *, exact: bool = False) -> list[int]:
        """`exact` is for steps, which no rounding may move."""
        key = values.tobytes(), exact
        if key not in self._added:
            self._added[key] = self._store(values, _LARGEST_EXACT if exact else _LARGEST_SINGLE)
        return self._added[key]

    def _store(self, values: Floats, largest: float) -> list[int]:
        width = 4 if _fits_singles(np.abs(values), largest) else 8
        data = values.astype(f"<f{width}").view(np.uint8).reshape(-1, width).T.tobytes()
        if data not in self.offsets:
            self.offsets[data] = self.size
            self.size += len(data)
        return [self.offsets[data], len(values), width]

    def points(self, points: Points) -> list[list[int]]:
        return [self.add(points[0], exact=True), self.add(points[1])]


def _fits_singles(sizes: Floats, largest: float) -> bool:
    if not len(sizes):
        return True
    is_large_enough = sizes.min() >= _SMALLEST_SINGLE or not sizes[sizes < _SMALLEST_SINGLE].any()
    return bool(is_large_enough and sizes.max() <= largest)


def pack(curve_set: CurveSet) -> str:
    arrays = _Arrays()
    index = {
        "curves": [
            {
                "key": key,
                "raw": arrays.points(curve.raw),
                "smooth": [arrays.points(points) for points in curve.smooth],
                "gaps": None if curve.gaps is None else arrays.add(curve.gaps, exact=True),
                "gapValues": None if curve.gap_values is None else arrays.add(curve.gap_values),
                "band": curve.band and [arrays.add(edge) for edge in curve.band],
                "logged": curve.logged + curve.non_finite,
                "replaced": curve.replaced,
                "restarts": curve.restarts,
                "log": curve.log_scale,
            }
            for key, curve in curve_set.curves.items()
        ],
        "axes": {name: arrays.points(points) for name, points in curve_set.axes.items()},
    }
    data = json.dumps(index, separators=(",", ":")).encode() + b"\n" + b"".join(arrays.offsets)
    return deflated(data)


def deflated(data: bytes, level: int = _DATA_LEVEL) -> str:
    """What `inflate` in `packs.js` reads."""
    return base64.b64encode(zlib.compress(data, level)).decode()
