"""Rendered photos, and shortcuts to what is measured on them."""

import cv2
import numpy as np
import pypdfium2
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from hairline.imaging.photo import Photo
from hairline.measurement.cracks import measure_cracks
from hairline.measurement.size import size_of
from hairline.report.report import Report
from hairline_training.data.rendering import crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, even_stroke, photograph


def wall(strokes, size=(520, 520), depth=0.85, grain=1, **camera):
    """A photo of these cracks, and their mask."""
    rng = np.random.default_rng(1)
    scene, mask = crack_wall(concrete(rng, *size, grain), strokes, depth)
    return photograph(rng, scene, **camera), mask


def line(width_px, degrees=25, length_px=400):
    reach = length_px / 2 * np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])
    return even_stroke([260 - reach, 260 + reach], width_px)


def jagged(start, end, width_px, seed=3):
    """A crack's course, at one width throughout."""
    return even_stroke(crack_stroke(np.random.default_rng(seed), start, end, width_px).points, width_px)


def only_crack(pixels, mask):
    (crack,) = measure_cracks(Photo("", pixels), mask)
    return crack, size_of(crack, None)


def share_found(stroke, mask):
    x, y = stroke.points.round().astype(int).T
    return (cv2.dilate(mask, np.ones((5, 5)))[y, x] > 0).mean()


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def gps_tags(latitude, longitude):
    tags = Image.Exif()
    tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2026:09:14 10:30:00"
    tags.get_ifd(IFD.GPSInfo).update(
        {
            GPS.GPSLatitudeRef: "NS"[latitude < 0],
            GPS.GPSLatitude: (abs(latitude), 0.0, 0.0),
            GPS.GPSLongitudeRef: "EW"[longitude < 0],
            GPS.GPSLongitude: (abs(longitude), 0.0, 0.0),
        }
    )
    return tags


def pages_of(pdf):
    """Each page's text, as another program reads it."""
    pdf = pdf.file("report.pdf") if isinstance(pdf, Report) else pdf
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]
