"""What a photo's tags say of the lens and of the distance to the surface."""

import math
import re
from dataclasses import dataclass

from PIL import Image
from PIL.ExifTags import IFD, Base

_FILM_DIAGONAL_MM = math.hypot(36, 24)
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}


@dataclass(frozen=True)
class Camera:
    focal_length_px: float | None = None
    focal_length_fault: str = "the photo's EXIF data holds no focal length and sensor size"
    range_m: float | None = None  # a drone's laser rangefinder, aimed at the middle of the photo


def read_camera(image: Image.Image) -> Camera:
    try:
        tags = image.getexif().get_ifd(IFD.Exif)
    except (ValueError, TypeError, OverflowError):
        return Camera(focal_length_fault="the photo's EXIF data is damaged")

    def number(tag: Base) -> float:
        try:
            value = float(tags[tag])
        except (KeyError, TypeError, ValueError, ZeroDivisionError):
            return 0.0
        return value if 0 < value < math.inf else 0.0

    short, long = sorted(image.size)
    taken_short, taken_long = sorted((number(Base.ExifImageWidth), number(Base.ExifImageHeight)))
    if taken_short and not math.isclose(taken_long / taken_short, long / short, rel_tol=0.02):
        return Camera(focal_length_fault="the photo was cropped after it was taken")
    # Some makers count digital zoom into the focal length and others do not.
    if number(Base.DigitalZoomRatio) > 1.05:
        return Camera(focal_length_fault="the photo was taken with digital zoom")

    focal_px = number(Base.FocalLengthIn35mmFilm) * math.hypot(short, long) / _FILM_DIAGONAL_MM
    if not focal_px:
        unit_mm = _MM_PER_RESOLUTION_UNIT.get(int(number(Base.FocalPlaneResolutionUnit)), 25.4)
        resized = long / taken_long if taken_short else 1.0
        focal_px = number(Base.FocalLength) * number(Base.FocalPlaneXResolution) / unit_mm * resized
    return Camera(focal_px or None, range_m=_laser_range_m(image.info.get("xmp", b"")))


def _laser_range_m(xmp: bytes) -> float | None:
    """DJI writes a distance even when the laser got no echo, and says so in its status."""
    distance = re.search(rb"LRFTargetDistance(?:=[\"']|>)\+?(\d+(?:\.\d+)?)", xmp)
    status = re.search(rb"LRFStatus(?:=[\"']|>)(\w+)", xmp)
    if distance is None or (status and status[1] != b"Normal"):
        return None
    return float(distance[1]) or None
