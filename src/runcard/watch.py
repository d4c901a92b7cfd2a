"""Notice when a runs folder changes. It polls, since network file systems report no events."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from time import monotonic, sleep

from runcard.errors import RuncardError
from runcard.readers import find_all, fingerprint, stamp
from runcard.settings import REPORT_FILE, SETTINGS_FILE

_PAUSE_SECONDS = 1.0


def changes(roots: Sequence[Path]) -> Iterator[None]:
    """Yields at once, and then after each change, for ever."""
    seen = None
    while True:
        started = monotonic()
        state = _state(roots)
        looking = monotonic() - started
        if state != seen:
            seen = state
            yield
        # In a huge folder, looking takes at most a tenth of the time.
        sleep(max(_PAUSE_SECONDS, 9 * looking))


def _state(roots: Sequence[Path]) -> object:
    own = [stamp(root / name) for root in roots for name in (SETTINGS_FILE, REPORT_FILE)]
    try:
        return own, [fingerprint(source) for source in find_all(roots)[0]]
    except RuncardError as error:
        return own, str(error)
