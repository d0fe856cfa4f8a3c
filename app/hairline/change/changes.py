"""What has become of each crack."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hairline.change.comparison import GROWTH, ChangeKind
from hairline.change.correlation import Gap
from hairline.change.growth import (
    END_UNCERTAINTY_PX,
    LENGTH_UNCERTAINTY,
    SHORTEST_GROWTH_PX,
    Run,
    lone_runs,
    long_enough,
    new_and_unsure,
    stretches,
)
from hairline.change.movement import Movement, error_factor, movement_of, readings_along
from hairline.change.overlap import gaps_of, shown_by_both, surfaces_of, within
from hairline.change.sightings import PhotoMapping, Sighting, joined, sight
from hairline.change.widening import Widening, widening, width_noise_of
from hairline.core.arrays import Points
from hairline.geometry.polyline import Lines
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import Crack
from hairline.registration.alignment import Alignment
from hairline.registration.parallax import Parallax

# Lengths are in compared pixels. All chosen on benchmarks/growth.py and on the real pairs of `train` and `val`.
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
# A line that the model doubts is worth a look with this many times the shortest growth, and this share of its length.
_PLAINLY_LONG, _PLAINLY_NEW = 1.3, 0.7
# Opening makes a crack plainer. Where it is no longer counted, the light has more likely changed its look.
_CAUTION_IF_UNCOUNTED = 1.3
# With no pattern to hold them, the photos can slide along the crack, and its ends are this many times as uncertain.
_CAUTION_IF_PLAIN = 2.5


@dataclass(frozen=True, eq=False)
class Change:
    """What has become of one crack, and where. Points and lengths are the current photo's."""

    id: int | None  # in the current inspection
    past_ids: tuple[int, ...]  # the one that it shares most with comes first
    kind: ChangeKind
    gaps: tuple[Gap, ...]  # one for each branch
    length_px: float
    compared_lines: tuple[Points, ...]  # the parts that both photos show
    compared_px: float
    coarseness: float = 1.0
    new_runs: tuple[Run, ...] = ()
    unsure_runs: tuple[Run, ...] = ()  # they look new, and cannot be proven so
    widening: Widening | None = None  # of its dark line
    movement: Movement | None = None  # of its faces
    is_missed: bool = False  # a past crack that the current photo shows, and of which the model sees no trace

    @property
    def lines(self) -> tuple[Points, ...]:
        return tuple(gap.points for gap in self.gaps)

    @property
    def has_moved(self) -> bool:
        """By its faces, or failing that by its line."""
        return self.movement.is_active if self.movement else bool(self.widening and self.widening.is_wider)

    @property
    def may_have_moved(self) -> bool:
        return bool(self.movement and self.movement.may_be_parallax)

    @property
    def is_darker(self) -> bool:
        """Its line looks wider, though its faces have not moved."""
        return self.kind == "unchanged" and bool(self.widening and self.widening.is_wider)

    @property
    def new_length_px(self) -> float:
        return sum(run.length_px for run in self.new_runs)

    @property
    def length_uncertainty_px(self) -> float:
        ends_px = END_UNCERTAINTY_PX * self.coarseness * np.sqrt(2 * max(1, len(self.new_runs)))
        ends_px *= 1 if all(run.is_recognised for run in self.new_runs) else _CAUTION_IF_PLAIN
        return float(np.hypot(ends_px, LENGTH_UNCERTAINTY * self.new_length_px))


@dataclass(frozen=True, eq=False)
class Changes:
    cracks: tuple[Change, ...] = ()  # the current ones in their own order, then those that its mask lacks
    has_grown_suspect: bool = False  # a crack that is only suspected seems to have grown: no verdict either way
    lost_lines: tuple[Points, ...] = ()  # past stretches that the current photo plainly lacks, on the same surface


def find_changes(past: Inspection, current: Inspection, alignment: Alignment) -> Changes:
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        return _Finder(past, current, alignment, pool).changes()


class _Finder:
    def __init__(self, past: Inspection, current: Inspection, alignment: Alignment, pool: Executor) -> None:
        self._past, self._current, self._alignment, self._pool = past, current, alignment, pool
        self._surfaces = surfaces = surfaces_of(past, current, alignment)
        to_current, contrast, brightness = alignment.to_current, alignment.contrast, alignment.brightness
        self._back = PhotoMapping(
            surfaces.current, surfaces.past, alignment.to_past, surfaces.is_shared, contrast, brightness
        )
        self._forth = PhotoMapping(
            surfaces.past,
            surfaces.current,
            to_current,
            shown_by_both(past, current, to_current),
            1 / contrast,
            -brightness,
        )
        self._past_lines = Lines(
            {crack.id: [to_current(each.points) for each in crack.branches] for crack in past.cracks}
        )
        self._width_noise = 0.0

    def changes(self) -> Changes:
        current, pool = self._current, self._pool
        fainter = pool.submit(current.fainter_cracks)
        cracks, counted = current.cracks + current.suspected, len(current.cracks)
        seen = [[pool.submit(sight, branch, self._back) for branch in crack.branches] for crack in cracks]
        sightings = [[each.result() for each in crack] for crack in seen]
        self._width_noise = width_noise_of(list(map(joined, sightings[:counted] or sightings)))
        found = list(pool.map(self._change, cracks, sightings))
        unmatched = self._unmatched(found)
        faint = list(filter(None, pool.map(lambda crack: self._second_look(crack, unmatched), fainter.result())))
        undetected = pool.map(self._undetected, self._unmatched(found + faint).values())
        changes = self._with_movement([*found, *faint, *undetected])
        # A suspected crack is a crack if the past visit counted it. Else the inspector must settle it, if it has grown.
        suspected = changes[counted : len(found)]
        known = [replace(change, id=None) for change in suspected if change.past_ids]
        has_grown_suspect = any(
            not change.past_ids and (change.kind in GROWTH or any(run.is_proven for run in change.unsure_runs))
            for change in suspected
        )
        listed = (*changes[:counted], *known, *changes[len(found) :])
        return Changes(listed, has_grown_suspect, self._lost_lines(found + faint))

    def _unmatched(self, changes: Sequence[Change]) -> dict[int, Crack]:
        matched = {each for change in changes for each in change.past_ids}
        return {crack.id: crack for crack in self._past.cracks if crack.id not in matched}

    def _change(self, crack: Crack, sightings: Sequence[Sighting]) -> Change:
        """By its line alone."""
        whole = joined(sightings)
        length_px, coarseness = float(whole.steps_px.sum()), float(np.median(whole.coarseness))
        runs = self._lone_runs(sightings, self._past_lines, self._alignment.support)
        old_px = float(whole.steps_px[whole.is_shared].sum()) - sum(run.length_px for run in runs)
        new_runs, unsure = new_and_unsure(runs, crack, self._current.detection, coarseness)
        past_ids = self._past_lines.beside(whole.points, _SAME_CRACK_PX * coarseness)
        is_separate = not past_ids and old_px < _LITTLE * length_px + _SLACK_PX * coarseness
        wider = widening(whole, self._alignment.zoom, self._width_noise)
        wider = _cautious(wider) if crack.is_suspected else wider
        kind: ChangeKind
        if new_runs:
            kind = "new" if is_separate else "longer"
        elif wider and wider.is_sure:
            kind = "wider" if wider.px > 0 else "narrower"
        else:
            is_compared = old_px > min(_LITTLE * length_px, _ENOUGH_PX * coarseness)
            kind = "unchanged" if is_compared else "outside the shared area"
        if sum(run.length_px for run in runs) > old_px and not (past_ids or new_runs or crack.is_suspected):
            # Whatever its colour, a counted crack that the past photo does not account for is no all-clear.
            unsure = long_enough(runs, coarseness)
        return Change(
            id=crack.id,
            past_ids=past_ids,
            kind=kind,
            gaps=tuple(gaps_of(crack)),
            length_px=length_px,
            compared_lines=tuple(each.points[rows] for each in sightings for rows in stretches(each.is_shared)),
            compared_px=old_px + sum(run.length_px for run in new_runs),
            coarseness=coarseness,
            new_runs=tuple(new_runs),
            unsure_runs=tuple(unsure),
            widening=wider,
        )

    def _lone_runs(self, sightings: Sequence[Sighting], others: Lines, support: Points) -> list[Run]:
        """Of one crack, the stretches that the other photo does not show. `others` are that photo's cracks."""
        whole = joined(sightings)
        coarseness = float(np.median(whole.coarseness))
        is_old = whole.steps_px[whole.is_in_both].sum() > _VOUCHING_PX * coarseness
        return [
            run
            for each in sightings
            for run in lone_runs(
                each,
                is_known=others.nearest(each.points, _KNOWN_PX * coarseness) > 0,
                is_placed=is_old | within(support, each.points),
            )
        ]

    def _second_look(self, crack: Crack, unmatched: dict[int, Crack]) -> Change | None:
        """The model's faintest traces count only where they follow a past crack, or look new."""
        change = self._change(replace(crack, is_suspected=True), [sight(each, self._back) for each in crack.branches])
        return replace(change, id=None) if unmatched.keys() & change.past_ids or _looks_new(change) else None

    def _undetected(self, crack: Crack) -> Change:
        """A past crack that the current inspection lacks. Its pixels may show it all the same."""
        alignment, whole = self._alignment, joined([sight(branch, self._forth) for branch in crack.branches])
        length_px, shared_px, there_px = (
            alignment.zoom * float(whole.steps_px[rows].sum())
            for rows in (slice(None), whole.is_shared, whole.is_in_both)
        )
        gaps = tuple(gaps_of(crack, alignment))
        lines = tuple(gap.points for gap in gaps)
        if shared_px < _LITTLE * length_px:
            return Change(None, (crack.id,), "outside the shared area", gaps, length_px, (), 0)
        if there_px < _STILL_THERE * shared_px:
            return Change(None, (crack.id,), "no longer seen", gaps, length_px, lines, there_px)
        if wider := _cautious(widening(whole.with_dips_swapped(), 1 / alignment.zoom, self._width_noise)):
            wider = Widening(
                wider.px * alignment.zoom, wider.uncertainty_px * alignment.zoom, alignment.to_current(wider.at)
            )
        # A crack that is fainter than it was is the very one that a model misses, so narrower says nothing here.
        kind: ChangeKind = "wider" if wider and wider.is_wider else "unchanged"
        return Change(None, (crack.id,), kind, gaps, length_px, lines, there_px, widening=wider, is_missed=True)

    def _with_movement(self, changes: Sequence[Change]) -> list[Change]:
        surfaces, pool = self._surfaces, self._pool
        readings = list(pool.map(lambda change: readings_along(surfaces, change.gaps), changes))
        factor = error_factor(surfaces, [jump for each in readings for jump in each.spread], pool)
        parallax = Parallax.of(self._alignment.homography, self._past.photo, self._current.photo)
        return [
            _moved(change, movement_of(own, parallax, factor)) for change, own in zip(changes, readings, strict=True)
        ]

    def _lost_lines(self, found: Sequence[Change]) -> tuple[Points, ...]:
        """The same proof as for new length, with the photos swapped."""
        to_past, zoom = self._alignment.to_past, self._alignment.zoom
        others = Lines({1: [to_past(line) for change in found for line in change.lines]})
        support, coarseness = to_past(self._alignment.support), max(1, 1 / zoom)

        def lost(crack: Crack) -> list[Run]:
            sightings = [
                sight(branch, self._forth)
                for branch in crack.branches
                if np.mean(others.nearest(branch.points, _SAME_CRACK_PX * coarseness) == 0) * branch.length_px
                > SHORTEST_GROWTH_PX * coarseness / 2
            ]
            runs = self._lone_runs(sightings, others, support) if sightings else []
            return long_enough([run for run in runs if run.is_proven], coarseness)

        runs = (run for each in self._pool.map(lost, self._past.cracks) for run in each)
        return tuple(self._alignment.to_current(run.points) for run in runs)


def _moved(change: Change, movement: Movement | None) -> Change:
    """Where its faces could be followed they decide, whatever the line looks like."""
    if movement is None:
        return change
    if change.kind == "longer" and change.widening and change.widening.is_wider and not movement.is_active:
        # Rain darkens all of a crack, and brings out stretches that were too faint to see.
        change = replace(change, kind="unchanged", new_runs=(), unsure_runs=change.new_runs + change.unsure_runs)
    return replace(change, kind=_kind_after(change.kind, movement), movement=movement)


def _kind_after(kind: ChangeKind, movement: Movement) -> ChangeKind:
    if kind in ("new", "longer"):
        return kind
    if movement.is_active:
        return "wider" if movement.has_opened else "slid"
    if movement.has_closed:
        return "narrower"
    return "unchanged" if kind in ("wider", "narrower") else kind


def _cautious(wider: Widening | None) -> Widening | None:
    return wider and replace(wider, uncertainty_px=_CAUTION_IF_UNCOUNTED * wider.uncertainty_px)


def _looks_new(change: Change) -> bool:
    least_px = max(_PLAINLY_LONG * SHORTEST_GROWTH_PX * change.coarseness, _PLAINLY_NEW * change.length_px)
    return sum(run.length_px for run in change.new_runs + change.unsure_runs) > least_px
