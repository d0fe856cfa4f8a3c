"""Tells a new pen stroke from a new crack, where the model has taken one for the other."""

from collections.abc import Sequence

import cv2
import numpy as np

from app.arrays import Pixels, Points
from app.comparison.growth import Run
from app.sampling import sample

_MOST_COMPANY_PX = 50
_WRITTEN_SHARE = 0.4
_SWEEP_PX = 60
_MOST_SWEEP = np.radians(125)


def is_writing(runs: Sequence[Run], pixels: Pixels, width_px: float) -> bool:
    """Of runs that hang together."""
    looks = [
        run.company_px > _MOST_COMPANY_PX or _sweeps(run.points) or _is_ink(run.points, pixels, width_px)
        for run in runs
    ]
    return bool(np.average(looks, weights=[run.length_px + 1e-6 for run in runs]) > _WRITTEN_SHARE)


def _sweeps(points: Points) -> bool:
    """A crack wanders about its course. A hand swings round in loops."""
    if len(points) < _SWEEP_PX / 3:
        return False
    heading = cv2.GaussianBlur(np.diff(points, axis=0), (1, 0), 0, sigmaY=4)
    angles = np.unwrap(np.arctan2(heading[:, 1], heading[:, 0])).astype(np.float32)[:, None]
    # Judged on the whole run, so that one hook cannot explain away a long crack.
    return bool(np.median(cv2.morphologyEx(angles, cv2.MORPH_GRADIENT, np.ones((_SWEEP_PX, 1)))) > _MOST_SWEEP)


def _is_ink(points: Points, pixels: Pixels, width_px: float) -> bool:
    """A crack is a shadow, which takes all colours alike, or is stained brown. Blue, green and red are ink."""
    around = points[:, None] + (5 + width_px) * np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
    colours = np.log(sample(pixels, around[..., 0], around[..., 1]) + 20.0)
    red, green, blue = taken = np.median(np.median(colours[:, 1:], axis=1) - colours[:, 0], axis=0)
    margin = 0.04 + 0.3 * taken.max()
    return bool(red - min(green, blue) > margin or (green - red > 1.4 * margin and green > 0.85 * blue))
