"""A comparison's figures, without its photos: what is written down, stored and put into words."""

import json
from dataclasses import asdict, dataclass, replace

import numpy as np

from hairline.change.changes import GROWTH, Change, Kind
from hairline.change.pair import Comparison, Obstacle, Verdict
from hairline.core.arrays import Points
from hairline.geometry.polyline import step_lengths
from hairline.measurement.scale import Scale


@dataclass(frozen=True)
class Amount:
    """In the current photo's pixels."""

    px: float
    uncertainty_px: float
    mm_per_px: float | None

    @property
    def mm(self) -> float | None:
        return self.mm_per_px and self.px * self.mm_per_px

    @property
    def uncertainty_mm(self) -> float | None:
        return self.mm_per_px and self.uncertainty_px * self.mm_per_px


@dataclass(frozen=True)
class CrackChange:
    id: int | None  # None for one that the current mask lacks
    past_ids: tuple[int, ...]
    kind: Kind
    compared_share: float  # of its length
    longer: Amount | None  # None where it could not be compared
    wider: Amount | None


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    obstacle: Obstacle | None
    cracks: tuple[CrackChange, ...]
    zoom: float | None  # current pixels to one of the past; None where the photos were not aligned
    mm_per_px: float | None
    compared_share: float
    smallest_growth_px: float | None
    smallest_widening_px: float | None
    has_suspected: bool = False  # either photo shows a crack that is still to be checked

    @property
    def grown(self) -> list[CrackChange]:
        return [crack for crack in self.cracks if crack.kind in GROWTH and self.verdict == "active"]

    @property
    def is_one_place(self) -> bool:
        return self.obstacle not in ("unaligned", "other cracks")

    def scaled(self, mm_per_px: float) -> "Outcome":
        """For a pair that had no scale of its own."""

        def amount(old: Amount | None) -> Amount | None:
            return replace(old, mm_per_px=mm_per_px) if old else None

        cracks = tuple(replace(each, longer=amount(each.longer), wider=amount(each.wider)) for each in self.cracks)
        return replace(self, cracks=cracks, mm_per_px=mm_per_px)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Outcome":
        values = json.loads(text)
        cracks = tuple(
            CrackChange(
                each["id"],
                tuple(each["past_ids"]),
                each["kind"],
                each["compared_share"],
                each["longer"] and Amount(**each["longer"]),
                each["wider"] and Amount(**each["wider"]),
            )
            for each in values["cracks"]
        )
        return cls(**values | {"cracks": cracks})


def outcome_of(comparison: Comparison) -> Outcome:
    scale, alignment = comparison.scale, comparison.alignment
    return Outcome(
        verdict=comparison.verdict,
        obstacle=comparison.obstacle,
        cracks=tuple(_figures(change, scale) for change in comparison.changes),
        zoom=alignment.zoom if alignment else None,
        mm_per_px=_mm_per_px(scale, alignment.support) if scale and alignment else None,
        compared_share=comparison.compared_share if alignment else 0.0,
        smallest_growth_px=comparison.smallest_growth_px,
        smallest_widening_px=comparison.smallest_widening_px,
        has_suspected=bool(comparison.past.suspected or comparison.current.suspected),
    )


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
