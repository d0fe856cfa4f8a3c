"""One wall seen again and again, with cracks whose masks are given, so that no model is needed."""

import io
from datetime import datetime
from functools import cache

import cv2
import numpy as np
from PIL import Image

from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.library.entries import Remarks
from hairline.library.places import ensure_spot
from hairline.library.saving import save_visit
from hairline.measurement.scale import typed_scale
from hairline_training.data.rendering import Stroke
from hairline_training.data.scenes import concrete, crack_wall, parted, photograph, seen_through, tilt
from tests.walls import jagged

SIZE = (720, 540)
UPPER, LOWER = jagged((90, 170), (630, 200), 2.5), jagged((150, 390), (500, 370), 2, seed=4)


@cache
def surface(seed=1, grain=1.5):
    return concrete(np.random.default_rng(seed), *SIZE, grain)


def part(stroke, start, end, wider_px=0):
    """Between two shares of its length."""
    rows = slice(int(start * len(stroke.points)), int(end * len(stroke.points)))
    return Stroke(stroke.points[rows], stroke.widths_px[rows] + wider_px)


def viewpoint(turn=0, zoom=1, lean=0):
    placing = np.vstack([cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), turn, zoom), (0, 0, 1)])
    return tilt(SIZE, lean, 30) @ placing


def visit(strokes, view=None, wall=None, found=None, then=lambda scene: scene, light=1.0, mm_per_px=None, **camera):
    """`found` are the strokes in its mask, where those are not all; `then` changes the scene."""
    wall, view = surface() if wall is None else wall, np.eye(3) if view is None else view
    scene, mask = crack_wall(wall, strokes)
    mask = mask if found is None else crack_wall(wall, found)[1]
    rng = np.random.default_rng([len(strokes), int(1000 * light), int(1000 * abs(view[0, 1]))])
    pixels = photograph(rng, cv2.convertScaleAbs(seen_through(then(scene), view), alpha=light), **camera)
    mask = cv2.threshold(seen_through(mask, view), 127, 255, cv2.THRESH_BINARY)[1]
    return inspect(Photo("wall.png", pixels), mask).with_scale(typed_scale(mm_per_px) if mm_per_px else None)


def opened(crack, opening_px, sliding_px=0, others=(), wall=None, **options):
    """A visit at which the crack's two faces have moved."""
    moved = parted(surface() if wall is None else wall, crack.points, opening_px, sliding_px)
    return visit([*others, part(crack, 0, 1, opening_px)], wall=moved, **options)


def file_of(inspection):
    file = io.BytesIO()
    Image.fromarray(inspection.photo.pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def keep(library, inspection, year=2020, structure="Mill bridge", spot="Pier 2", scheme="eurocode", **remarks):
    with library.writing() as store:
        spot_id, remarks = ensure_spot(store, structure, spot), Remarks(datetime(year, 6, 1), **remarks)
        return save_visit(store, spot_id, inspection, SCHEMES[scheme], file_of(inspection), remarks)
