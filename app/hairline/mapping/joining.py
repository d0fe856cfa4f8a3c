"""Joins the cracks of a surface's photos. Each stretch comes from the photo that shows it best, as measured there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree
from scipy.special import expit, logit

from hairline.core.arrays import Floats, Indices
from hairline.geometry.polyline import step_lengths
from hairline.mapping.placed import RANKED, Placed, Ranking
from hairline.mapping.sightings import Sightings, Source
from hairline.measurement.defects import Branch, Crack

# All chosen on benchmarks/mapping.py, with photos of `train` and `val`.
# Two photos' cracks are one if so many points lie together, or this share of the shorter one's.
_FEWEST_SHARED, _LEAST_SHARED = 15, 0.4
# In a point's reach: a shorter leftover is where two lines merely stray apart; and cut ends so near are joined.
_SHORTEST_LEFTOVER, _WIDEST_JOINT = 4, 3
# The odds that a crack is real grow with this power of the views that show it, over those that do not.
_AGREEMENT = 0.5
_COUNTED_FROM, _MOST_CONFIDENCE = 0.5, 0.99
_WIDTHLESS = ("faint", "too short", "blurred")


@dataclass(frozen=True, eq=False)
class Joined:
    crack: Crack  # in the surface's pixels
    sources: tuple[Source, ...]  # the one that gave most comes first
    measured_by: Sequence[Source]  # for each of its points


def joined_cracks(photos: Sequence[Placed], ranking: Ranking) -> list[Joined]:
    """The counted ones first, and the longest first. They are numbered so, unless there is only one photo."""
    if not any(photo.result.cracks or photo.result.suspected for photo in photos):
        return []
    sightings = Sightings(photos, ranking)
    group_of, runs = _groups(sightings), defaultdict(list)
    for run in _kept_runs(sightings, group_of):
        runs[group_of[sightings.source[run[0]]]].append(run)
    members = defaultdict(list)
    for source, group in enumerate(group_of.tolist()):
        members[group].append(source)
    found = [_joined(sightings, members[group], _stitched(sightings, own)) for group, own in runs.items()]
    found.sort(key=lambda each: (each.crack.is_suspected, -each.crack.length_px))
    if len(photos) == 1:
        return [replace(each, crack=replace(each.crack, id=each.sources[0].crack.id)) for each in found]
    return [replace(each, crack=replace(each.crack, id=number)) for number, each in enumerate(found, start=1)]


def _groups(sightings: Sightings) -> Indices:
    """For each source, a number that those of one crack share."""
    rows, columns = np.nonzero((sightings.twin >= 0) & ~sightings.is_rejected[:, None])
    twins = np.unique(np.column_stack([sightings.source[rows], sightings.twin[rows, columns]]), axis=0)
    pairs, counts = np.unique([twins[:, 0], sightings.source[twins[:, 1]]], axis=1, return_counts=True)
    sizes, sets = np.bincount(sightings.source), DisjointSet(range(len(sightings.sources)))
    for one, other in pairs.T[counts >= np.minimum(_FEWEST_SHARED, _LEAST_SHARED * sizes[pairs].min(axis=0))].tolist():
        sets.merge(one, other)
    return np.array([sets[source] for source in range(len(sizes))])


def _kept_runs(sightings: Sightings, group_of: Indices) -> Iterator[Indices]:
    """The rows of each stretch that no better photo shows too."""
    is_better, is_shown = sightings.rival_quality > sightings.quality[:, None], sightings.twin >= 0
    groups = group_of[sightings.source]
    is_taken = (is_better & is_shown & (groups[sightings.twin] == groups[:, None])).any(axis=1)
    # Where all the ranked photos are better, a second copy of this line could not be told.
    is_spare = (is_better.sum(axis=1) == RANKED) & ~sightings.is_confirmed
    is_kept = ~(is_taken | is_spare | sightings.is_rejected)
    starts = np.flatnonzero((np.diff(sightings.branch, prepend=-1) != 0) | np.diff(is_kept, prepend=False))
    sizes = np.bincount(sightings.branch)
    for run in np.split(np.arange(len(is_kept)), starts[1:]):
        if is_kept[run[0]] and len(run) > 1:
            is_whole = len(run) == sizes[sightings.branch[run[0]]]
            is_best = not is_better[run].any(axis=1).all()
            length_px = step_lengths(sightings.points[run]).sum()
            if is_whole or is_best or length_px > _SHORTEST_LEFTOVER * sightings.reach_px[run].mean():
                yield run


def _stitched(sightings: Sightings, runs: Sequence[Indices]) -> list[Indices]:
    """Where one photo's stretch ends and another's goes on, the two become one branch."""
    ends = np.array([run[[0, -1]] for run in runs]).ravel()
    points, reach_px = sightings.points[ends], _WIDEST_JOINT * sightings.reach_px[ends]
    pairs = KDTree(points).query_pairs(reach_px.max(), output_type="ndarray")
    gaps_px = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    partners: dict[int, int] = {}
    chains = DisjointSet(range(len(runs)))
    for gap_px, (one, other) in sorted(zip(gaps_px.tolist(), pairs.tolist(), strict=True)):
        is_free = one not in partners and other not in partners and gap_px < reach_px[[one, other]].max()
        is_handover = sightings.photo[ends[one]] != sightings.photo[ends[other]]
        if is_free and is_handover and chains.merge(one // 2, other // 2):
            partners |= {one: other, other: one}
    branches, walked = [], set()
    for start in range(len(ends)):
        if start not in partners and start // 2 not in walked:
            parts, end = [], start
            while end >= 0:
                walked.add(end // 2)
                parts.append(runs[end // 2][:: -1 if end % 2 else 1])
                end = partners.get(end ^ 1, -1)
            branches.append(np.concatenate(parts))
    return branches


def _joined(sightings: Sightings, members: Sequence[int], branches: Sequence[Indices]) -> Joined:
    rows = np.concatenate(branches)
    given = dict(zip(*np.unique(sightings.source[rows], return_counts=True), strict=True))
    sources = tuple(sightings.sources[each] for each in sorted(members, key=lambda each: -given.get(each, 0)))
    doubts = {each: sightings.sources[each].crack.doubt for each in given}
    has_width = np.isin(sightings.source[rows], [each for each, doubt in doubts.items() if doubt not in _WIDTHLESS])
    doubt = sources[0].crack.doubt if not has_width.any() or sources[0].crack.doubt not in _WIDTHLESS else None
    choices = (has_width & sightings.measurable[rows], sightings.measurable[rows], np.ones(len(rows), bool))
    measurable = next(each for each in choices if each.any())

    confidence = _confidence(sightings, sources, rows)
    is_confirmed = any(source.crack.is_confirmed for source in sources)
    is_counted = is_confirmed or _is_counted(sources, confidence)
    parts = np.split(measurable, np.cumsum([len(branch) for branch in branches])[:-1])
    x, y = np.rint(sightings.points[rows[0]]).astype(int).tolist()
    crack = Crack(
        model_confidence=confidence,
        is_confirmed=is_confirmed,
        is_suspected=not is_counted,
        branches=tuple(
            Branch(sightings.points[branch], *_widths_px(sightings, branch), part)
            for branch, part in zip(branches, parts, strict=True)
        ),
        tips=_tips(sightings, branches),
        seed=(x, y),
        doubt=doubt,
        note="\n".join(dict.fromkeys(source.crack.note for source in sources if source.crack.note)),
    )
    return Joined(crack, sources, [sightings.sources[each] for each in sightings.source[rows].tolist()])


def _is_counted(sources: Sequence[Source], confidence: float) -> bool:
    """No crack is counted that no photo counts. Other photos can put one in doubt."""
    counted = [source.crack.confidence or 1 for source in sources if not source.crack.is_suspected]
    # The inspector's sensitivity may have counted one of less confidence.
    return bool(counted) and confidence >= min(_COUNTED_FROM, max(counted)) - 1e-9


def _confidence(sightings: Sightings, sources: Sequence[Source], rows: Indices) -> float:
    """The photos' mean, in which one that shows much of it counts most; and less where others do not show it."""
    confidences = np.clip([source.crack.confidence or 1 for source in sources], 1 - _MOST_CONFIDENCE, _MOST_CONFIDENCE)
    log_odds = np.average(logit(confidences), weights=[source.crack.length_px**2 + 1 for source in sources])
    is_shown = sightings.twin[rows] >= 0
    shown, missed = is_shown.sum() / len(rows), (sightings.is_comparable[rows] & ~is_shown).sum() / len(rows)
    return float(min(_MOST_CONFIDENCE, expit(log_odds + _AGREEMENT * np.log((1 + shown) / (1 + missed)))))


def _widths_px(sightings: Sightings, branch: Indices) -> tuple[Floats, Floats]:
    """With uncertainties no less than the photos disagree by. Agreement lessens none, since they may all err alike.

    A photo in which the crack is wider than both uncertainties explain may be the later one, so its widths stand.
    """
    own_px, uncertainties_px = sightings.widths_px[branch], sightings.uncertainties_px[branch]
    widths_px, disagreement_px = own_px.copy(), 0.0
    for twins, is_comparable in zip(sightings.twin[branch].T, sightings.is_comparable[branch].T, strict=True):
        rows = (twins >= 0) & is_comparable & sightings.measurable[twins]
        if rows.sum() >= _FEWEST_SHARED:
            others_px = sightings.widths_px[twins[rows]]
            difference_px = np.median(others_px - own_px[rows])
            disagreement_px = max(disagreement_px, abs(difference_px))
            if difference_px > np.median(uncertainties_px[rows] + sightings.uncertainties_px[twins[rows]]):
                widths_px[rows] = np.maximum(widths_px[rows], others_px)
    return widths_px, np.maximum(uncertainties_px, disagreement_px)


def _tips(sightings: Sightings, branches: Sequence[Indices]) -> tuple[tuple[float, float], ...]:
    """The ends that touch no other branch."""
    rows, ends = np.concatenate(branches), np.array([branch[[0, -1]] for branch in branches]).ravel()
    owners = np.repeat(np.arange(len(branches)), [len(branch) for branch in branches])
    near = KDTree(sightings.points[rows]).query_ball_point(sightings.points[ends], 2 * sightings.reach_px[ends])
    is_tip = [(owners[each] == index // 2).all() for index, each in enumerate(near)]
    return tuple(map(tuple, sightings.points[ends[is_tip]].tolist()))
