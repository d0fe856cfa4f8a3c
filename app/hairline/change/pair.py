"""The one way from two inspections to a verdict, for the app, the command line and the library alike."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from importlib import import_module

import numpy as np

from hairline.change.changes import Change, find_changes
from hairline.change.comparison import GROWTH, Amount, Comparison, CrackChange, Obstacle, Verdict
from hairline.change.growth import SHORTEST_GROWTH_PX
from hairline.core.arrays import Points
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import step_lengths
from hairline.imaging.photo import PhotoInfo
from hairline.inspection.pipeline import Inspection
from hairline.measurement.scale import Scale
from hairline.registration.alignment import Alignment, align
from hairline.registration.features import from_features, from_tie_points

# Of the surface's pattern, the share that both photos must show to be of one place.
_LEAST_SHARED_PATTERN, _LEAST_WITH_TIE_POINTS = 0.15, 0.06
# Of the cracks' length in the photo that shows less of them.
_LEAST_COMPARED = 0.4


@dataclass(frozen=True)
class Caption:
    """What is known of one photo of a pair beyond its pixels."""

    title: str
    taken_at: datetime | None
    temperature_c: float | None = None
    is_checked: bool = False
    letters: Mapping[int, str] = field(default_factory=dict)  # by number, its cracks' names at their spot

    @classmethod
    def of(cls, photo: PhotoInfo, taken_at: datetime | None = None) -> "Caption":
        taken_at = taken_at or photo.origin.taken_at
        return cls(f"{taken_at.date()}, {photo.name}" if taken_at else photo.name, taken_at)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two inspections in register, with where each crack has changed. Its figures are its `comparison`."""

    past: Inspection
    current: Inspection
    captions: tuple[Caption, Caption]
    alignment: Alignment | None
    changes: tuple[Change, ...] = ()
    has_grown_suspect: bool = False

    @cached_property
    def comparison(self) -> Comparison:
        scale, alignment = self.scale, self.alignment
        return Comparison(
            verdict=self.verdict,
            obstacle=self.obstacle,
            cracks=tuple(_figures(change, scale) for change in self.changes),
            zoom=alignment.zoom if alignment else None,
            mm_per_px=_mm_per_px(scale, alignment.support) if scale and alignment else None,
            compared_share=self.compared_share if alignment else 0.0,
            smallest_growth_px=self.smallest_growth_px,
            smallest_widening_px=self.smallest_widening_px,
            has_suspected=bool(self.past.suspected or self.current.suspected),
        )

    @property
    def letters(self) -> Mapping[int, str]:
        """Of the current photo's cracks."""
        return self.captions[1].letters

    @property
    def scale(self) -> Scale | None:
        """For the current photo's pixels: its own, or else the past one's, carried over."""
        theirs = self.past.scale
        if self.current.scale or theirs is None or self.alignment is None:
            return self.current.scale
        homography = self.alignment.homography
        x, y = mapped(homography, np.array([theirs.origin]) if theirs.source == "card" else self._past_middle)[0]
        return replace(
            theirs,
            to_surface=theirs.to_surface @ np.linalg.inv(homography),
            origin=(x, y),
            uncertainty_per_px=theirs.uncertainty_per_px / self.alignment.zoom,
        )

    @property
    def _past_middle(self) -> Points:
        assert self.alignment
        return self.alignment.to_past(self.alignment.support.mean(axis=0, keepdims=True))

    @property
    def grown(self) -> list[Change]:
        return [change for change in self.changes if change.kind in GROWTH]

    @property
    def verdict(self) -> Verdict:
        return "inconclusive" if self.obstacle else "active" if self.grown else "dormant"

    @property
    def compared_share(self) -> float:
        """Of the cracks' length, in the photo that shows less of it: a close-up is judged on what it shows."""
        zoom = self.alignment.zoom if self.alignment else 1
        past_px, current_px = (
            sum(branch.length_px for crack in each.cracks for branch in crack.branches)
            for each in (self.past, self.current)
        )
        lengths_px = [each for each in (past_px * zoom, current_px) if each]
        return min(1.0, sum(change.compared_px for change in self.changes) / min(lengths_px)) if lengths_px else 1.0

    @property
    def obstacle(self) -> Obstacle | None:
        """What stands in the way of a verdict."""
        if self.alignment is None:
            return "unaligned"
        gone_px = sum(change.length_px for change in self.changes if change.kind == "no longer seen")
        kept_px = sum(change.compared_px - change.new_length_px for change in self.changes)
        if gone_px > 2 * kept_px:
            # Tiles or bricks can be aligned one course off, and then every crack seems new.
            return "other cracks" if self.grown else "gone"
        if self.grown:
            return None
        if self.compared_share < _LEAST_COMPARED:
            return "little shared"
        if any(change.unsure_runs for change in self.changes):
            return "unsure"
        if self.has_grown_suspect:
            return "suspected"
        if any(change.kind == "narrower" for change in self.changes):
            return "narrower"
        return "no widths" if self.current.cracks and self.smallest_widening_px is None else None

    @property
    def smallest_growth_px(self) -> float | None:
        """The shortest new length that this pair could have shown."""
        return SHORTEST_GROWTH_PX * max(1, self.alignment.zoom) if self.alignment else None

    @property
    def smallest_widening_px(self) -> float | None:
        """The same for width, on the crack that was compared over the greatest length."""
        widenings = [change.widening for change in self.changes if change.widening]
        return max(widenings, key=lambda each: len(each.at)).uncertainty_px if widenings else None


def compare(past: Inspection, current: Inspection, tie_points: tuple[Points, Points] | None = None) -> Pair:
    """`tie_points` are the same points in both photos, for when the surface alone cannot align them."""
    captions = Caption.of(past.photo), Caption.of(current.photo)
    old, new = past.photo.grey, current.photo.grey
    cards = ([card.outline for card in each.cards] for each in (past, current))
    found = (from_tie_points(*tie_points), tie_points[1]) if tie_points else from_features(old, new, *cards)
    with ThreadPoolExecutor(1) as pool:
        # Aligning leaves a core idle for about as long as SciPy takes to import.
        pool.submit(import_module, "scipy.spatial")
        alignment = found and align(old, new, *found)
    # A gauge, a ruler or a date stamp looks the same on any wall. The surface round it must agree too.
    if alignment is None or alignment.shared_pattern < (
        _LEAST_WITH_TIE_POINTS if tie_points else _LEAST_SHARED_PATTERN
    ):
        return Pair(past, current, captions, None)
    return Pair(past, current, captions, alignment, *find_changes(past, current, alignment))


def _figures(change: Change, scale: Scale | None) -> CrackChange:
    longer = wider = None
    lines = list(change.lines)
    if change.compared_px and change.kind not in ("no longer seen", "outside the shared area"):
        along = _mm_per_px_along(scale, [run.points for run in change.new_runs] or lines) if scale else None
        uncertainty_px = np.hypot(
            change.length_uncertainty_px, change.new_length_px * (scale.uncertainty if scale else 0)
        )
        longer = Amount(change.new_length_px, float(uncertainty_px), along)
        if widening := change.widening:
            # On a tilted surface a pixel is not square. Its area over its length along is its length across.
            across = _mm_per_px(scale, widening.at) ** 2 / _mm_per_px_along(scale, lines) if scale else None
            wider = Amount(widening.px, widening.uncertainty_px, across)
    return CrackChange(
        change.id, change.past_ids, change.kind, change.compared_px / max(change.length_px, 1), longer, wider
    )


def _mm_per_px(scale: Scale, points: Points) -> float:
    return float(np.sqrt(np.median(scale.mm2_per_px2(points))))


def _mm_per_px_along(scale: Scale, lines: list[Points]) -> float:
    length_px = sum(step_lengths(line).sum() for line in lines)
    return (
        float(sum(step_lengths(scale.place(line)).sum() for line in lines) / length_px)
        if length_px
        else scale.mm_per_px
    )
