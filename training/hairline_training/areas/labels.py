"""The pictures in a set's `defects/`, in which each kind of area has a number."""

import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from hairline.core.arrays import Pixels
from hairline.core.errors import HairlineError
from hairline.imaging.photo import read_photo
from hairline.measurement.defects import AREA_KINDS
from hairline.presentation.exports.area_picture import KINDS_NOTE
from hairline_training.data.folders import LabelledPhoto


@dataclass(frozen=True, eq=False)
class MarkedPhoto:
    of: LabelledPhoto
    pixels: Pixels
    numbers: Pixels  # 0 where nothing is marked
    kinds: dict[str, int]  # those that are labelled, with their numbers; of any other it says nothing


def has_marks(photo: LabelledPhoto) -> bool:
    return _label_of(photo).exists()


def read_marked(photos: Sequence[LabelledPhoto], most_px: float) -> list[MarkedPhoto]:
    """Each shrunk to the area of a square of `most_px`.

    A picture of Hairline's own names its kinds. Any other labels those that occur in its set.
    """
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        read = list(pool.map(partial(_read, most_px=most_px), photos))
    occurring: dict[str, dict[str, int]] = defaultdict(dict)
    for each in read:
        counts = np.bincount(each.numbers.ravel(), minlength=256)
        occurring[each.of.set_name] |= {
            kind.key: kind.number for kind in AREA_KINDS if counts[kind.number] and not each.kinds
        }
    return [replace(each, kinds=each.kinds or occurring[each.of.set_name]) for each in read]


def _label_of(photo: LabelledPhoto) -> Path:
    return (photo.photo.parents[len(Path(photo.name).parts)] / "defects" / photo.name).with_suffix(".png")


def _read(photo: LabelledPhoto, most_px: float) -> MarkedPhoto:
    path = _label_of(photo)
    try:
        pixels = read_photo(photo.photo).pixels
        with Image.open(path) if path.exists() else Image.new("L", pixels.shape[1::-1]) as picture:
            numbers, kinds = np.asarray(picture), json.loads(picture.info.get(KINDS_NOTE, "{}"))
    except (HairlineError, OSError, ValueError) as error:
        raise HairlineError(f"{photo.photo} or its picture of areas: {error}") from error
    if numbers.shape != pixels.shape[:2] or numbers.dtype != np.uint8:
        raise HairlineError(f"{path} must be an 8-bit grey or palette picture of its photo's size")
    zoom = min(1, most_px / numbers.size**0.5)
    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return MarkedPhoto(
        photo, pixels, cv2.resize(numbers, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT), kinds
    )
