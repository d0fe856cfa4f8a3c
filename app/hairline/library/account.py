"""How a spot stands now. Its list row, its page and its report all take their cracks from here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from hairline.grading.findings import Findings, findings_of
from hairline.grading.schemes import NOT_GRADED, Scheme, scheme_from
from hairline.inspection.serialiser import unpacked
from hairline.library import lists
from hairline.library.chain import aligned_groups, linked_visits, pixel_sizes, places_last_seen
from hairline.library.entries import Visit
from hairline.library.surface_rows import surfaces_of
from hairline.library.trends import Trend, trends
from hairline.measurement.defects import Crack
from hairline.measurement.scale import Scale, typed_scale
from hairline.storage.database import Store


@dataclass(frozen=True, eq=False)
class Place:
    """Visits that are aligned with each other, and the cracks that they know of."""

    visits: Sequence[Visit]
    latest: Findings  # of the last of them
    # The known cracks that the last visit shows finer or not at all: as an earlier one did, widened by all since.
    earlier: Sequence[tuple[Visit, Findings]]


def places_of(visits: Sequence[Visit], scheme: Scheme | None = None) -> list[Place]:
    """That of the last visit first. A photo of another place, or a poor one, hides no crack that is known.

    Without a scheme, each place is graded as its last visit was.
    """
    scaled = [visit for visit in visits if visit.mm_per_px]
    wanted = [*(group[-1] for group in places_last_seen(visits)), *linked_visits(visits)[-1:], *scaled[-1:]]
    groups = (group for group in aligned_groups(visits) if any(visit in group for visit in wanted))
    return [_place(group, scheme or group[-1].scheme) for group in groups]


def widest_mm(visits: Sequence[Visit]) -> float | None:
    """None where no visit has a scale."""
    if not any(visit.mm_per_px for visit in visits):
        return None
    shown = (each for place in places_of(visits) for each in (place.latest, *(pair[1] for pair in place.earlier)))
    cracks = (crack for findings in shown for crack in findings.cracks)
    return max((each.mm.max_width for each in cracks if each.mm and each.grade != NOT_GRADED), default=0)


def _place(visits: Sequence[Visit], scheme: Scheme) -> Place:
    last, (sizes, is_in_mm) = visits[-1], pixel_sizes(visits)

    def scale_of(visit: Visit) -> Scale | None:
        shared = replace(typed_scale(sizes[visit.id]), source="visit") if is_in_mm else None
        return visit.result.scale or visit.borrowed_scale or shared

    latest = findings_of(last.result.with_scale(scale_of(last)), scheme, last.findings)
    known: dict[int, list[Crack]] = defaultdict(list)
    for trend in trends(visits):
        shown = [each.size.max_width for each in latest.cracks if last.letters[each.crack.id] == trend.name]
        if trend.counts and trend.measured_at is not last and trend.width.sizes[-1] > max(shown, default=0):
            known[trend.measured_at.id] += _as_wide_as_now(trend, sizes[trend.measured_at.id])
    earlier = [
        (visit, findings_of(replace(visit.result, defects=tuple(known[visit.id]), scale=scale_of(visit)), scheme))
        for visit in visits
        if visit.id in known
    ]
    return Place(visits, latest, earlier)


def _as_wide_as_now(trend: Trend, pixel_size: float) -> list[Crack]:
    measured = max(part.mm.max_width if part.mm else part.px.max_width * pixel_size for part in trend.parts)
    added_px = (trend.width.sizes[-1] - measured) / pixel_size
    return [
        replace(
            part.crack,
            branches=tuple(
                replace(branch, widths_px=(branch.widths_px + added_px).clip(min=0)) for branch in part.crack.branches
            ),
        )
        for part in trend.parts
    ]


def scheme_of_structure(store: Store, structure_id: int) -> Scheme | None:
    """That of its most urgent spot, or else of a surface with a scale. Its bands are those of the report."""
    schemes = [spot.scheme for spot in lists.spots(store, structure_id=structure_id, count=-1) if spot.scheme]
    planes = (unpacked(store.live("surfaces", each.id)["plane"]) for each in surfaces_of(store, structure_id))
    return next(chain(schemes, (scheme_from(each["scheme"]) for each in planes if each["scale"])), None)
