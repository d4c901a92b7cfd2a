"""The author's own files at the top of a runs folder."""

import base64
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from runcard.common.errors import RuncardError, cause
from runcard.common.wording import listed
from runcard.config.settings import REPORT_FILE, SETTINGS_FILE, Settings, parse_settings
from runcard.read.files import LINK_OUT, MAX_SIDECAR_BYTES, links_out, read_bytes, read_text, stamp
from runcard.read.images import bare_raster, bare_svg
from runcard.read.manuscript import Manuscript as Manuscript
from runcard.read.manuscript import parse_manuscript

IMAGE_TYPES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".svg": "svg+xml",
}


def read_manuscript(roots: Sequence[Path]) -> Manuscript | None:
    """`report.md` of the first root that has one."""
    found = _first(roots, REPORT_FILE)
    if found is None:
        return None
    if all(links_out(found[0] / REPORT_FILE, root) for root in roots):
        raise RuncardError(f"{REPORT_FILE}: {LINK_OUT}. Put the file itself there.")
    text = found[1].replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text or "\ufffd" in text:
        raise RuncardError(f"{REPORT_FILE} holds bytes that are no text. Save it as UTF-8.")
    return parse_manuscript(found[0], text)


def embedded_image(folder: Path, source: str, *, bare: bool = False) -> str:
    """A data URI. If `bare`, without the image's metadata."""
    try:
        path = (folder / unquote(source)).resolve()
        if "://" in source or not source or not path.is_relative_to(folder.resolve()):
            raise RuncardError("it must be a file inside the runs folder")
        if path.suffix.lower() not in IMAGE_TYPES:
            raise RuncardError(f"its name must end in one of {' '.join(IMAGE_TYPES)}")
        kind, data = IMAGE_TYPES[path.suffix.lower()], read_bytes(path, MAX_SIDECAR_BYTES)
        if bare:
            data = bare_svg(data) if kind == "svg+xml" else bare_raster(data, kind)
    except (OSError, RuncardError, RuntimeError, ValueError) as error:
        raise RuncardError(f"cannot embed the image '{source}': {cause(error)}.") from error
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def read_settings(roots: Sequence[Path]) -> Settings:
    """`runcard.toml` of the first root that has one, or else the defaults."""
    found = _first(roots, SETTINGS_FILE)
    if found is None:
        return Settings()
    settings = parse_settings(found[1])
    for root in roots:
        if root != found[0] and (other := _first([root], SETTINGS_FILE)):
            _refuse_to_show_more(settings, parse_settings(other[1]), found[0], root)
    return settings


def _refuse_to_show_more(used: Settings, unused: Settings, used_root: Path, unused_root: Path) -> None:
    """Only the first file counts, but what another keeps private must not be published for that."""
    is_lost = {
        "hide_runs": not set(unused.hidden_runs) <= set(used.hidden_runs),
        "only_runs": bool(unused.only_runs) and set(unused.only_runs) != set(used.only_runs),
        "hide_metrics": not set(unused.hidden_metrics) <= set(used.hidden_metrics),
        "[anonymize] words": not set(unused.private_words) <= set(used.private_words),
        "[samples] include": unused.samples is False and used.samples is not False,
    }
    if lost := [key for key in is_lost if is_lost[key]]:
        raise RuncardError(
            f"Only {used_root / SETTINGS_FILE} counts, and {unused_root / SETTINGS_FILE} keeps more private. "
            f"Copy its {listed(lost)} into the first."
        )


def _first(roots: Sequence[Path], name: str) -> tuple[Path, str] | None:
    """The first root that has the file, and its text."""
    root = next((root for root in roots if stamp(root / name)), None)
    try:
        return None if root is None else (root, read_text(root / name, MAX_SIDECAR_BYTES))
    except (OSError, RuncardError) as error:
        raise RuncardError(f"{name}: {cause(error)}.") from error
