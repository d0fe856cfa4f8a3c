"""The tags of a photo that a browser has taken."""

import io
from datetime import datetime

from PIL import Image
from PIL.ExifTags import IFD, Base


def tagged(jpeg: bytes, is_mirrored: bool) -> bytes:
    """A browser's photo has no tags. It gets the time, and the orientation that undoes a mirror."""
    tags, file = Image.Exif(), io.BytesIO()
    tags[Base.Orientation] = 2 if is_mirrored else 1
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{datetime.now():%Y:%m:%d %H:%M:%S}"
    Image.open(io.BytesIO(jpeg)).save(file, "JPEG", quality="keep", exif=tags)
    return file.getvalue()
