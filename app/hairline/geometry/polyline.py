"""Lines of points: their lengths, their directions, and points between theirs."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Points


def step_lengths(points: Points) -> Floats:
    return np.hypot(*np.diff(points, axis=0).T)


def distances_along(points: Points) -> Floats:
    """From the first point to each."""
    return np.r_[0, step_lengths(points).cumsum()]


def evenly_spaced(points: Points, step_px: float, *values: Floats) -> Floats:
    """Rows of x, y and these values of its points, about `step_px` apart from its first point to its last."""
    along = distances_along(points)
    wanted = np.linspace(0, along[-1], max(2, round(along[-1] / step_px) + 1))
    return np.column_stack([np.interp(wanted, along, each) for each in (*points.T, *values)])


def normals_to(headings: Points) -> Points:
    angles = np.arctan2(headings[:, 1], headings[:, 0])
    return np.column_stack([-np.sin(angles), np.cos(angles)])


def smooth_normals(points: Points, sigma: float) -> Points:
    """`sigma` is counted in points."""
    return normals_to(cv2.GaussianBlur(np.gradient(points, axis=0), (1, 0), 0, sigmaY=sigma))
