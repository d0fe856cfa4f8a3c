"""How much each counted area has grown, within what both photos show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hairline.change.comparison import Amount, AreaChange
from hairline.core.arrays import Points
from hairline.geometry.polyline import evenly_spaced
from hairline.geometry.regions import Outlines, Raster, as_outline, covered_share
from hairline.inspection.areas import overlapping
from hairline.inspection.result import Result
from hairline.measurement.defects import Area
from hairline.measurement.scale import Scale
from hairline.measurement.size import area_size_of

# Two areas are the same one if either covers this share of the other.
_SAME_AREA = 0.3
_STEP_PX = 8


@dataclass(frozen=True, eq=False)
class Marked:
    """The areas of a photo or a surface."""

    areas: Sequence[Area]
    seen: Sequence[Points]  # the corners of each part that was inspected

    @classmethod
    def of(cls, result: Result) -> "Marked":
        return cls(result.areas, [result.region])


def area_changes(
    past: Marked, current: Marked, to_current: Callable[[Points], Points], zoom: float, scale: Scale | None
) -> tuple[AreaChange, ...]:
    """One that the past lacks may have been there unmarked, so it has no growth."""

    def carried(outlines: Outlines) -> Outlines:
        rings = (evenly_spaced(np.concatenate([each[:, 0], each[0]]).astype(float), _STEP_PX) for each in outlines)
        return tuple(as_outline(np.clip(to_current(ring), -1e6, 1e6)) for ring in rings)

    earlier = [
        replace(area, outlines=carried(area.outlines), edge_error_px=area.edge_error_px * zoom)
        for area in past.areas
        if not area.is_suspected
    ]
    seen_before = [carried((as_outline(each),)) for each in past.seen] if earlier else []
    views: list[list[Outlines]] = [seen_before, [(as_outline(each),) for each in current.seen]]
    areas = [area for area in current.areas if not area.is_suspected]
    matches = {
        area: {earlier[each] for each in places if _is_same(area, earlier[each])}
        for area, places in zip(areas, overlapping(areas, earlier), strict=True)
    }
    changes = {}
    for now, before in _groups(matches):
        growth = _growth(before, now, views, scale) if before else None
        for area in now:
            past_ids = tuple(each.id for each in before)
            changes[area] = AreaChange(area.id, area.kind.key, past_ids, growth if area is now[0] else None)
    return tuple(changes[area] for area in areas)


def _groups(matches: Mapping[Area, set[Area]]) -> Iterator[tuple[list[Area], list[Area]]]:
    """What is one area in one photo may be marked as several in the other. They are compared together."""
    groups: list[tuple[list[Area], set[Area]]] = []
    for area, before in matches.items():
        met = [each for each in groups if not before.isdisjoint(each[1])]
        groups = [each for each in groups if before.isdisjoint(each[1])]
        groups.append(([*(each for now, _ in met for each in now), area], before.union(*(each for _, each in met))))
    return ((now, sorted(before, key=lambda each: each.id)) for now, before in groups)


def _is_same(one: Area, other: Area) -> bool:
    pairs = (one.outlines, other.outlines), (other.outlines, one.outlines)
    return any(covered_share(first, [second]) > _SAME_AREA for first, second in pairs)


def _growth(before: list[Area], now: list[Area], views: Sequence[list[Outlines]], scale: Scale | None) -> Amount:
    raster = Raster([area.outlines[0] for area in before + now])
    shared = raster.filled(views[0]) & raster.filled(views[1])
    old, new = (np.count_nonzero(raster.filled(area.outlines for area in each) & shared) for each in (before, now))
    uncertainty_px2 = np.linalg.norm([area_size_of(area, None).uncertainty for area in before + now])
    mm2_per_px2 = float(np.median(scale.mm2_per_px2(now[0].outlines[0][:, 0].astype(float)))) if scale else None
    return Amount((new - old) / raster.zoom**2, float(uncertainty_px2), mm2_per_px2)
