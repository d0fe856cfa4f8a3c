"""Opens image files with Pillow, and refuses those that it would read in part or wrongly without a word."""

import io
import re

import numpy as np
from PIL import Image, ImageFile
from PIL.ExifTags import Base

from hairline.core.errors import HairlineError

_JPEG_END = b"\xff\xd9"
_PADDING = bytes(1024)
_PLANAR, _WHITE_IS_ZERO = 2, 0


def refuse_misreads(image: ImageFile.ImageFile) -> None:
    """A photo that is cut short raises what a decoder would."""
    if image.format == "TIFF":
        _refuse_rare_tiff(image)
    elif image.format not in ("PNG", "BMP"):
        assert image.fp
        image.fp.seek(0)
        content = image.fp.read()
        if content.endswith(_PADDING):
            # A copy that broke off leaves zeros, and a decoder takes them for data. A few may be data.
            type(image)(io.BytesIO(content.rstrip(b"\0") + bytes(16))).load()
        if image.format in ("JPEG", "MPO") and _was_given_an_end(image, content):
            raise EOFError


def _was_given_an_end(image: Image.Image, jpeg: bytes) -> bool:
    """A recovery tool ends a cut JPEG properly, and the decoder then makes up the rest."""
    if image.info.get("progressive"):
        # The header of each scan that reaches the brightness's finest detail says how many bits are still to come.
        brightness = re.escape(bytes([image.layer[0][0]]))  # type: ignore[attr-defined]
        scans = re.findall(rb"\xff\xda\0\x08\x01" + brightness + rb".[\x01-\x3f]\x3f(.)", jpeg, re.DOTALL)
        return all(ord(bits) % 16 for bits in scans)
    last_row = np.asarray(image.crop((0, image.height - 1, image.width, image.height)))[0]
    if np.ptp(last_row, axis=0).any():
        return False
    # Its foot is blank. Only if it was cut there has the decoder a use for more data.
    data = jpeg.rpartition(_JPEG_END)[0]
    return len({hash(Image.open(io.BytesIO(data + more + _JPEG_END)).tobytes()) for more in (b"", b"U" * 4096)}) > 1


def _refuse_rare_tiff(image: Image.Image) -> None:
    tags = image.getexif()
    bits = np.max(tags.get(Base.BitsPerSample, 1))
    is_planar = tags.get(Base.PlanarConfiguration) == _PLANAR and len(image.mode) > 1 and image.mode[0] != "I"
    is_raw = image.info.get("compression") == "raw"
    is_negative = tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO
    if bits > 8 and (is_negative or (is_planar and is_raw) or (bits > 16 and image.mode == "I")):
        raise HairlineError(f"this kind of {bits}-bit TIFF cannot be read; save it as PNG, or with 8 bits")
