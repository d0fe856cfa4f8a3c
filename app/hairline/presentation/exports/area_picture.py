"""A photo's areas as a palette picture, in which each kind has a number."""

import io
import json
from collections.abc import Iterable, Sequence
from itertools import count

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hairline.imaging.photo import PhotoInfo
from hairline.measurement.defects import AREA_KINDS, Area, Kind

KINDS_NOTE = "kinds"  # the text in the file that gives each kind's number, as JSON
UNKNOWN = 255


def areas_png(
    photo: PhotoInfo, areas: Sequence[Area], unknown: Sequence[Area] = (), absent: Iterable[Kind] = ()
) -> bytes:
    """A smaller area lies over a larger. The note also names the `absent` kinds, which were looked for."""
    kinds, free = dict.fromkeys([*(area.kind for area in areas), *absent]), count(len(AREA_KINDS) + 1)
    numbers = {kind: kind.number or min(next(free), UNKNOWN - 1) for kind in kinds}
    picture, palette = np.zeros((photo.height_px, photo.width_px), np.uint8), np.zeros((256, 3), np.uint8)
    for area in unknown:
        cv2.fillPoly(picture, area.outlines, UNKNOWN)
    for area in sorted(areas, key=lambda each: -cv2.contourArea(each.outlines[0])):
        cv2.fillPoly(picture, area.outlines, numbers[area.kind])
        palette[numbers[area.kind]] = area.kind.colour
    palette[UNKNOWN] = 128
    image, notes, file = Image.fromarray(picture), PngInfo(), io.BytesIO()
    image.putpalette(palette.tobytes())
    notes.add_text(KINDS_NOTE, json.dumps({kind.key: number for kind, number in numbers.items()}))
    image.save(file, "PNG", pnginfo=notes, compress_level=1)
    return file.getvalue()
