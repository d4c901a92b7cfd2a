"""The text of a saved console output, without its colours and most drawings of its bars."""

from pathlib import Path

from runcard.read.console.bars import without_redraws
from runcard.read.console.trainer_rows import without_colours
from runcard.read.files import decode, in_blocks, stamp

# A log is read for its curves, and again for its scores. One that is nearly all bars is slow to thin,
# and small afterwards. By file: its stamp, and its text.
_thinned: dict[Path, tuple[object, str]] = {}
_MOST_REMEMBERED, _SMALLEST_REMEMBERED, _LARGEST_SHARE_LEFT = 16, 4 * 1024**2, 0.1


def console_text(path: Path) -> str:
    key, version = path.absolute(), stamp(path)
    if key in _thinned and _thinned[key][0] == version:
        return _thinned[key][1]
    text = without_colours(decode(b"".join(map(without_redraws, in_blocks(path)))))
    size = version[0] if version else 0
    if size >= _SMALLEST_REMEMBERED and len(text) <= _LARGEST_SHARE_LEFT * size:
        if len(_thinned) >= _MOST_REMEMBERED:
            _thinned.clear()
        _thinned[key] = version, text
    return text
