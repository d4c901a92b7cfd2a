"""An image without what its maker's program noted in it: names, paths, dates and places."""

import io
import re

from runcard.common.errors import RuncardError

# An unclosed one runs to the end, so that no text is searched twice.
_SVG_NOTES = re.compile(
    rb"<!--.*?(?:-->|\Z)|<metadata\b[^<>]*/>|<metadata\b.*?(?:</metadata>|\Z)"
    rb"""|\s(?:sodipodi:(?:docname|docbase|absref)|inkscape:(?:export-filename|version))="[^"]*\"""",
    re.S,
)
_PART_OF_THE_PICTURE = ("transparency", "duration", "loop", "background")
_OPTIONS: dict[str, dict[str, object]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


def bare_svg(data: bytes) -> bytes:
    return _SVG_NOTES.sub(b"", data)


def bare_raster(data: bytes, kind: str) -> bytes:
    from PIL import Image, ImageOps, ImageSequence

    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]) as image:
            # A camera notes which way is up, and that note goes too.
            first, *others = [ImageOps.exif_transpose(frame) for frame in ImageSequence.Iterator(image)]
        for frame in (first, *others):
            frame.info = {name: frame.info[name] for name in _PART_OF_THE_PICTURE if name in frame.info}
        kind, bare = kind.upper(), io.BytesIO()
        is_animated = bool(others) and kind != "JPEG"
        first.save(bare, kind, save_all=is_animated, append_images=others, **_OPTIONS.get(kind, {}))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise RuncardError("it is damaged or too large, so its metadata cannot be removed") from error
    return bare.getvalue()
