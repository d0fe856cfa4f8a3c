"""Tells a new pen stroke from a new crack, where the model has taken one for the other."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from app.arrays import Pixels, Points
from app.comparison.growth import Run
from app.polyline import step_lengths
from app.sampling import sample

_MOST_COMPANY_PX = 50
_WRITTEN_SHARE = 0.4
_BROWN = (1, 0.65, 0.35)
_MOST_TINT = 0.1
_SWEEP_PX = 60
_LEAST_HEADWAY = 0.72
_MOST_SWEEP = np.radians(125)
# Chosen on benchmarks/growth.py, with other seeds than its own.
_FEWEST_STROKES, _STROKE_PX = 4, 70


def is_writing(runs: Sequence[Run], pixels: Pixels, width_px: float) -> bool:
    """Of runs that hang together."""
    return _mostly(runs, [_sweeps(run.points) or _is_ink(run.points, pixels, width_px) for run in runs])


def has_company(runs: Sequence[Run]) -> bool:
    return _mostly(runs, [run.company_px > _MOST_COMPANY_PX for run in runs])


def is_in_a_tangle(group: Sequence[Run], runs: Sequence[Run], coarseness: float) -> bool:
    """A word that the mask holds whole falls into many short strokes, none of which sweeps. So may crazing."""
    own = np.concatenate([run.points[[0, -1]] for run in group]) @ (1, 1j)
    lengths_px = [
        run.length_px
        for run in runs
        if run.is_absent and np.abs(own[:, None] - run.points[[0, -1]] @ (1, 1j)).min() < _STROKE_PX * coarseness
    ]
    return len(lengths_px) >= _FEWEST_STROKES and bool(np.mean(lengths_px) < _STROKE_PX * coarseness)


def _mostly(runs: Sequence[Run], holds: list[bool]) -> bool:
    return bool(np.average(holds, weights=[run.length_px + 1e-6 for run in runs]) > _WRITTEN_SHARE)


def _sweeps(points: Points) -> bool:
    """A crack wanders about its course. A hand swings round in loops and garlands."""
    if len(points) < _SWEEP_PX / 3:
        return False
    span = min(len(points) - 1, _SWEEP_PX + 20)
    chords_px = np.linalg.norm(points[span:] - points[:-span], axis=1)
    if span >= _SWEEP_PX and np.median(chords_px) < _LEAST_HEADWAY * span * np.median(step_lengths(points)):
        return True
    heading = cv2.GaussianBlur(np.diff(points, axis=0), (1, 0), 0, sigmaY=4)
    angles = np.unwrap(np.arctan2(heading[:, 1], heading[:, 0])).astype(np.float32)[:, None]
    # Judged on the whole run, so that one hook cannot explain away a long crack.
    return bool(np.median(cv2.morphologyEx(angles, cv2.MORPH_GRADIENT, np.ones((_SWEEP_PX, 1)))) > _MOST_SWEEP)


def _is_ink(points: Points, pixels: Pixels, width_px: float) -> bool:
    """A crack's colour is a mix of its wall's in shadow, of grey and of rust or dirt. Blue, green and red are not."""
    around = points[:, None] + (5 + width_px) * np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
    colours = sample(pixels, around[..., 0], around[..., 1]).astype(float)
    line, wall = np.median(colours[:, 0], axis=0), np.median(colours[:, 1:], axis=(0, 1))
    unexplained = np.inf
    for count in (1, 2, 3):
        for chosen in combinations(np.array([wall, (1, 1, 1), _BROWN]), count):
            parts = np.transpose(chosen)
            shares = np.linalg.lstsq(parts, line)[0]
            if (shares >= 0).all():
                unexplained = min(unexplained, float(np.linalg.norm(parts @ shares - line)))
    return bool(unexplained > 2 + _MOST_TINT * np.linalg.norm(wall - line))
