"""What a photo's EXIF tags say: the lens, the distance to the surface, the time and the place."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

_FILM_DIAGONAL_MM = math.hypot(36, 24)
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}
# The sensor formats in use, from 1/2.7" to medium format.
_SENSORS_MM = (
    *((5.4, 4.0), (5.8, 4.3), (6.2, 4.6), (7.2, 5.3), (7.6, 5.7), (8.8, 6.6), (13.2, 8.8), (17.3, 13.0), (18.7, 14.0)),
    *((22.3, 14.9), (23.6, 15.7), (28.0, 18.7), (36.0, 24.0), (43.8, 32.9), (53.4, 40.0)),
)
_SMALLEST_WIDE_SENSOR_MM = 10
_SENSOR_TOLERANCE = 0.05
# Makers round the 35 mm focal length, and some take it along the width and not the diagonal.
_AGREEING = 0.12
_EDITORS = re.compile(
    r"photoshop|lightroom|camera raw|gimp|paint|darktable|rawtherapee|capture one|affinity|luminar|dxo|acdsee|picasa"
    r"|irfanview|xnview|faststone|snapseed|pixelmator|shotwell|digikam|magick|photo (viewer|editor)|^photos|^preview",
    re.IGNORECASE,
)
_EDITED_XMP = re.compile(rb"xmpMM:History|crs:HasCrop(=[\"']|>)True")


_BROKEN_TAG = (LookupError, TypeError, ValueError, OverflowError, ZeroDivisionError, AttributeError)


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

    unit_mm = _MM_PER_RESOLUTION_UNIT.get(int(number(Base.FocalPlaneResolutionUnit)), 25.4)
    px_per_mm = number(Base.FocalPlaneXResolution) / unit_mm * (long / taken_long if taken_short else 1.0)
    by_sensor = number(Base.FocalLength) * px_per_mm
    by_equivalent = number(Base.FocalLengthIn35mmFilm) * math.hypot(short, long) / _FILM_DIAGONAL_MM
    if not (by_sensor or by_equivalent):
        return Camera()
    xmp = image.info.get("xmp", b"")
    if _was_edited(image.getexif(), tags, xmp):
        return Camera(focal_length_fault="an editor saved the photo, and may have cropped or resized it")
    range_m = _laser_range_m(xmp)
    # The 35 mm focal length is that of the whole sensor, whose shape is 4:3 or 3:2.
    if by_equivalent and any(math.isclose(long / short, each, rel_tol=0.02) for each in (4 / 3, 3 / 2)):
        if by_sensor and not math.isclose(by_sensor, by_equivalent, rel_tol=_AGREEING):
            return Camera(focal_length_fault="its tags disagree on the lens, as after cropping or resizing")
        return Camera(by_equivalent, range_m=range_m)
    if not by_sensor:
        return Camera(focal_length_fault="the photo is only a part of the camera's frame, such as 16:9 or a square")
    # No camera's picture has an odd side.
    if taken_short % 2 or taken_long % 2 or not _fits_a_sensor(short / px_per_mm, long / px_per_mm):
        return Camera(focal_length_fault="its tags fit no camera's sensor, as after cropping or resizing")
    return Camera(by_sensor, range_m=range_m)


def _was_edited(main_tags: Mapping[int, object], tags: Mapping[int, object], xmp: bytes) -> bool:
    """An editor writes the new size into the tags, and a crop then cannot be told from the whole frame."""
    saved_at, taken_at = (
        str(each or "")[:16] for each in (main_tags.get(Base.DateTime), tags.get(Base.DateTimeOriginal))
    )
    # To the minute, and not the next one, since a phone may take a while over a photo.
    is_saved_later = bool(saved_at and taken_at) and _minutes(saved_at) - _minutes(taken_at) > 1
    return is_saved_later or bool(_EDITORS.search(str(main_tags.get(Base.Software, ""))) or _EDITED_XMP.search(xmp))


def _minutes(stamp: str) -> float:
    try:
        return (datetime.strptime(stamp, "%Y:%m:%d %H:%M") - datetime.min).total_seconds() / 60
    except ValueError:
        return math.nan


def _fits_a_sensor(short_mm: float, long_mm: float) -> bool:
    """A camera's own 16:9 or 3:2 keeps the sensor's long side, and its square the short one."""
    if long_mm / short_mm < 1.3:
        return any(math.isclose(short_mm, short, rel_tol=_SENSOR_TOLERANCE) for _, short in _SENSORS_MM)
    # The cameras whose small sensor is tagged so are 4:3, and a wider photo of that size has been resized.
    least_mm = 0 if long_mm / short_mm < 1.4 else _SMALLEST_WIDE_SENSOR_MM
    return any(math.isclose(long_mm, long, rel_tol=_SENSOR_TOLERANCE) for long, _ in _SENSORS_MM if long > least_mm)


def _laser_range_m(xmp: bytes) -> float | None:
    """DJI writes a distance even when the laser got no echo, and says so in its status."""
    distance = re.search(rb"LRFTargetDistance(?:=[\"']|>)\+?(\d+(?:\.\d+)?)", xmp)
    status = re.search(rb"LRFStatus(?:=[\"']|>)(\w+)", xmp)
    if distance is None or (status and status[1] != b"Normal"):
        return None
    return float(distance[1]) or None


@dataclass(frozen=True)
class Origin:
    taken_at: datetime | None = None  # by the camera's own clock
    place: tuple[float, float] | None = None  # latitude and longitude, in degrees


def read_origin(image: Image.Image) -> Origin:
    return Origin(_taken_at(image), _place(image))


def _taken_at(image: Image.Image) -> datetime | None:
    try:
        return datetime.strptime(image.getexif().get_ifd(IFD.Exif)[Base.DateTimeOriginal][:19], "%Y:%m:%d %H:%M:%S")
    except _BROKEN_TAG:
        return None


def _place(image: Image.Image) -> tuple[float, float] | None:
    try:
        tags = image.getexif().get_ifd(IFD.GPSInfo)
        latitude, longitude = (
            sum(float(part) / 60**index for index, part in enumerate(tags[angle]))
            * (-1 if tags[side][0] in "SW" else 1)
            for angle, side in ((GPS.GPSLatitude, GPS.GPSLatitudeRef), (GPS.GPSLongitude, GPS.GPSLongitudeRef))
        )
    except _BROKEN_TAG:
        return None
    # A camera with no fix writes zeros.
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude) else None
