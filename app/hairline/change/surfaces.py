"""What has changed on a surface between two surveys. The original photos are compared, and never the mosaics."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from hairline.change.areas import Marked, area_changes
from hairline.change.changes import Change
from hairline.change.comparison import GROWTH, Amount, ChangeKind, Comparison, CrackChange, Obstacle
from hairline.change.growth import END_UNCERTAINTY_PX, LENGTH_UNCERTAINTY, SHORTEST_GROWTH_PX, stretches
from hairline.change.surface_pairs import Surveyed, compared_pairs, links_between, past_to_current
from hairline.core.arrays import Floats, Points
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import Lines
from hairline.mapping.joining import Joined
from hairline.mapping.placed import Placed
from hairline.mapping.surface import Surface
from hairline.measurement.size import size_of

Mark = Literal["new", "moved", "unsure", "unchanged", "gone", "not compared"]

_ON_A_LINE_PX = 3
# Of the cracks' length in either survey. An all-clear for a wall needs more than one for a spot does.
_LEAST_COMPARED = 0.75
_MOSTLY_NEW = 0.7
# A view votes on another's movement if it shows this share of that one's stretch.
_SAME_STRETCH = 0.6
# In its uncertainties: a movement that one view alone can vouch for.
_PLAIN_MOVEMENT = 3
# These say only that one pair shows little, which another may make up for.
_OF_THE_PAIR_ALONE = ("unaligned", "little shared")


@dataclass(frozen=True, eq=False)
class SurfaceChanges:
    comparison: Comparison  # of the current surface's cracks, in its pixels
    lines: Mapping[Mark, Sequence[Points]]


@dataclass(frozen=True, eq=False)
class _Seen:
    """One crack of a current photo, as one comparison found it."""

    photo: int
    change: Change


@dataclass(frozen=True)
class _Fit:
    """How the two surveys' photos lie on each other."""

    zoom: float  # pixels of the current surface to one of the past
    coarseness: float  # the same, to one of the coarsest photo; 0 where no cracks were compared
    linked_share: float  # of the current photos


def compare_surfaces(past: Surveyed, current: Surveyed, progress: Callable[[float], None]) -> SurfaceChanges:
    surface = current.surface
    seen: dict[tuple[int, int], list[_Seen]] = defaultdict(list)
    lines: dict[Mark, list[Points]] = {mark: [] for mark in get_args(Mark)}
    obstacles: set[Obstacle | None] = set()
    links, coarsenesses, zooms = links_between(past, current), [], []
    linked_share = len(links) / len(surface.photos)
    to_current = past_to_current(past.surface, surface, links) if links else None
    for index, other, pair in compared_pairs(past, current, links, progress):
        placed = surface.photos[index]
        obstacles.add(pair.obstacle)
        if pair.alignment:
            coarsenesses.append(placed.zoom * max(1, pair.alignment.zoom))
            zooms.append(placed.zoom * pair.alignment.zoom / past.surface.photos[other].zoom)
        for change in pair.changes:
            if change.id:
                seen[index, change.id].append(_Seen(index, change))
            elif change.kind != "outside the shared area" and not _is_on_the_map(surface, index, change):
                mark: Mark = "gone" if change.kind == "no longer seen" else "unsure"
                lines[mark] += [mapped(placed.to_surface, line) for line in change.lines]
                obstacles.add("gone" if mark == "gone" else "missed" if change.past_ids else "unsure")
    cracks = []
    for crack in surface.result.cracks:
        judged, is_disputed = _crack_change(surface, surface.joined[crack.id], seen, lines)
        cracks.append(judged)
        obstacles.add("disputed" if is_disputed else None)
    for crack in surface.result.suspected:
        if any(each.change.kind in GROWTH for each in _views(surface.joined[crack.id], seen)):
            obstacles.add("suspected")
            lines["unsure"] += [branch.points for branch in crack.branches]
    if lines["unsure"] and obstacles.isdisjoint(("disputed", "suspected", "darker", "parallax")):
        obstacles.add("unsure")
    fit = _Fit(float(np.median(zooms or [1])), max(coarsenesses, default=0), linked_share)
    comparison = _comparison(past.surface, surface, cracks, obstacles, fit)
    if to_current:
        areas = area_changes(_marked(past.surface), _marked(surface), to_current, fit.zoom, surface.result.scale)
        comparison = replace(comparison, areas=areas)
    return SurfaceChanges(comparison, lines)


def _marked(surface: Surface) -> Marked:
    return Marked(surface.result.areas, [placed.outline for placed in surface.photos])


def _is_on_the_map(surface: Surface, index: int, change: Change) -> bool:
    """Whether another photo has given the surface this crack, which that one's mask lacks."""
    placed = surface.photos[index]
    points = mapped(placed.to_surface, np.concatenate(change.lines))
    return bool(np.mean(surface.lines.nearest(points, _reach_px(placed)) > 0) > 0.5)


def _reach_px(placed: Placed) -> float:
    """On the surface, how far another photo's line of the same crack may lie from this one's."""
    return placed.zoom * (3 * _ON_A_LINE_PX + placed.seam_px)


def _crack_change(
    surface: Surface, joined: Joined, seen: Mapping[tuple[int, int], Sequence[_Seen]], lines: dict[Mark, list[Points]]
) -> tuple[CrackChange, bool]:
    """And whether its views dispute a movement. Adds its stretches to `lines`.

    Each point is judged once, in the photo that it was measured in.
    """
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

    views = _views(joined, seen)
    movement = _movement(surface, views)
    is_disputed = movement.kind == "unchanged" and any(each.change.has_moved for each in views)
    is_in_doubt = is_disputed or any(each.change.may_have_moved or each.change.is_darker for each in views)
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
    share = compared_px / max(1, steps_px.sum())
    return replace(movement, id=crack.id, kind=kind, compared_share=share, longer=longer), is_disputed


def _views(joined: Joined, seen: Mapping[tuple[int, int], Sequence[_Seen]]) -> list[_Seen]:
    return [each for source in joined.sources for each in seen.get((source.photo, source.crack.id), ())]


def _on(lines: Sequence[Points], points: Points) -> Floats:
    return Lines({1: lines}).nearest(points, _ON_A_LINE_PX) > 0


def _movement(surface: Surface, views: Sequence[_Seen]) -> CrackChange:
    """That of the median view among those that agree."""
    read = [each for each in views if each.change.movement] or [each for each in views if each.change.widening]
    moved = [each for each in read if each.change.has_moved]
    is_moved = 2 * len(moved) >= len(read) > 0 or any(_is_upheld(surface, each, read) for each in moved)
    agreeing = sorted(moved if is_moved else [each for each in read if each not in moved], key=_change_px)
    if not agreeing:
        return CrackChange(None, (), "unchanged", 0, None, None)
    view, scale = agreeing[len(agreeing) // 2], surface.result.scale
    movement, widening, zoom = view.change.movement, view.change.widening, surface.photos[view.photo].zoom

    def amount(size_px: float, uncertainty_px: float) -> Amount:
        return Amount(zoom * size_px, zoom * uncertainty_px, scale.mm_per_px if scale else None)

    return CrackChange(
        id=None,
        past_ids=(),
        kind="unchanged" if not is_moved else "slid" if movement and not movement.has_opened else "wider",
        compared_share=0,
        longer=None,
        wider=amount(widening.px, widening.uncertainty_px) if widening else None,
        opening=amount(movement.opening_px, movement.uncertainty_px) if movement else None,
        sliding=amount(movement.sliding_px, movement.uncertainty_px) if movement else None,
    )


def _is_upheld(surface: Surface, view: _Seen, views: Sequence[_Seen]) -> bool:
    """Among a wall's hundreds of comparisons one errs, so half of those that show its stretch must agree."""

    def stretch(seen: _Seen) -> list[Points]:
        return [mapped(surface.photos[seen.photo].to_surface, line) for line in seen.change.compared_lines]

    if not (own := stretch(view)):
        return False
    placed, points = surface.photos[view.photo], np.concatenate(own)
    votes = [
        each.change.has_moved
        for each in views
        if np.mean(Lines({1: stretch(each)}).nearest(points, _reach_px(placed)) > 0) > _SAME_STRETCH
    ]
    reading = view.change.movement or view.change.widening
    is_plain = reading is not None and _change_px(view) > _PLAIN_MOVEMENT * reading.uncertainty_px
    return 2 * sum(votes) >= len(votes) and (sum(votes) > 1 or is_plain)


def _change_px(seen: _Seen) -> float:
    change = seen.change
    return change.movement.size_px if change.movement else change.widening.px if change.widening else 0


def _comparison(
    past: Surface, current: Surface, cracks: Sequence[CrackChange], obstacles: set[Obstacle | None], fit: _Fit
) -> Comparison:
    scale, lengths_px = current.result.scale, [crack.length_px for crack in current.result.cracks]
    compared_px = float(np.dot([crack.compared_share for crack in cracks], lengths_px))
    longest_px = max(sum(lengths_px), fit.zoom * sum(crack.length_px for crack in past.result.cracks))
    share = compared_px / longest_px if longest_px else fit.linked_share
    has_grown = any(crack.kind in GROWTH for crack in cracks)
    found: list[Obstacle] = [
        each for each in get_args(Obstacle) if each in obstacles and each not in _OF_THE_PAIR_ALONE
    ]
    obstacle: Obstacle | None = None
    if not has_grown:
        obstacle = "little shared" if share < _LEAST_COMPARED else next(iter(found), None)
    widenings = [each.uncertainty_px for crack in cracks if (each := crack.width_change)]
    return Comparison(
        verdict="active" if has_grown else "inconclusive" if obstacle else "dormant",
        obstacle="unaligned" if obstacle and not fit.linked_share else obstacle,
        cracks=tuple(cracks),
        zoom=fit.zoom,
        mm_per_px=scale.mm_per_px if scale else None,
        compared_share=min(1, share),
        smallest_growth_px=SHORTEST_GROWTH_PX * fit.coarseness or None,
        smallest_widening_px=float(np.median(widenings)) if widenings else None,
        has_suspected=bool(past.result.suspected or current.result.suspected),
    )
