"""Cuts one picture of a wall into overlapping photos, whose places are known exactly."""

from collections.abc import Iterator

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels
from hairline.geometry.homography import mapped
from hairline_training.data.rendering import darken, mottle
from hairline_training.data.scenes import photograph, tilt

_MOST_TURN, _MOST_ZOOM = 4, 1.1


def sweep(
    rng: np.random.Generator, wall: Pixels, columns: int, rows: int, overlap: float = 0.4, most_tilt: float = 12
) -> Iterator[tuple[Pixels, Floats]]:
    """Row by row, each photo with the homography from the wall to it. Each has its own tilt, light and noise."""
    extent, counts = np.array(wall.shape[1::-1]), np.array([columns, rows])
    size = np.rint(extent / (1 + (counts - 1) * (1 - overlap))).astype(int)
    size_px = int(size[0]), int(size[1])
    for row, column in np.ndindex(rows, columns):
        middle = size / 2 + np.array([column, row]) * size * (1 - overlap)
        zoom = _MOST_ZOOM ** rng.uniform(-1, 1)
        placing = np.vstack([cv2.getRotationMatrix2D(tuple(middle), rng.uniform(-1, 1) * _MOST_TURN, zoom), (0, 0, 1)])
        placing[:2, 2] += size / 2 - mapped(placing, middle)
        view = tilt(size_px, rng.uniform(0, most_tilt), rng.uniform(0, 360)) @ placing
        seen = cv2.warpPerspective(wall, view, size_px, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        shade = rng.uniform(-0.1, 0.25) + 0.05 * mottle(rng, seen.shape, size.max() / 2)
        yield photograph(rng, darken(seen, shade.astype(np.float32)), 0.4, rng.uniform(1, 3)), view
