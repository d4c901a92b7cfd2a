"""An author's image as it is published."""

import base64
import io
from pathlib import Path

from runcard.read.authors_files import embedded_image


def published_image(folder: Path, source: str, *, anonymous: bool) -> str:
    """A data URI. To remove metadata, an image is encoded anew, so that is done only where it is private."""
    image = embedded_image(folder, source, bare=anonymous)
    if not anonymous and _tells_where_it_was_taken(base64.b64decode(image.partition(",")[2])):
        return embedded_image(folder, source, bare=True)
    return image


def _tells_where_it_was_taken(data: bytes) -> bool:
    from PIL import ExifTags, Image

    try:
        with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]) as image:
            return ExifTags.IFD.GPSInfo in image.getexif()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
