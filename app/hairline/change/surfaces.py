"""What has changed on a surface between two surveys. The original photos are compared, and never the mosaics."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal, get_args

import cv2
import numpy as np

from hairline.change.changes import Change
from hairline.change.comparison import GROWTH, Amount, ChangeKind, Comparison, CrackChange, Obstacle
from hairline.change.growth import END_UNCERTAINTY_PX, LENGTH_UNCERTAINTY, SHORTEST_GROWTH_PX, stretches
from hairline.change.overlap import within
from hairline.change.pair import Pair, compare
from hairline.core.arrays import Floats, Points
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import Lines
from hairline.inspection.pipeline import Inspection
from hairline.mapping.joining import Joined
from hairline.mapping.overlaps import find_links
from hairline.mapping.surface import Surface
from hairline.measurement.size import size_of
from hairline.registration.candidates import INDEXED
from hairline.registration.links import Link, Signature, link_between, signature_of

Mark = Literal["new", "moved", "unsure", "unchanged", "gone", "not compared"]

# A current photo is compared with up to so many past ones, until they cover this share of its cracks.
_MOST_PAST_PHOTOS, _COVERED = 3, 0.9
_ON_A_LINE_PX = 3
# Of the cracks' length in either survey. An all-clear for a wall needs more than one for a spot does.
_LEAST_COMPARED = 0.75
_MOSTLY_NEW = 0.7
# These say only that one pair shows little, which another may make up for.
_OF_THE_PAIR_ALONE = ("unaligned", "little shared")


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A surface, and what fetches each of its photos by index."""

    surface: Surface
    preview: Callable[[int], bytes]
    inspection: Callable[[int], Inspection]


@dataclass(frozen=True, eq=False)
class SurfaceChanges:
    comparison: Comparison  # of the current surface's cracks, in its pixels
    lines: Mapping[Mark, Sequence[Points]]


@dataclass(frozen=True, eq=False)
class _Seen:
    """One crack of a current photo, as one comparison found it."""

    photo: int
    change: Change


def compare_surfaces(past: Surveyed, current: Surveyed, progress: Callable[[float], None]) -> SurfaceChanges:
    surface = current.surface
    seen: dict[tuple[int, int], list[_Seen]] = defaultdict(list)
    lines: dict[Mark, list[Points]] = {mark: [] for mark in get_args(Mark)}
    obstacles: set[Obstacle | None] = set()
    zooms = []
    for index, pair in _pairs(past, current, progress):
        placed = surface.photos[index]
        obstacles.add(pair.obstacle)
        zooms.append(placed.zoom * max(1, pair.alignment.zoom) if pair.alignment else 0)
        for change in pair.changes:
            if change.id:
                seen[index, change.id].append(_Seen(index, change))
            elif change.kind != "outside the shared area" and not _is_on_the_map(surface, index, change):
                mark: Mark = "gone" if change.kind == "no longer seen" else "unsure"
                lines[mark] += [mapped(placed.to_surface, line) for line in change.lines]
                obstacles.add("gone" if mark == "gone" else "missed" if change.past_ids else "unsure")
    cracks = [_crack_change(surface, surface.joined[crack.id], seen, lines) for crack in surface.result.cracks]
    return SurfaceChanges(_comparison(past.surface, surface, cracks, obstacles, lines, max(zooms, default=0)), lines)


def _pairs(past: Surveyed, current: Surveyed, progress: Callable[[float], None]) -> Iterator[tuple[int, Pair]]:
    """Each current photo with the past ones that cover it best. Those that show no crack in either are left out."""
    links = _links(past, current)
    for count, (index, own) in enumerate(links.items()):
        progress(count / len(links))
        result, inspection = current.surface.photos[index].result, None
        left = np.concatenate([result.photo.corners.mean(axis=0)[None], *(crack.points for crack in result.cracks)])
        enough = (1 - _COVERED) * len(left)
        for _ in range(min(_MOST_PAST_PHOTOS, len(own))):
            covered = {
                other: _covered(past.surface.photos[other].result.region, link, left) for other, link in own.items()
            }
            link = own.pop(other := max(covered, key=lambda each: (covered[each].sum(), len(own[each].first))))
            if result.defects or past.surface.photos[other].result.cracks:
                inspection = inspection or current.inspection(index)
                yield index, compare(past.inspection(other), inspection, (link.first, link.second))
            if len(left := left[~covered[other]]) <= enough:
                break


def _links(past: Surveyed, current: Surveyed) -> dict[int, dict[int, Link]]:
    """By a current photo and a past one."""
    photos = [(each, index) for each in (past, current) for index in range(len(each.surface.photos))]

    def signature(surveyed: Surveyed, index: int) -> Signature:
        result = surveyed.surface.photos[index].result
        size_px = result.photo.width_px, result.photo.height_px
        return signature_of(surveyed.preview(index), size_px, [card.outline for card in result.cards])

    first_current, links = len(past.surface.photos), defaultdict[int, dict[int, Link]](dict)
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        signatures = list(pool.map(signature, *zip(*photos, strict=True)))
        found = find_links(
            [each.features.descriptors[:INDEXED] for each in signatures],
            lambda one, other: one < first_current <= other,
            lambda pairs: pool.map(lambda pair: link_between(signatures[pair[0]], signatures[pair[1]]), pairs),
            lambda share: None,
        )
    for (old, new), link in sorted(found.items()):
        links[new - first_current][old] = link
    return links


def _covered(past_region: Points, link: Link, points: Points) -> Floats:
    to_past = cv2.findHomography(link.second, link.first)[0]
    return np.zeros(len(points), bool) if to_past is None else within(past_region, mapped(to_past, points))


def _is_on_the_map(surface: Surface, index: int, change: Change) -> bool:
    """Whether another photo has given the surface this crack, which that one's mask lacks."""
    placed = surface.photos[index]
    points = mapped(placed.to_surface, np.concatenate(change.lines))
    reach_px = placed.zoom * (3 * _ON_A_LINE_PX + placed.seam_px)
    return bool(np.mean(surface.lines.nearest(points, reach_px) > 0) > 0.5)


def _crack_change(
    surface: Surface, joined: Joined, seen: Mapping[tuple[int, int], Sequence[_Seen]], lines: dict[Mark, list[Points]]
) -> CrackChange:
    """Adds its stretches to `lines`. Each point is judged once, in the photo that it was measured in."""
    crack, scale = joined.crack, surface.result.scale
    points, steps_px = crack.points, np.concatenate(size_of(crack, None).steps)
    is_new, is_unsure, is_old = np.zeros((3, len(points)), bool)
    for source in joined.sources:
        rows = np.flatnonzero([each is source for each in joined.measured_by])
        own = mapped(surface.photos[source.photo].to_photo, points[rows])
        for change in (each.change for each in seen.get((source.photo, source.crack.id), ())):
            new, unsure = (_on([run.points for run in runs], own) for runs in (change.new_runs, change.unsure_runs))
            is_new[rows] |= new
            is_unsure[rows] |= unsure
            is_old[rows] |= _on(change.compared_lines, own) & ~new & ~unsure & (change.compared_px > 0)
    is_unsure = (is_unsure & ~is_new & ~is_old) | (is_new & is_old)
    is_new &= ~is_old
    new_px, compared_px = float(steps_px[is_new].sum()), float(steps_px[is_new | is_old].sum())
    if new_px < SHORTEST_GROWTH_PX / 2:
        is_unsure, is_new, new_px = is_unsure | is_new, np.zeros_like(is_new), 0

    views = [each for source in joined.sources for each in seen.get((source.photo, source.crack.id), ())]
    movement, is_in_doubt = _movement(surface, views)
    kind: ChangeKind = movement.kind if compared_px else "outside the shared area"
    if new_px:
        kind = "new" if new_px > _MOSTLY_NEW * compared_px else "longer"
    old_mark: Mark = "moved" if movement.kind in ("wider", "slid") else "unsure" if is_in_doubt else "unchanged"
    marks: list[tuple[Mark, Floats]] = [
        ("new", is_new),
        ("unsure", is_unsure),
        (old_mark, is_old & ~is_unsure),
        ("not compared", ~(is_new | is_unsure | is_old)),
    ]
    ends = np.cumsum([len(branch.points) for branch in crack.branches])[:-1]
    for mark, holds in marks:
        for branch, part in zip(crack.branches, np.split(holds, ends), strict=True):
            lines[mark] += [branch.points[rows] for rows in stretches(part) if rows.stop - rows.start > _ON_A_LINE_PX]
    uncertainty_px = float(np.hypot(2 * END_UNCERTAINTY_PX, LENGTH_UNCERTAINTY * new_px))
    longer = Amount(new_px, uncertainty_px, scale.mm_per_px if scale else None) if compared_px else None
    return replace(movement, id=crack.id, kind=kind, compared_share=compared_px / max(1, steps_px.sum()), longer=longer)


def _on(lines: Sequence[Points], points: Points) -> Floats:
    return Lines({1: lines}).nearest(points, _ON_A_LINE_PX) > 0


def _movement(surface: Surface, views: Sequence[_Seen]) -> tuple[CrackChange, bool]:
    """That of the median view among those that agree, and whether it is in doubt.

    Among a wall's hundreds of comparisons one errs, so a movement must show in half of those that could read it.
    """
    read = [each for each in views if each.change.movement] or [each for each in views if each.change.widening]
    moved = [each for each in read if each.change.has_moved]
    is_moved = 2 * len(moved) >= len(read) > 0
    agreeing = sorted(moved if is_moved else [each for each in read if each not in moved], key=_change_px)
    if not agreeing:
        return CrackChange(None, (), "unchanged", 0, None, None), False
    view, scale = agreeing[len(agreeing) // 2], surface.result.scale
    movement, widening, zoom = view.change.movement, view.change.widening, surface.photos[view.photo].zoom

    def amount(size_px: float, uncertainty_px: float) -> Amount:
        return Amount(zoom * size_px, zoom * uncertainty_px, scale.mm_per_px if scale else None)

    figures = CrackChange(
        id=None,
        past_ids=(),
        kind="unchanged" if not is_moved else "slid" if movement and not movement.has_opened else "wider",
        compared_share=0,
        longer=None,
        wider=amount(widening.px, widening.uncertainty_px) if widening else None,
        opening=amount(movement.opening_px, movement.uncertainty_px) if movement else None,
        sliding=amount(movement.sliding_px, movement.uncertainty_px) if movement else None,
    )
    return figures, bool(moved) or any(each.change.may_have_moved or each.change.is_darker for each in views)


def _change_px(seen: _Seen) -> float:
    change = seen.change
    return change.movement.size_px if change.movement else change.widening.px if change.widening else 0


def _comparison(
    past: Surface,
    current: Surface,
    cracks: Sequence[CrackChange],
    obstacles: set[Obstacle | None],
    lines: Mapping[Mark, Sequence[Points]],
    coarseness: float,
) -> Comparison:
    """`coarseness` is 0 where no two photos could be aligned."""
    scale, lengths_px = current.result.scale, [crack.length_px for crack in current.result.cracks]
    compared_px = float(np.dot([crack.compared_share for crack in cracks], lengths_px))
    zoom = past.result.scale.mm_per_px / scale.mm_per_px if scale and past.result.scale else 1
    longest_px = max(sum(lengths_px), zoom * sum(crack.length_px for crack in past.result.cracks))
    share = compared_px / longest_px if longest_px else 1.0
    has_grown = any(crack.kind in GROWTH for crack in cracks)
    found: list[Obstacle] = [
        each for each in get_args(Obstacle) if each in obstacles and each not in _OF_THE_PAIR_ALONE
    ]
    obstacle: Obstacle | None = None
    if not has_grown:
        obstacle = (
            "little shared" if share < _LEAST_COMPARED else next(iter(found), "unsure" if lines["unsure"] else None)
        )
    widenings = [each.uncertainty_px for crack in cracks if (each := crack.width_change)]
    return Comparison(
        verdict="active" if has_grown else "inconclusive" if obstacle else "dormant",
        obstacle="unaligned" if obstacle and not coarseness else obstacle,
        cracks=tuple(cracks),
        zoom=zoom,
        mm_per_px=scale.mm_per_px if scale else None,
        compared_share=min(1, share),
        smallest_growth_px=SHORTEST_GROWTH_PX * coarseness or None,
        smallest_widening_px=float(np.median(widenings)) if widenings else None,
        has_suspected=bool(past.result.suspected or current.result.suspected),
    )
