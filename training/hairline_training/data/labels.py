"""Brings labels of different brush widths to one style, which hugs the crack."""

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from hairline.core.arrays import Floats, Indices, Mask, Pixels

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_PLAINLY_DARK = 35  # grey levels; the grain of rough concrete mostly stays below it


def darkness(pixels: Pixels) -> Floats:
    """How far each pixel lies below its surroundings, in grey levels, for lines up to 20 px wide."""
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (0, 0), 1.0)
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((21, 21), np.uint8))


def tighten(label: Mask, dark: Floats) -> Mask:
    """The dark line under a broad stroke, or beside a centre line: unbroken, and 3 px or wider."""
    reach = cv2.dilate(label, _CROSS)
    inside = dark * (reach > 0)
    # Some labels were once JPEGs, and every speck at their edge would grow a spur.
    solid = cv2.GaussianBlur(cv2.dilate(label, np.ones((3, 3), np.uint8)), (0, 0), 2.5) > 90
    centre = np.argwhere(skeletonize(solid))
    if not len(centre):
        return label
    neighbours = KDTree(centre).query_pairs(1.5, output_type="ndarray")
    for radius_px in (7, 3, 2):
        centre = _towards_darkness(centre, inside, radius_px)
    line = np.zeros_like(label)
    cv2.polylines(line, list(centre[neighbours][..., ::-1].astype(np.int32)), False, 255)
    # A wide crack keeps all of its plainly dark floor.
    floor = (inside > _PLAINLY_DARK) & (inside > cv2.dilate(inside, np.ones((15, 15), np.uint8)) * np.float32(0.65))
    count, pieces = cv2.connectedComponents(floor.astype(np.uint8) | line)
    on_line = np.isin(np.arange(count), pieces[line > 0])
    return cv2.bitwise_and(cv2.dilate(on_line[np.asarray(pieces, int)].astype(np.uint8) * 255, _CROSS), reach)


def _towards_darkness(points: Indices, dark: Floats, radius_px: int) -> Indices:
    """Moves each (row, column) to the centre of the darkness around it."""
    offsets = np.argwhere(np.ones((2 * radius_px + 1,) * 2)) - radius_px
    around = np.clip(points[:, None] + offsets, 0, np.array(dark.shape) - 1)
    nearness = np.exp(-(offsets**2).sum(axis=1) / radius_px**2)
    pull = (dark[around[..., 0], around[..., 1]] + 0.5) ** 4 * nearness
    return np.rint((around * pull[..., None]).sum(axis=1) / pull.sum(axis=1)[:, None]).astype(int)
