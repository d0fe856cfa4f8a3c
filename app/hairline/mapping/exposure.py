"""Evens out the light of a surface's photos, so that its picture is no patchwork. No width is read from that."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from hairline.core.arrays import Floats, Pixels
from hairline.geometry.homography import mapped
from hairline.mapping.surface import Surface

# Keeps each gain near 1, as much as so many cells of overlap would.
_PULL = 1.0
_BLACK = 8


def gains_of(surface: Surface, thumbnails: Sequence[Pixels]) -> Floats:
    """For each photo and colour, by least squares on the logarithms, after Brown and Lowe."""
    pairs, points = surface.ranking.overlaps()
    levels, photos = np.empty((pairs.size, 3)), pairs.ravel()
    order = np.argsort(photos)
    each_ones = np.split(order, photos[order].searchsorted(np.arange(1, len(thumbnails))))
    for placed, thumbnail, rows in zip(surface.photos, thumbnails, each_ones, strict=True):
        size, photo = np.array(thumbnail.shape[1::-1]), placed.result.photo
        at = mapped(placed.to_photo, points[rows // 2]) * size / (photo.width_px, photo.height_px)
        columns, lines = np.clip(at, 0, size - 1).astype(int).T
        levels[rows] = np.log(thumbnail[lines, columns] + float(_BLACK))
    places = np.arange(pairs.size) // 2, photos
    differences = sparse.csr_array((np.tile([1.0, -1.0], len(pairs)), places), (len(pairs), len(thumbnails)))
    normal = differences.T @ differences + _PULL * sparse.eye_array(len(thumbnails))
    return np.exp(spsolve(normal.tocsc(), differences.T @ (levels[1::2] - levels[::2]))).reshape(-1, 3)
