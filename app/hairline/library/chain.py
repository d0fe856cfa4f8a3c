"""The visits of a spot that are aligned with each other, and the scale that they share through that."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from hairline.library.entries import Visit

# Photos that were taken this close together are of one round of inspection.
_SAME_ROUND = timedelta(days=28)


def aligned_groups(visits: Sequence[Visit]) -> list[list[Visit]]:
    """The visits in groups that are aligned with each other, the one with the latest visit first."""
    roots: dict[int | None, int] = {}
    groups = defaultdict(list)
    for visit in visits:
        is_aligned = visit.comparison and visit.comparison.is_one_place
        roots[visit.id] = roots.get(visit.past_id, visit.id) if is_aligned else visit.id
        groups[roots[visit.id]].append(visit)
    return [groups[root] for root in dict.fromkeys(roots[visit.id] for visit in reversed(visits))]


def linked_visits(visits: Sequence[Visit]) -> list[Visit]:
    """The latest group of visits that are aligned with each other, or failing that, the last visit."""
    return next((group for group in aligned_groups(visits) if len(group) > 1), list(visits[-1:]))


def places_last_seen(visits: Sequence[Visit]) -> list[list[Visit]]:
    """The groups that the last round photographed. More than one means that the spot holds different places."""
    since = visits[-1].remarks.taken_at - _SAME_ROUND if visits else datetime.min
    return [group for group in aligned_groups(visits) if group[-1].remarks.taken_at >= since]


def pixel_sizes(linked: Sequence[Visit]) -> tuple[dict[int, float], bool]:
    """What a pixel of each visit amounts to, and whether that is in millimetres."""
    sizes = {linked[0].id: 1.0}
    for visit in linked[1:]:
        assert visit.past_id and visit.comparison and visit.comparison.zoom
        sizes[visit.id] = sizes[visit.past_id] / visit.comparison.zoom
    scaled = next((visit for visit in reversed(linked) if visit.mm_per_px), linked[-1])
    unit = (scaled.mm_per_px or 1) / sizes[scaled.id]
    return {visit_id: size * unit for visit_id, size in sizes.items()}, scaled.mm_per_px is not None


def in_shared_scale(visits: Sequence[Visit]) -> list[Visit]:
    """With millimetres in each comparison that has no scale itself, but is linked to a visit that has."""
    sizes = _in_mm(visits)
    return [
        replace(visit, comparison=visit.comparison.scaled(sizes[visit.id]))
        if visit.id in sizes and visit.comparison and visit.comparison.zoom and visit.comparison.mm_per_px is None
        else visit
        for visit in visits
    ]


def _in_mm(visits: Sequence[Visit]) -> dict[int, float]:
    sizes, is_in_mm = pixel_sizes(linked_visits(visits)) if visits else ({}, False)
    return sizes if is_in_mm else {}
