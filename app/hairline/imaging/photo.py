"""A file to upright pixels."""

import io
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.core.errors import HairlineError, cause_of
from hairline.imaging.decoding import check_readable, check_size, decoding_errors, drop_broken_tags, opened
from hairline.imaging.exif import Camera, Origin, read_camera, read_origin
from hairline.imaging.no_data import fill_no_data, is_number

PHOTO_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    *(".png", ".tif", ".tiff", ".bmp", ".webp", ".avif", ".heic", ".heif", ".hif"),
)
MAX_FILE_BYTES = 2 * 1024**3
_STRIP_PX = 16
# Sharpening and resampling leave values a little over white.
_OVERSHOOT = 1.1
_MOST_DEEP_CLASSES = 31


@dataclass(frozen=True, eq=False)
class PhotoInfo:
    """What is known of a photo, without its pixels. Its size is the upright one."""

    name: str
    _: KW_ONLY
    width_px: int
    height_px: int
    camera: Camera = field(default_factory=Camera)
    origin: Origin = field(default_factory=Origin)
    unseen_share: float = 0.0  # how much of it is transparent or holds no number

    @property
    def corners(self) -> Points:
        """Clockwise from the upper left."""
        return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (self.width_px, self.height_px) - 0.5

    def contains(self, points: Points) -> Floats:
        return np.asarray(((points >= -0.5) & (points <= (self.width_px - 0.5, self.height_px - 0.5))).all(axis=-1))


@dataclass(frozen=True, eq=False)
class Photo(PhotoInfo):
    """A photo with its pixels, which give its size."""

    pixels: Pixels
    no_data: Mask | None = None  # where the file is transparent or holds no number; `pixels` is filled in there
    width_px: int = field(init=False)
    height_px: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "height_px", self.pixels.shape[0])
        object.__setattr__(self, "width_px", self.pixels.shape[1])

    @cached_property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY) if self.pixels.ndim == 3 else self.pixels


def read_original(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def read_photo(path: Path, content: bytes | None = None) -> Photo:
    """Reads a file, or its `content` where that has been read already."""
    with opened(path if content is None else io.BytesIO(content)) as image:
        check_readable(image)
        return _photo_of(image, path.name)


def photo_of_image(image: Image.Image, name: str) -> Photo:
    """From an image that someone else has opened or made, which stays as it is."""
    if not image.width * image.height:
        raise HairlineError("the picture is empty")
    check_size(*image.size)
    with decoding_errors():
        drop_broken_tags(copy := image.copy())
        return _photo_of(copy, name)


def _photo_of(image: Image.Image, name: str) -> Photo:
    """Turns the image upright in place, and takes its pixels and tags."""
    camera, origin = read_camera(image), read_origin(image)
    pixels = _upright_pixels(image, _photo_in_bytes)
    no_data = fill_no_data(image, pixels)
    unseen_share = 0.0 if no_data is None else cv2.countNonZero(no_data) / no_data.size
    return Photo(name, pixels, no_data, camera=camera, origin=origin, unseen_share=unseen_share)


def read_pixels(path: Path) -> Pixels:
    """Just as the file has them, for a mask."""
    with opened(path) as image:
        check_readable(image)
        return _upright_pixels(image, _mask_in_bytes)


def _upright_pixels(image: Image.Image, in_bytes: Callable[[Floats], Pixels]) -> Pixels:
    # The tags are read by now. Left here, Pillow would write them back, and fail on a broken one.
    image.info.pop("exif", None)
    ImageOps.exif_transpose(image, in_place=True)
    return _pixels_of(image, in_bytes)


def _photo_in_bytes(grey: Floats) -> Pixels:
    white = white_of(grey)
    return cv2.convertScaleAbs(
        np.clip(np.where(is_number(grey), grey, 0), 0, white).astype(np.float32), alpha=255 / white
    )


def white_of(grey: Floats) -> float:
    """A sensor may use only 8, 10 or 12 of 16 bits. White is told from the bulk, so that no outlier darkens it."""
    whites = (1, 255, 65535) if grey.dtype.kind == "f" else (255, 1023, 4095, 65535)
    grey = np.where(is_number(grey), grey, 0)
    # The greatest value may be a mark for no data, however much of the picture has it.
    others = grey[grey < grey.max()]
    bulk = float(np.percentile(others[:: len(others) // 10**6 + 1], 99.5)) if others.any() else float(grey.max())
    return next((each for each in whites if bulk <= _OVERSHOOT * each), bulk)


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
        pixels[top : top + _STRIP_PX] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels
