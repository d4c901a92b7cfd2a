"""Tuning for processes that are runcard's own. A caller's process is left as it is."""

import atexit
import gc

# Imports and parsed logs make objects by the million and hardly any cycles. Python's default is 700 or 2,000.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_garbage_seldom() -> None:
    """For what it saves, see docs/speed.md."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Python would search all that is left for cycles as it exits.
    atexit.register(gc.freeze)
