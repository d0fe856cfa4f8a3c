"""How each crack runs, how far it lies from its parallel neighbours, and the mesh that it may form."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from hairline.core.arrays import Floats, median
from hairline.geometry.regions import Outlines, Raster
from hairline.measurement.defects import Crack
from hairline.measurement.scale import Scale
from hairline.measurement.size import Size

Course = Literal["horizontal", "vertical", "diagonal", "irregular", "map"]
Axis = Literal["horizontal", "vertical"]

_ALIGNED_DEG = 30
# A crack that spreads aside by this share of its spread along has no one direction.
_IRREGULAR = 0.5
_FEWEST_CELLS = 3
# A crack that parts and joins again encloses chips and slivers. A cell is so many widths across, and this round.
_CELL_WIDTHS, _LEAST_CELL_PX, _LEAST_ROUNDNESS = 12, 20, 0.25
_MESH_LINE_PX = 5
# Spacing is read on lines across the cracks, so far apart. A crack needs a neighbour on this share of its own.
_SCAN_PX, _LEAST_BESIDE = 16, 1 / 3


@dataclass(frozen=True, eq=False)
class Pattern:
    """Sizes are in millimetres where there is a scale, else in pixels."""

    course: Course  # as the photo shows it
    spacing: float | None  # to the nearest parallel crack, or across a mesh's cells
    mesh_area: float = 0
    cells: Outlines = ()

    def name(self, axis: Axis | None) -> str:
        """Longitudinal and transverse need the way that the element runs."""
        if axis and self.course in ("horizontal", "vertical"):
            return "Longitudinal" if self.course == axis else "Transverse"
        return "Map cracking" if self.course == "map" else self.course.capitalize()


def patterns_of(cracks: Sequence[tuple[Crack, Size]], scale: Scale | None) -> dict[int, Pattern]:
    """By each crack's number. The sizes are in pixels."""
    patterns, families = {}, defaultdict(list)
    for crack, size in cracks:
        if mesh := _mesh(crack, size, scale):
            patterns[crack.id] = mesh
        elif (course := _course(size)) == "irregular":
            patterns[crack.id] = Pattern(course, None)
        else:
            families[course, course == "diagonal" and size.direction_deg > 90].append((crack, size))
    for (course, _), family in families.items():
        spacings = _spacings(family, scale)
        patterns |= {crack.id: Pattern(course, spacing) for (crack, _), spacing in zip(family, spacings, strict=True)}
    return patterns


def _course(size: Size) -> Course:
    if size.spread_aside > _IRREGULAR:
        return "irregular"
    slope_deg = 90 - abs(size.direction_deg - 90)
    return "horizontal" if slope_deg <= _ALIGNED_DEG else "vertical" if slope_deg >= 90 - _ALIGNED_DEG else "diagonal"


def _mesh(crack: Crack, size: Size, scale: Scale | None) -> Pattern | None:
    """Its area is that of its closed cells, and its spacing the side of a square as large as their mean."""
    if len(crack.branches) <= _FEWEST_CELLS:
        return None
    lines = [branch.points for branch in crack.branches]
    raster = Raster(lines, 4 * _MESH_LINE_PX)
    line_px, least_px = _MESH_LINE_PX / raster.zoom, max(_LEAST_CELL_PX, _CELL_WIDTHS * size.mean_width)
    cells, area = [], 0.0
    for cell in (hole for region in raster.regions(raster.stroked(lines, line_px)) for hole in region[1:]):
        inner_px2, girth_px = cv2.contourArea(cell), cv2.arcLength(cv2.convexHull(cell), True)
        if inner_px2 >= max(least_px**2, _LEAST_ROUNDNESS * girth_px**2 / (4 * np.pi)):
            cells.append(cell)
            area += (inner_px2 + girth_px * line_px / 2) * _pixel_size(scale, cell[:, 0].astype(float)) ** 2
    return Pattern("map", (area / len(cells)) ** 0.5, area, tuple(cells)) if len(cells) >= _FEWEST_CELLS else None


def _spacings(family: Sequence[tuple[Crack, Size]], scale: Scale | None) -> list[float | None]:
    """For cracks that run the same way: the median, along each, of the distance across to the nearest other."""
    if len(family) == 1:
        return [None]
    heading = np.angle(sum(size.length * np.exp(2j * np.radians(size.direction_deg)) for _, size in family)) / 2
    along, across = np.array([(np.cos(heading), -np.sin(heading)), (np.sin(heading), np.cos(heading))])
    points = np.concatenate([crack.points for crack, _ in family])
    owners = np.repeat(np.arange(len(family)), [len(size.uncertainties) for _, size in family])
    # One crossing for each crack and line, at the mean of its points there.
    keys, crossing = np.unique((points @ along // _SCAN_PX).astype(int) * len(family) + owners, return_inverse=True)
    offsets = np.bincount(crossing, points @ across) / np.bincount(crossing)
    order = np.lexsort((offsets, keys // len(family)))
    lines, owners = np.divmod(keys[order], len(family))
    gaps = np.diff(offsets[order])
    gaps[(np.diff(lines) != 0) | (gaps < _SCAN_PX)] = np.inf
    nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])[np.argsort(owners, kind="stable")]
    return [
        _across_size(scale, crack, across) * median(beside)
        if len(beside := own[np.isfinite(own)]) >= _LEAST_BESIDE * len(own)
        else None
        for (crack, _), own in zip(family, np.split(nearest, np.bincount(owners).cumsum()[:-1]), strict=True)
    ]


def _pixel_size(scale: Scale | None, points: Floats) -> float:
    return median(scale.mm2_per_px2(points)) ** 0.5 if scale else 1


def _across_size(scale: Scale | None, crack: Crack, across: Floats) -> float:
    if scale is None:
        return 1
    middle = crack.points.mean(axis=0)
    return float(np.hypot(*np.diff(scale.place(np.array([middle, middle + across])), axis=0)[0]))
