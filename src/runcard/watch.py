"""Notice when a runs folder changes. It polls, since network file systems report no events."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from time import monotonic, sleep
from urllib.parse import unquote

from runcard.common.errors import RuncardError
from runcard.config.settings import REPORT_FILE, SETTINGS_FILE
from runcard.link.sources.found import find_all
from runcard.link.sources.inputs import files_of_result, fingerprint
from runcard.link.sources.score_files import files_of_scores
from runcard.read.authors_files import read_manuscript, read_settings
from runcard.read.configs.config_files import files_behind
from runcard.read.files import stamp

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
    authored = [stamp(root / name) for root in roots for name in (SETTINGS_FILE, REPORT_FILE)]
    try:
        authored += map(stamp, _images(roots))
        settings = read_settings(roots)
        found = find_all(roots, settings)
        results = files_of_scores(found, roots, settings.scores)
    except RuncardError as error:
        return authored, str(error)
    chosen = [root / file for root in roots for file in settings.configs.values() if file]
    files = [config.path for config in found.configs]
    files += [file for config in chosen for file in files_behind(config, roots)]
    files += [file for result in results for file in files_of_result(result) or [result.path]]
    return (
        authored,
        [(file, stamp(file)) for file in files],
        [fingerprint(source) for source in found.sources],
    )


def _images(roots: Sequence[Path]) -> list[Path]:
    """Those that `report.md` names, whether or not they exist yet."""
    manuscript = read_manuscript(roots)
    return [manuscript.folder / name for name in _image_names(manuscript.body)] if manuscript else []


@lru_cache(maxsize=1)
def _image_names(text: str) -> list[str]:
    from runcard.present.authored.markup import document, starts

    names = [unquote(image.attributes.get("src", "")) for image in starts(document(text), "img")]
    return [name for name in names if "\0" not in name]
