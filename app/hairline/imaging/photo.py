"""A file to upright pixels."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps, JpegImagePlugin, UnidentifiedImageError

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.core.errors import HairlineError, cause_of
from hairline.imaging.decoding import refuse_misreads
from hairline.imaging.exif import Camera, Origin, read_camera, read_origin
from hairline.imaging.no_data import fill_no_data, is_number

PHOTO_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    *(".png", ".tif", ".tiff", ".bmp", ".webp", ".avif", ".heic", ".heif", ".hif"),
)
MAX_MEGAPIXELS = 250
MAX_FILE_BYTES = 2 * 1024**3
_STRIP_PX = 16
# Sharpening and resampling leave values a little over white.
_OVERSHOOT = 1.1
_MOST_DEEP_CLASSES = 31

# Pillow's own limit lies below a 200 MP phone camera; ours is checked in its place.
Image.MAX_IMAGE_PIXELS = None
# It would refuse a whole JPEG for a broken tag of print resolution, which nothing here needs.
JpegImagePlugin.JpegImageFile._read_dpi_from_exif = lambda self: None  # type: ignore[method-assign]
_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF"]
# Phones lack this library, and are asked for a JPEG. It is slow to import, so it waits for its first file.
if find_spec("pillow_heif"):
    _heif = partial(import_module, "pillow_heif")
    Image.register_open("HEIF", lambda *file: _heif().HeifImageFile(*file), lambda start: _heif().is_supported(start))
    _FORMATS.append("HEIF")


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    pixels: Pixels
    camera: Camera = field(default_factory=Camera)
    origin: Origin = field(default_factory=Origin)
    no_data: Mask | None = None  # where the file is transparent or holds no number; `pixels` is filled in there
    unseen_share: float = 0.0  # how much of it that is

    @property
    def width_px(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height_px(self) -> int:
        return int(self.pixels.shape[0])

    def contains(self, points: Points) -> Floats:
        return np.asarray(((points >= -0.5) & (points <= (self.width_px - 0.5, self.height_px - 0.5))).all(axis=-1))

    @cached_property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY)


def read_original(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def read_photo(path: Path, content: bytes | None = None) -> Photo:
    """From `content`, where the file has been read already."""
    with opened(path if content is None else io.BytesIO(content)) as image:
        _drop_broken_tags(image)
        camera, origin = read_camera(image), read_origin(image)
        pixels = _upright_pixels(image, _photo_in_bytes)
        no_data = fill_no_data(image, pixels)
        unseen_share = 0.0 if no_data is None else cv2.countNonZero(no_data) / no_data.size
        return Photo(path.name, pixels, camera, origin, no_data, unseen_share)


def read_pixels(path: Path) -> Pixels:
    """Just as the file has them, for a mask."""
    with opened(path) as image:
        _drop_broken_tags(image)
        return _upright_pixels(image, _mask_in_bytes)


def _upright_pixels(image: ImageFile.ImageFile, in_bytes: Callable[[Floats], Pixels]) -> Pixels:
    refuse_misreads(image)
    # The tags are read by now. Left here, Pillow would write them back, and fail on a broken one.
    image.info.pop("exif", None)
    ImageOps.exif_transpose(image, in_place=True)
    return _pixels_of(image, in_bytes)


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[ImageFile.ImageFile]:
    """Only its header is read so far, and its size is within the limit."""
    try:
        # Given a path, Pillow would map a raw TIFF into memory, and scramble one that lies on its side.
        with file.open("rb") if isinstance(file, Path) else file as stream, Image.open(stream, "r", _FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise HairlineError(f"{image.width} x {image.height} px is over the limit of {MAX_MEGAPIXELS} MP")
            yield image
    except UnidentifiedImageError as error:
        if isinstance(file, Path) and not file.stat().st_size:
            raise HairlineError("the file is empty, as when it was not copied to its end") from error
        raise HairlineError(f"not a photo in a format that can be read ({', '.join(_FORMATS)})") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        # Errors of the system carry their cause; those of a decoder mean bad content.
        cause = getattr(error, "strerror", None) or "the image is truncated or damaged"
        raise HairlineError(cause.lower()) from error


def _drop_broken_tags(image: Image.Image) -> None:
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


def _photo_in_bytes(grey: Floats) -> Pixels:
    """A sensor may use only 8, 10 or 12 of 16 bits. White is told from the bulk, so that no outlier darkens it."""
    whites = (1, 255, 65535) if grey.dtype.kind == "f" else (255, 1023, 4095, 65535)
    grey = np.where(is_number(grey), grey, 0)
    # The greatest value may be a mark for no data, however much of the picture has it.
    others = grey[grey < grey.max()]
    bulk = float(np.percentile(others[:: len(others) // 10**6 + 1], 99.5)) if others.any() else float(grey.max())
    white = next((each for each in whites if bulk <= _OVERSHOOT * each), bulk)
    return cv2.convertScaleAbs(np.clip(grey, 0, white).astype(np.float32), alpha=255 / white)


def _mask_in_bytes(grey: Floats) -> Pixels:
    """Class numbers over 255 get small ones, and the greatest number of 16 bits becomes that of 8."""
    grey = np.where(is_number(grey), grey, 0)
    values = np.unique(grey)
    if grey.dtype.kind == "f" or values[-1] <= 255 or len(values) > _MOST_DEEP_CLASSES:
        white = 255 if 1 < values[-1] <= 255 else max(1, float(values[-1]))
        return cv2.convertScaleAbs(grey.astype(np.float32), alpha=255 / white)
    numbers = np.where(values >= 65535, 255, np.arange(len(values)) + (values[0] > 0))
    return numbers.astype(np.uint8)[values.searchsorted(grey)]


def _pixels_of(image: Image.Image, in_bytes: Callable[[Floats], Pixels]) -> Pixels:
    """In strips, because converting it whole holds two more copies of a large photo."""
    # Pillow would clip deep grey at 255.
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(in_bytes(np.asarray(image)))
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _STRIP_PX):
        strip = image.crop((0, top, image.width, min(top + _STRIP_PX, image.height)))
        pixels[top : top + _STRIP_PX] = np.asarray(strip.convert("RGB"))
    return pixels
