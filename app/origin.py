"""When and where a photo was taken, by its tags."""

from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

_BROKEN_TAG = (LookupError, TypeError, ValueError, OverflowError, ZeroDivisionError, AttributeError)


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
