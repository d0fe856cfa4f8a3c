"""A file to upright pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from app.arrays import Mask, Pixels
from app.camera import Camera, read_camera
from app.errors import HairlineError, cause_of
from app.origin import Origin, read_origin

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".mpo", ".heic", ".heif")
MAX_MEGAPIXELS = 250
_STRIP_PX = 16

# Pillow's own limit lies below a 200 MP phone camera; ours is checked in its place.
Image.MAX_IMAGE_PIXELS = None
_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP"]
# Phones lack this library, and are asked for a JPEG.
if find_spec("pillow_heif"):
    from pillow_heif import register_heif_opener

    register_heif_opener()
    _FORMATS.append("HEIF")


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    pixels: Pixels
    camera: Camera = field(default_factory=Camera)
    origin: Origin = field(default_factory=Origin)

    @property
    def width_px(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height_px(self) -> int:
        return int(self.pixels.shape[0])


def read_original(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def read_mask(path: Path) -> Mask:
    """White is crack. So is 1 in a mask that holds only 0 and 1."""
    grey = cv2.cvtColor(read_photo(path).pixels, cv2.COLOR_RGB2GRAY)
    return cv2.threshold(grey, 0 if grey.max() == 1 else 127, 255, cv2.THRESH_BINARY)[1]


def read_photo(path: Path, content: bytes | None = None) -> Photo:
    """From `content`, where the file has been read already."""
    with opened(path if content is None else io.BytesIO(content)) as image:
        camera, origin = read_camera(image), read_origin(image)
        # The tags are read by now. Left here, Pillow would write them back, and fail on a broken one.
        image.info.pop("exif", None)
        ImageOps.exif_transpose(image, in_place=True)
        return Photo(path.name, _pixels_of(image), camera, origin)


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[Image.Image]:
    """Only its header is read so far, and its size is within the limit."""
    try:
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise HairlineError(f"{image.width} x {image.height} px is over the limit of {MAX_MEGAPIXELS} MP")
            yield image
    except UnidentifiedImageError as error:
        raise HairlineError(f"not a photo in a format that can be read ({', '.join(_FORMATS)})") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        # Errors of the system carry their cause; those of a decoder mean bad content.
        cause = getattr(error, "strerror", None) or "the image is truncated or damaged"
        raise HairlineError(cause.lower()) from error


def _pixels_of(image: Image.Image) -> Pixels:
    """In strips, because converting it whole holds two more copies of a large photo."""
    if image.mode.startswith("I"):
        # Pillow clips 16-bit grey at 255 where it should scale it. A mask may use only the lower byte.
        grey = np.asarray(image)
        image = Image.fromarray((grey >> (8 if grey.max() > 255 else 0)).astype(np.uint8))
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _STRIP_PX):
        strip = image.crop((0, top, image.width, min(top + _STRIP_PX, image.height)))
        pixels[top : top + _STRIP_PX] = np.asarray(strip.convert("RGB"))
    return pixels
