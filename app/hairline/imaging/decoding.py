"""Opens image files with Pillow, and refuses those that it would read in part or wrongly without a word."""

import io
import math
import re
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import RLock
from typing import IO

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile

from hairline.core.errors import HairlineError

MAX_MEGAPIXELS = 250

_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF"]
# Phones lack this library, and are asked for a JPEG.
_READS_HEIF = find_spec("pillow_heif") is not None
_SIZE_GUARD = RLock()
_JPEG_START = b"\xff\xd8\xff"
_JPEG_END = b"\xff\xd9"
_PADDING = bytes(1024)
_PLANAR, _WHITE_IS_ZERO = 2, 0


class _Jpeg(JpegImageFile):
    def _read_dpi_from_exif(self) -> None:
        """Pillow would refuse the whole photo for a broken tag of print resolution, which nothing here needs."""


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[ImageFile.ImageFile]:
    """Opens an image whose size is within the limit. Only its header is read so far."""
    # Given a path, Pillow would map a raw TIFF into memory, and scramble one that lies on its side.
    with decoding_errors(), file.open("rb") if isinstance(file, Path) else file as stream, ExitStack() as guard:
        host_limit = guard.enter_context(_without_size_guard())
        with _identified(stream) as image:
            check_size(*image.size)
            if image.width * image.height <= host_limit:
                guard.close()
            yield image


@contextmanager
def decoding_errors() -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        formats = ", ".join(_FORMATS + ["HEIF"] * _READS_HEIF)
        raise HairlineError(f"not a photo in a format that can be read ({formats})") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        # Errors of the system carry their cause; those of a decoder mean bad content.
        cause = getattr(error, "strerror", None) or "the image is truncated or damaged"
        raise HairlineError(cause.lower()) from error


def check_size(width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_MEGAPIXELS * 1e6:
        raise HairlineError(f"{width_px} x {height_px} px is over the limit of {MAX_MEGAPIXELS} MP")


@contextmanager
def _without_size_guard() -> Iterator[float]:
    """Lifts Pillow's limit, which lies below a 200 MP phone camera, and gives what it was.

    The limit is the whole process's, so it is lifted only for a header, and for decoding a photo that is over it.
    """
    with _SIZE_GUARD:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield limit or math.inf
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _identified(stream: IO[bytes]) -> ImageFile.ImageFile:
    """As `Image.open`, with two readers of our own that Pillow's registry is not told of."""
    if not (start := stream.read(16)):
        raise HairlineError("the file is empty, as when it was not copied to its end")
    stream.seek(0)
    if start.startswith(_JPEG_START):
        return _Jpeg(stream)
    try:
        return Image.open(stream, "r", _FORMATS)
    except UnidentifiedImageError:
        if not (_READS_HEIF and (heif := import_module("pillow_heif")).is_supported(start)):
            raise
    stream.seek(0)
    return heif.HeifImageFile(stream)


def check_readable(image: ImageFile.ImageFile) -> None:
    """Drops its broken tags, and raises what a decoder would if the photo is cut short."""
    drop_broken_tags(image)
    if image.format == "TIFF":
        _refuse_rare_tiff(image)
    elif image.format not in ("PNG", "BMP"):
        assert image.fp
        image.fp.seek(0)
        content = image.fp.read()
        if content.endswith(_PADDING):
            # A copy that broke off leaves zeros, and a decoder takes them for data. A few may be data.
            type(image)(io.BytesIO(content.rstrip(b"\0") + bytes(16))).load()
        if image.format == "JPEG" and _was_given_an_end(image, content):
            raise EOFError


def drop_broken_tags(image: Image.Image) -> None:
    try:
        Image.Exif().load(image.info.get("exif", b""))
    except (SyntaxError, struct.error):
        del image.info["exif"]
    tags = image.getexif()
    for tag in list(tags):
        try:
            tags[tag]
        except LookupError:  # as when its value lies past the end
            del tags[tag]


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
    return len({hash(_Jpeg(io.BytesIO(data + more + _JPEG_END)).tobytes()) for more in (b"", b"U" * 4096)}) > 1


def _refuse_rare_tiff(image: Image.Image) -> None:
    tags = image.getexif()
    bits = np.max(tags.get(Base.BitsPerSample, 1))
    is_planar = tags.get(Base.PlanarConfiguration) == _PLANAR and len(image.mode) > 1 and image.mode[0] != "I"
    is_raw = image.info.get("compression") == "raw"
    is_negative = tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO
    if bits > 8 and (is_negative or (is_planar and is_raw) or (bits > 16 and image.mode == "I")):
        raise HairlineError(f"this kind of {bits}-bit TIFF cannot be read; save it as PNG, or with 8 bits")
