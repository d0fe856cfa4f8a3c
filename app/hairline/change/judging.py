"""Sorts the stretches that only the current photo shows into growth, possible growth, and handwriting."""

from collections.abc import Sequence

import cv2
import numpy as np

from hairline.change.growth import Run, long_enough, touching
from hairline.core.arrays import Pixels, Points
from hairline.geometry.polyline import step_lengths
from hairline.imaging.resampling import sample
from hairline.measurement.defects import Crack

_AT_A_TIP_PX = 14
# A run that is shorter than this must keep its course: its ends must lie this share of its length apart.
_HOOK_PX, _STRAIGHT = 120, 0.7


_MOST_CLUTTER_PX = 50
_WRITTEN_SHARE = 0.4
_BROWN = (1, 0.65, 0.35)
# A line is ink if so many grey levels of its colour are unexplained, plus this share of its contrast.
_COLOUR_NOISE, _MOST_TINT = 2, 0.1
_SWEEP_PX = 60
_LEAST_HEADWAY = 0.72
_MOST_SWEEP = np.radians(125)
# Chosen on benchmarks/growth.py, with other seeds than its own.
_FEWEST_STROKES, _STROKE_PX = 4, 70


def judge(
    runs: Sequence[Run], crack: Crack, pixels: Pixels, past_tips: Points, coarseness: float
) -> tuple[list[Run], list[Run]]:
    """The new runs, and the doubtful ones. Where a crack goes on past its old tip, nothing is dismissed in silence."""
    width_px = max(float(np.median(branch.widths_px)) for branch in crack.branches)
    reach_px, tips = _AT_A_TIP_PX * coarseness + width_px, np.array(crack.tips).reshape(-1, 2)
    new, unsure = [], []
    for group in touching(runs, coarseness):
        ends = np.concatenate([run.points[[0, -1]] for run in group])
        goes_on = _meet(ends, past_tips, reach_px) and _meet(ends, tips, reach_px)
        is_written = is_writing(group, pixels, width_px)
        # Inspectors write the date at a tip, so writing nearby says nothing against what starts there.
        is_trusted = not is_written and (goes_on or not has_clutter(group))
        is_trusted = is_trusted and not is_in_a_tangle(group, runs, coarseness)
        # A short hook is more often a piece of a letter.
        if sum(run.length_px for run in group) < _HOOK_PX * coarseness or has_clutter(group):
            is_trusted &= _keeps_course(group)
        for run in group:
            if is_trusted and run.is_proven:
                new.append(run)
            elif (goes_on and run.is_absent) or (not is_written and (run.is_proven or run.is_suspect)):
                unsure.append(run)
    return long_enough(new, coarseness), long_enough(unsure, coarseness)


def _keeps_course(group: Sequence[Run]) -> bool:
    run = max(group, key=lambda each: each.length_px)
    return bool(np.linalg.norm(run.points[-1] - run.points[0]) > _STRAIGHT * run.length_px)


def _meet(points: Points, others: Points, reach_px: float) -> bool:
    return bool((np.linalg.norm(points[:, None] - others, axis=2) < reach_px).any())


def is_writing(runs: Sequence[Run], pixels: Pixels, width_px: float) -> bool:
    """Of runs that hang together."""
    return _mostly(runs, [_sweeps(run.points) or _is_ink(run.points, pixels, width_px) for run in runs])


def has_clutter(runs: Sequence[Run]) -> bool:
    return _mostly(runs, [run.clutter_px > _MOST_CLUTTER_PX for run in runs])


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
    from scipy.optimize import nnls

    around = points[:, None] + (5 + width_px) * np.array([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
    colours = sample(pixels, around[..., 0], around[..., 1]).astype(float)
    line, wall = np.median(colours[:, 0], axis=0), np.median(colours[:, 1:], axis=(0, 1))
    _, unexplained = nnls(np.column_stack([wall, (1, 1, 1), _BROWN]), line)
    return bool(unexplained > _COLOUR_NOISE + _MOST_TINT * np.linalg.norm(wall - line))
