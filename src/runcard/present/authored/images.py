"""An author's image as it is published."""

import base64
import io
from pathlib import Path

from runcard.read.authors_files import embedded_image


def published_image(folder: Path, source: str, *, bare: bool) -> str:
    """A data URI. Metadata goes if it is to be `bare` or holds a place: for that, it is encoded anew."""
    image = embedded_image(folder, source, bare=bare)
    if not bare and _tells_where_it_was_taken(base64.b64decode(image.partition(",")[2])):
        return embedded_image(folder, source, bare=True)
    return image


def _tells_where_it_was_taken(data: bytes) -> bool:
    from PIL import ExifTags, Image

    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]) as image:
            return ExifTags.IFD.GPSInfo in image.getexif()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
