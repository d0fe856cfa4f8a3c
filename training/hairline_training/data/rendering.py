"""Draws cracks whose centre line and width are known exactly."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.geometry.polyline import distances_along, step_lengths

# The nearest of points this close together is as good as the nearest point of the line.
_SPACING_PX = 0.2
# Tight labels in DeepCrack reach about this far past the dark line.
LABEL_RIM_PX = 0.9


@dataclass(frozen=True, eq=False)
class Stroke:
    points: Points
    widths_px: Floats

    @property
    def length_px(self) -> float:
        return float(step_lengths(self.points).sum())


def wobble(rng: np.random.Generator, count: int, span: float) -> Floats:
    """Smooth noise of unit spread that changes over about `span` samples."""
    knots = rng.normal(size=int(count / span) + 2)
    return np.interp(np.arange(count) / span, np.arange(len(knots)), knots)


def crack_stroke(
    rng: np.random.Generator,
    start: tuple[float, float] | Floats,
    end: tuple[float, float] | Floats,
    width_px: float,
    roughness: tuple[float, float] = (0.08, 0.22),
) -> Stroke:
    """A line that is rough at every size, as a fracture is, with a width that comes and goes."""
    along = np.subtract(end, start)
    length = float(np.hypot(*along))
    count = max(int(length), 2)
    rough = rng.uniform(*roughness)
    aside = np.sum(
        [wobble(rng, count, span) * rough * span * (span / 16) ** -0.15 for span in (4, 9, 20, 45, 110, 300)],
        axis=0,
    )
    aside = gaussian_filter1d(aside - aside[count // 2], max(0.5, width_px / 8))
    points = np.linspace(start, end, count) + np.outer(aside, (-along[1], along[0])) / length
    swell = 0.18 * wobble(rng, count, 4 + width_px) + 0.2 * wobble(rng, count, 40 + 3 * width_px)
    return Stroke(points, width_px * np.exp(swell))


def cover(shape: tuple[int, ...], stroke: Stroke) -> tuple[Floats, Mask]:
    """The share of each pixel that the stroke covers, and its label."""
    steps = distances_along(stroke.points)
    dense = np.arange(0, steps[-1], max(_SPACING_PX, stroke.widths_px.min() / 8))
    points = np.column_stack([np.interp(dense, steps, axis) for axis in stroke.points.T])
    band = np.zeros(shape[:2], np.uint8)
    cv2.polylines(band, [stroke.points.round().astype(np.int32)], False, 1, int(stroke.widths_px.max()) + 4)
    rows, columns = np.nonzero(band)
    distance, nearest = KDTree(points).query(np.column_stack([columns, rows]))
    half = np.interp(dense, steps, stroke.widths_px)[nearest] / 2
    coverage = np.zeros(shape[:2], np.float32)
    coverage[rows, columns] = np.clip(np.minimum(half - distance + 0.5, 2 * half), 0, 1)
    band[rows, columns] = 255 * (distance <= half + LABEL_RIM_PX)
    return coverage, band


def darken(pixels: Pixels, shade: Floats) -> Pixels:
    """Takes the share `shade` of each pixel's light away."""
    return cv2.multiply(pixels, cv2.merge([1 - shade] * 3), dtype=cv2.CV_8U)


def painted(pixels: Pixels, colour: Floats, opacity: Floats) -> Pixels:
    """Lays one colour over the pixels, as thickly as `opacity` says for each."""
    alpha, paint = np.clip(opacity, 0, 1).astype(np.float32), np.empty_like(pixels)
    paint[:] = np.clip(colour, 0, 255)
    return cv2.blendLinear(paint, pixels, alpha, 1 - alpha)


def mottle(rng: np.random.Generator, shape: tuple[int, ...], span_px: float) -> Floats:
    """Smooth noise of about unit spread with blotches of about `span_px`."""
    knots = rng.standard_normal((int(shape[0] / span_px) + 2, int(shape[1] / span_px) + 2), np.float32)
    return cv2.resize(knots, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
