"""What has become of each crack."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hairline.change.comparison import GROWTH, ChangeKind
from hairline.change.growth import END_UNCERTAINTY_PX, SHORTEST_GROWTH_PX, Run, lone_runs, stretches
from hairline.change.judging import judge
from hairline.change.sightings import PhotoMapping, Sighting, joined, sight
from hairline.change.widening import Widening, widening, width_noise_of
from hairline.core.arrays import Floats, Points
from hairline.geometry.polyline import Lines
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import Crack
from hairline.registration.alignment import Alignment

# Lengths are in compared pixels. All chosen on benchmarks/growth.py and on the real pairs of `train` and `val`.
_RIM_PX = 6
# A point lies on a past crack within the first, and two cracks are the same one within the second.
_KNOWN_PX, _SAME_CRACK_PX = 3, 8
# Of a crack's length: with less than this in both photos it is new, and with less compared it is not judged.
_LITTLE = 0.2
# A new crack may have so much more in both photos, and so much compared is enough however long the crack.
_SLACK_PX, _ENOUGH_PX = 20, 100
# So much crack in both photos vouches for the place, as matched features do.
_VOUCHING_PX = 40
# A past crack with less than this share of its line still in the current photo is no longer seen.
_STILL_THERE = 1 / 3
# A crack that the model doubts is plainly new with this many times the shortest growth, and this share of its length.
_PLAINLY_LONG, _PLAINLY_NEW = 1.3, 0.7
# Opening makes a crack plainer. Where it is no longer counted, the light has more likely changed its look.
_CAUTION_IF_UNCOUNTED = 1.3
# With no pattern to hold them, the photos can slide along the crack, and its ends are this many times as uncertain.
_CAUTION_IF_PLAIN = 2.5
_LENGTH_UNCERTAINTY = 0.04  # as a share of the new length


@dataclass(frozen=True, eq=False)
class Change:
    """What has become of one crack, and where. Points and lengths are the current photo's."""

    id: int | None  # in the current inspection
    past_ids: tuple[int, ...]  # the one that it shares most with comes first
    kind: ChangeKind
    lines: tuple[Points, ...]
    length_px: float
    compared_lines: tuple[Points, ...]  # the parts that both photos show
    compared_px: float
    coarseness: float = 1.0
    new_runs: tuple[Run, ...] = ()
    unsure_runs: tuple[Run, ...] = ()  # they look new, and cannot be proven so
    widening: Widening | None = None

    @property
    def new_length_px(self) -> float:
        return sum(run.length_px for run in self.new_runs)

    @property
    def length_uncertainty_px(self) -> float:
        ends_px = END_UNCERTAINTY_PX * self.coarseness * np.sqrt(2 * max(1, len(self.new_runs)))
        ends_px *= 1 if all(run.is_recognised for run in self.new_runs) else _CAUTION_IF_PLAIN
        return float(np.hypot(ends_px, _LENGTH_UNCERTAINTY * self.new_length_px))


def find_changes(past: Inspection, current: Inspection, alignment: Alignment) -> tuple[tuple[Change, ...], bool]:
    """The current cracks in their own order, then those that its mask lacks: past ones, and new ones.

    And whether a crack that is only suspected seems to have grown, which is no verdict either way.
    """
    old, new = Pyramid(past.photo.grey), Pyramid(current.photo.grey)
    to_past, to_current, contrast = alignment.to_past, alignment.to_current, alignment.contrast
    found = current.found_mask()
    back = PhotoMapping(new, old, found, to_past, _shared(current, past, to_past), contrast, alignment.brightness)
    forth = PhotoMapping(
        old, new, past.mask, to_current, _shared(past, current, to_current), 1 / contrast, -alignment.brightness
    )
    past_lines = Lines({crack.id: [to_current(each.points) for each in crack.branches] for crack in past.cracks})
    past_tips = to_current(
        np.array([tip for crack in past.cracks + past.suspected for tip in crack.tips]).reshape(-1, 2)
    )
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        fainter = pool.submit(current.fainter_cracks)
        cracks, counted = current.cracks + current.suspected, len(current.cracks)
        seen = [[pool.submit(sight, branch, back) for branch in crack.branches] for crack in cracks]
        sightings = [[each.result() for each in crack] for crack in seen]
        wholes = [joined(each) for each in sightings]
        width_noise = width_noise_of(wholes[:counted] or wholes)
        widenings = [widening(whole, alignment.zoom, width_noise) for whole in wholes]
        widenings[counted:] = map(_cautious, widenings[counted:])
        changes = [
            _change(crack, each, wider, current, past_lines, past_tips, alignment)
            for crack, each, wider in zip(cracks, sightings, widenings, strict=True)
        ]
        # A suspected crack is a crack if the past visit counted it, or if the past photo plainly lacks it.
        suspected, changes = changes[counted:], changes[:counted]
        has_grown_suspect = False
        for change in suspected:
            if change.past_ids or _is_plainly_new(change):
                changes.append(replace(change, id=None))
            else:
                has_grown_suspect |= change.kind in GROWTH
        matched = {each for change in changes for each in change.past_ids}
        left = [crack for crack in past.cracks if crack.id not in matched]
        undetected = list(pool.map(lambda crack: _undetected(crack, forth, alignment, width_noise), left))

        def second_look(crack: Crack) -> Change | None:
            """A short new crack is too little for the model to be sure of. That it was not there before settles it."""
            if joined([sight(branch, back) for branch in crack.branches]).is_in_both.mean() > 2 * _LITTLE:
                return None
            lines = [branch.points.astype(np.int32) for branch in crack.branches]
            marked = replace(back, mask=cv2.polylines(found.copy(), lines, False, 255, 3))
            own = [sight(branch, marked) for branch in crack.branches]
            change = _change(crack, own, None, current, past_lines, past_tips, alignment)
            return replace(change, id=None) if _is_plainly_new(change) else None

        new_and_faint = filter(None, pool.map(second_look, fainter.result()))
        return (*changes, *undetected, *new_and_faint), has_grown_suspect


def _cautious(wider: Widening | None) -> Widening | None:
    return wider and replace(wider, uncertainty_px=_CAUTION_IF_UNCOUNTED * wider.uncertainty_px)


def _is_plainly_new(change: Change) -> bool:
    least_px = max(_PLAINLY_LONG * SHORTEST_GROWTH_PX * change.coarseness, _PLAINLY_NEW * change.length_px)
    return change.kind == "new" and change.new_length_px > least_px


def _shared(own: Inspection, other: Inspection, to_other: Callable[[Points], Points]) -> Callable[[Points], Floats]:
    return lambda points: _shows(own, points) & _shows(other, to_other(points))


def _shows(inspection: Inspection, points: Points) -> Floats:
    size = np.array(inspection.mask.shape[::-1])
    shows = ((points >= _RIM_PX) & (points < size - _RIM_PX)).all(axis=1)
    for card in inspection.cards:
        shows &= ~_within(card.outline, points)
    return shows


def _within(convex: Points, points: Points) -> Floats:
    edges, offsets = np.roll(convex, -1, axis=0) - convex, points[:, None] - convex
    turns = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
    return (turns >= 0).all(axis=1) | (turns <= 0).all(axis=1)


def _change(
    crack: Crack,
    sightings: Sequence[Sighting],
    wider: Widening | None,
    current: Inspection,
    past_lines: Lines,
    past_tips: Points,
    alignment: Alignment,
) -> Change:
    whole = joined(sightings)
    length_px, coarseness = float(whole.steps_px.sum()), float(np.median(whole.coarseness))
    is_old = whole.steps_px[whole.is_in_both].sum() > _VOUCHING_PX * coarseness
    runs = [
        run
        for each in sightings
        for run in lone_runs(
            each,
            is_known=past_lines.nearest(each.points, _KNOWN_PX * coarseness) > 0,
            is_placed=is_old | _within(alignment.support, each.points),
        )
    ]
    old_px = float(whole.steps_px[whole.is_shared].sum()) - sum(run.length_px for run in runs)
    new_runs, unsure = judge(runs, crack, current.photo.pixels, past_tips, coarseness)
    new_px = sum(run.length_px for run in new_runs)
    past_ids = past_lines.beside(whole.points, _SAME_CRACK_PX * coarseness)
    kind: ChangeKind
    if new_runs:
        kind = "new" if not past_ids and old_px < _LITTLE * length_px + _SLACK_PX * coarseness else "longer"
    elif wider and wider.is_sure:
        kind = "wider" if wider.px > 0 else "narrower"
    else:
        kind = "unchanged" if old_px > min(_LITTLE * length_px, _ENOUGH_PX * coarseness) else "outside the shared area"
    lines = tuple(branch.points for branch in crack.branches)
    compared = tuple(each.points[rows] for each in sightings for rows in stretches(each.is_shared))
    return Change(
        id=crack.id,
        past_ids=past_ids,
        kind=kind,
        lines=lines,
        length_px=length_px,
        compared_lines=compared,
        compared_px=old_px + new_px,
        coarseness=coarseness,
        new_runs=tuple(new_runs),
        unsure_runs=tuple(unsure),
        widening=wider,
    )


def _undetected(crack: Crack, forth: PhotoMapping, alignment: Alignment, width_noise: float) -> Change:
    """A past crack that the current inspection lacks. Its pixels may show it all the same."""
    whole = joined([sight(branch, forth) for branch in crack.branches])
    length_px, shared_px, there_px = (
        alignment.zoom * float(whole.steps_px[rows].sum()) for rows in (slice(None), whole.is_shared, whole.is_in_both)
    )
    lines = tuple(alignment.to_current(branch.points) for branch in crack.branches)
    if shared_px < _LITTLE * length_px:
        return Change(None, (crack.id,), "outside the shared area", lines, length_px, (), 0)
    if there_px < _STILL_THERE * shared_px:
        return Change(None, (crack.id,), "no longer seen", lines, length_px, lines, there_px)
    wider = _cautious(widening(whole.with_dips_swapped(), 1 / alignment.zoom, width_noise))
    if wider:
        wider = Widening(
            wider.px * alignment.zoom, wider.uncertainty_px * alignment.zoom, alignment.to_current(wider.at)
        )
    # A crack that is fainter than it was is the very one that a model misses, so narrower says nothing here.
    kind: ChangeKind = "wider" if wider and wider.is_wider else "unchanged"
    return Change(None, (crack.id,), kind, lines, length_px, lines, there_px, widening=wider)
