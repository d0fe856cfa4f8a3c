"""What an inspector can change in a result. A correction of cracks draws on the mask in place."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.geometry.components import Box, components_at, corner_of, outlines_at
from hairline.geometry.polyline import evenly_spaced, smooth_normals, step_lengths
from hairline.imaging.resampling import sample
from hairline.measurement.defects import Area, Crack

_NEIGHBOURS = np.argwhere(np.ones((3, 3))) - 1
# Chosen on the `val` photos of CrackSight, at full sensitivity.
_RIM_PX, _STUB_PX = 12, 50
_FINEST_STROKE_PX, _WIDEST_TRACED_PX = 3, 80
# What lacks less than this share of the light is a fine crack in a stain, however broad it looks.
_FAINTEST_WIDE = 0.2
# A note keeps so many points of its crack, and is on a crack that comes so near to this share of them.
_NOTE_POINTS, _NOTE_REACH_PX, _NOTE_SHARE = 40, 6, 0.25


@dataclass(frozen=True, eq=False)
class Removal:
    """Holds the crack's own pixels, so that a change of sensitivity cannot make it take a neighbour."""

    outlines: tuple[Points, ...]

    def apply(self, mask: Mask) -> None:
        cv2.fillPoly(mask, self.outlines, 0)
        beside = np.clip(np.concatenate(self.outlines) + _NEIGHBOURS, 0, np.subtract(mask.shape[::-1], 1))
        if len(seeds := beside[mask[beside[..., 1], beside[..., 0]] > 0]):
            self._clear_rim(mask, *components_at(mask, seeds.tolist()))

    def _clear_rim(self, mask: Mask, rest: Mask, box: Box) -> None:
        """A higher sensitivity fattens the crack and gives it stubs. Only what leads far away from it is another."""
        mask[box] ^= rest
        cv2.polylines(rest, [outline - corner_of(box) for outline in self.outlines], True, 0, 2 * _RIM_PX)
        for outline in cv2.findContours(rest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if max(cv2.boundingRect(outline)[2:]) < _STUB_PX:
                cv2.fillPoly(rest, [outline], 0)
        mask[box] |= rest


@dataclass(frozen=True, eq=False)
class Acceptance:
    """The inspector's word that these pixels are a crack, whatever the model's confidence or the sensitivity."""

    outlines: tuple[Points, ...]

    def apply(self, mask: Mask) -> None:
        cv2.fillPoly(mask, self.outlines, 255)


@dataclass(frozen=True, eq=False)
class Stroke:
    """A brush stroke that adds crack or erases it."""

    points: Points
    width_px: float
    is_crack: bool

    def apply(self, mask: Mask) -> None:
        points = np.rint(np.concatenate([self.points, self.points[-1:]])).astype(np.int32)
        cv2.polylines(mask, [points], False, 255 * self.is_crack, max(1, round(self.width_px)))


@dataclass(frozen=True, eq=False)
class Region:
    """Keeps what lies in the rectangle between two opposite corners."""

    corners: Points
    replaces_earlier: bool = True  # in version 0.1, a region narrowed the earlier ones down

    def apply(self, mask: Mask) -> None:
        corners = np.rint([self.corners.min(axis=0), self.corners.max(axis=0) + 1])
        (left, top), (right, bottom) = np.maximum(corners, 0).astype(int)
        mask[:top] = mask[bottom:] = mask[:, :left] = mask[:, right:] = 0


@dataclass(frozen=True)
class Sensitivity:
    """From -1, only the plainest cracks, to 1, the faintest. The last one holds, under all others."""

    level: float


@dataclass(frozen=True, eq=False)
class AreaMark:
    """The inspector's word on one area, whether new, changed or rejected."""

    area: Area  # as it now is; with no outlines if it is none
    # What it was before. Whatever a model finds of its kind there is settled, also after detecting anew.
    before: Area | None = None
    others: tuple["AreaMark", ...] = ()  # the areas that the same gesture has joined to it, or parted from it
    made_at: float = field(default_factory=time.time)  # where two photos show one area, the later word holds


@dataclass(frozen=True, eq=False)
class Note:
    """On whichever crack runs along these points, so that it outlasts other corrections. The last one holds."""

    points: Points
    text: str

    @classmethod
    def on(cls, crack: Crack, text: str) -> "Note":
        return cls(crack.points[:: len(crack.points) // _NOTE_POINTS + 1], text)


Correction = Removal | Acceptance | Stroke | Region | Sensitivity | AreaMark | Note


def with_notes(cracks: Sequence[Crack], corrections: Sequence[Correction]) -> list[Crack]:
    """Two noted cracks that have become one keep both notes."""
    notes, kept = [each for each in corrections if isinstance(each, Note)], []
    boxes = np.array([(each.points.min(axis=0), each.points.max(axis=0)) for each in notes]).reshape(-1, 2, 2)
    for crack in cracks:
        own: list[Note] = []
        line = crack.points
        low, high = line.min(axis=0) - _NOTE_REACH_PX, line.max(axis=0) + _NOTE_REACH_PX
        near = compress(notes, ((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1))
        for note in (each for each in near if _runs_along(each.points, line, _NOTE_REACH_PX)):
            own = [*(each for each in own if not _runs_along(each.points, note.points, _spacing_px(note))), note]
        text = "\n".join(dict.fromkeys(each.text for each in own if each.text))
        kept.append(crack if text == crack.note else replace(crack, note=text))
    return kept


def _runs_along(points: Points, line: Points, reach_px: float) -> bool:
    near = ((points > line.min(axis=0) - reach_px) & (points < line.max(axis=0) + reach_px)).all(axis=1)
    return sum(np.hypot(*(line - each).T).min() < reach_px for each in points[near]) > _NOTE_SHARE * len(points)


def _spacing_px(note: Note) -> float:
    """Every point of its crack is so near to one of its own."""
    return _NOTE_REACH_PX + float(np.median(step_lengths(note.points))) if len(note.points) > 1 else _NOTE_REACH_PX


def answer_on(crack: Crack, mask: Mask, *, is_crack: bool) -> Acceptance | Removal:
    """What the inspector says of a counted or a suspected crack."""
    return (Acceptance if is_crack else Removal)(crack.outlines or outlines_at(mask, crack.seed))


def sensitivity_of(corrections: Sequence[Correction]) -> float:
    return next((each.level for each in reversed(corrections) if isinstance(each, Sensitivity)), 0.0)


def regions_in_force(corrections: Sequence[Correction]) -> list[Region]:
    regions: list[Region] = []
    for each in corrections:
        if isinstance(each, Region):
            regions = [each] if each.replaces_earlier else [*regions, each]
    return regions


def confirmed_pixels(corrections: Sequence[Correction], mask: Mask) -> list[tuple[int, int]]:
    """Pixels that the inspector accepted or traced, and that are still in the mask: some in each piece."""
    lines = [each.points for each in corrections if isinstance(each, Stroke) and each.is_crack]
    lines += [outline[:, 0] for each in corrections if isinstance(each, Acceptance) for outline in each.outlines]
    if not lines:
        return []
    points = np.clip(np.rint(np.concatenate(lines)).astype(int), 0, np.subtract(mask.shape[::-1], 1))
    return list(map(tuple, points[mask[points[:, 1], points[:, 0]] > 0].tolist()))


def traced(pixels: Pixels, drawn: Points, reach_px: float) -> Stroke:
    """The darkest unbroken line within `reach_px` of a roughly drawn one."""
    step = max(1.0, reach_px / 40)
    if step_lengths(drawn).sum() < 4 * step:
        return Stroke(drawn, _FINEST_STROKE_PX, is_crack=True)
    path = evenly_spaced(drawn, step)
    aside = np.arange(-int(reach_px / step), int(reach_px / step) + 1) * step
    grid = path[:, None] + smooth_normals(path, max(2, reach_px / step))[:, None] * aside[:, None]
    grid = np.clip(grid, 0, np.array(pixels.shape[1::-1]) - 1)
    strip = cv2.cvtColor(sample(pixels, grid[..., 0], grid[..., 1]), cv2.COLOR_RGB2GRAY)
    # Against its own surroundings, so that a shadow does not draw the line away.
    dark = cv2.morphologyEx(cv2.GaussianBlur(strip, (0, 0), 1), cv2.MORPH_BLACKHAT, np.ones((1, len(aside) | 1)))
    columns = _best_path(dark / max(np.median(dark.max(axis=1)), 1))
    return _as_wide_as_its_crack(pixels, grid[np.arange(len(grid)), columns])


def _as_wide_as_its_crack(pixels: Pixels, line: Points) -> Stroke:
    """Widths are looked for near the mask, so a stroke must cover its crack as a detected mask does."""
    course = cv2.GaussianBlur(line, (1, 0), 0, sigmaY=3, borderType=cv2.BORDER_REPLICATE)
    normals, aside = smooth_normals(course, 6), np.arange(-_WIDEST_TRACED_PX, _WIDEST_TRACED_PX + 1)
    grid = course[:, None] + normals[:, None] * aside[:, None]
    strip = cv2.cvtColor(sample(pixels, grid[..., 0], grid[..., 1]), cv2.COLOR_RGB2GRAY)
    strip = cv2.blur(strip, (1, 5)).astype(float)
    # At each point, the run of samples round the line that are at least half as dark as the line itself.
    surface = np.percentile(strip, 70, axis=1, keepdims=True)
    floor = strip[:, _WIDEST_TRACED_PX - 2 : _WIDEST_TRACED_PX + 3].min(axis=1, keepdims=True)
    is_dark = (strip < (surface + floor) / 2) & (floor < (1 - _FAINTEST_WIDE) * surface)
    left, right = (
        side.cumprod(axis=1).sum(axis=1)
        for side in (is_dark[:, _WIDEST_TRACED_PX::-1], is_dark[:, _WIDEST_TRACED_PX + 1 :])
    )
    width_px = float(np.median(left + right))
    if width_px <= _FINEST_STROKE_PX + 2:
        return Stroke(line, max(_FINEST_STROKE_PX, width_px), is_crack=True)
    # The darkest line wanders over a wide crack's floor, so it is moved to the middle.
    shifts = np.clip((right - left + 1) / 2, -width_px / 2, width_px / 2)[:, None]
    return Stroke(course + normals * cv2.GaussianBlur(shifts, (1, 0), 0, sigmaY=3), width_px, is_crack=True)


def _best_path(gain: Floats) -> Points:
    """The column in each row that together gain most, moving at most two columns a row."""
    moves = np.arange(-2, 3)
    sources = np.clip(np.arange(gain.shape[1]) + moves[:, None], 0, gain.shape[1] - 1)
    total, came_from = gain[0], np.zeros(gain.shape, int)
    for row in range(1, len(gain)):
        options = total[sources] - 0.06 * moves[:, None] ** 2
        came_from[row] = np.take_along_axis(sources, options.argmax(axis=0)[None], axis=0)
        total = options.max(axis=0) + gain[row]
    columns = [total.argmax()]
    for row in range(len(gain) - 1, 0, -1):
        columns.append(came_from[row, columns[-1]])
    return np.array(columns[::-1])
