"""A defect's figures: in pixels, or on the surface in millimetres."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hairline.core.arrays import Floats, median
from hairline.geometry.polyline import step_lengths
from hairline.measurement.defects import SUSTAINED_PX, Area, Branch, Crack
from hairline.measurement.scale import Scale
from hairline.measurement.stations import SPACING_PX


@dataclass(frozen=True, eq=False)
class Size:
    """All in one unit. `widths` has an array for each branch."""

    length: float
    area: float
    mean_width: float
    max_width: float
    uncertainty: float  # of the mean and of the maximum
    widest_at: tuple[float, float]  # always a pixel
    direction_deg: float  # anticlockwise from the photo's horizontal, 0 to 180
    spread_aside: float  # the spread of its points across that direction, as a share of that along it
    widths: tuple[Floats, ...]
    steps: tuple[Floats, ...]  # the length of crack that each point stands for
    uncertainties: Floats  # of each point's width, through all branches

    @cached_property
    def steady_widths(self) -> Floats:
        """The running median of the widths, through all branches. As for the maximum, a pore is no wider stretch."""
        counts = [len(each) for each in self.widths]
        ends, reach = np.repeat(np.cumsum(counts), counts), int(SUSTAINED_PX / SPACING_PX / 2)
        rows = np.arange(len(ends)) + np.arange(-reach, reach + 1)[:, None]
        windows = np.concatenate(self.widths)[np.clip(rows, ends - np.repeat(counts, counts), ends - 1)]
        return np.minimum(np.sort(windows.T)[:, reach], self.max_width)


def size_of(crack: Crack, scale: Scale | None) -> Size:
    steps, factors = zip(*(_steps_and_factors(branch, scale) for branch in crack.branches), strict=True)
    widths = tuple(branch.widths_px * each for branch, each in zip(crack.branches, factors, strict=True))
    points = np.concatenate([branch.points for branch in crack.branches])
    step, width, factor = np.concatenate(steps), np.concatenate(widths), np.concatenate(factors)
    weight = (step + 1e-9) * np.concatenate([branch.measurable for branch in crack.branches])
    mean = float(width @ weight / weight.sum())

    sustained = np.concatenate([branch.sustained_widths_px for branch in crack.branches]) * factor
    widest = int(sustained.argmax()) if sustained.any() else int(np.abs(width - mean).argmin())
    uncertainty = np.concatenate([branch.uncertainties_px for branch in crack.branches]) * factor
    if scale:
        uncertainty = np.hypot(uncertainty, width * scale.uncertainty_at(points))
    near_widest = np.hypot(*(points - points[widest]).T) <= SUSTAINED_PX

    centred = points - points.mean(axis=0)
    (xx, xy), (_, yy) = centred.T @ centred
    elongation = np.hypot(xx - yy, 2 * xy) / max(xx + yy, 1e-9)
    return Size(
        length=float(step.sum()),
        area=float(step @ width),
        mean_width=mean,
        max_width=max(mean, float(sustained[widest])),
        uncertainty=max(float(uncertainty @ weight / weight.sum()), median(uncertainty[near_widest])),
        widest_at=(float(points[widest, 0]), float(points[widest, 1])),
        direction_deg=float(np.degrees(np.arctan2(-2 * xy, xx - yy) / 2) % 180),
        spread_aside=float(np.sqrt(max(0, 1 - elongation) / (1 + elongation))),
        widths=widths,
        steps=steps,
        uncertainties=uncertainty,
    )


def _steps_and_factors(branch: Branch, scale: Scale | None) -> tuple[Floats, Floats]:
    """Each point's share of the length, and what a pixel across the crack amounts to there."""

    def shares(points: Floats) -> Floats:
        return np.convolve(step_lengths(points), [0.5, 0.5])

    steps_px = shares(branch.points)
    if scale is None:
        return steps_px, np.ones(len(steps_px))
    steps_mm = shares(scale.place(branch.points))
    # On a tilted surface a pixel is not square. Its area over its length along is its length across.
    areas = scale.mm2_per_px2(branch.points)
    return steps_mm, np.divide(areas * steps_px, steps_mm, out=np.sqrt(areas), where=steps_mm > 0)


@dataclass(frozen=True)
class AreaSize:
    """All in one unit, or its square."""

    area: float  # within its outline, and without its holes
    uncertainty: float  # of the area
    length: float  # of the smallest rectangle round it
    breadth: float


def area_size_of(area: Area, scale: Scale | None) -> AreaSize:
    in_photo = [outline[:, 0].astype(float) for outline in area.outlines]
    outlines = [(scale.place(each) if scale else each).astype(np.float32) for each in in_photo]
    whole, *holes = map(cv2.contourArea, outlines)
    breadth, length = sorted(cv2.minAreaRect(outlines[0])[1])
    pixel = float(np.sqrt(np.median(scale.mm2_per_px2(in_photo[0])))) if scale else 1
    by_edge = cv2.arcLength(cv2.convexHull(outlines[0]), True) * area.edge_error_px * pixel
    by_scale = 2 * whole * float(np.median(scale.uncertainty_at(in_photo[0]))) if scale else 0
    return AreaSize(whole - sum(holes), float(np.hypot(by_edge, by_scale)), length, breadth)
