"""Groups linked photos, and places each group in one plane."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hairline.core.arrays import Floats
from hairline.geometry.homography import weights
from hairline.imaging.photo import PhotoInfo
from hairline.registration.adjustment import Links, adjusted
from hairline.registration.links import Link
from hairline.registration.parallax import camera_matrix

# A photo shows depth if one plane fails to explain this share of its links.
_MOST_UNEVEN = 1 / 3
# A group has depth if its links are less flat than this. Chosen on a church front and on plain walls.
_USUAL_FLATNESS = 0.86
# A link whose ties lie so far apart after the adjustment, in focal lengths, is false or shows another face.
_MOST_MISFIT = 0.015
# A photo's farthest corner may be this many times as far from the camera as its nearest.
_MOST_DEPTH = 4
_SEAM_QUANTILE = 0.9
# No hand holds a camera to this share of a photo's width; and two photos of one crack agree to the second.
_FIXED, _SAME_SIZE = 0.01, 0.15


@dataclass(frozen=True, eq=False)
class Group:
    photos: tuple[int, ...]
    to_plane: Floats  # a homography for each
    seams_px: Floats  # for each, how far most of its tie points lie from their partners
    has_depth: bool = False  # its photos join in one plane, from which much else stands out


@dataclass(frozen=True, eq=False)
class Layout:
    groups: tuple[Group, ...]  # of two photos or more
    uneven: frozenset[int]  # the photos that overlap another, with which they share no one plane


def without_series(photos: Sequence[PhotoInfo], links: Links, sizes_px: Floats) -> dict[tuple[int, int], Link]:
    """Photos from a fixed camera whose cracks differ are a series in time, and the best would hide the others.

    `sizes_px` has each photo's length of crack and its greatest width.
    """
    fixed, views = set(), DisjointSet(range(len(photos)))
    for pair, link in links.items():
        if np.median(np.linalg.norm(link.first - link.second, axis=1)) < _FIXED * photos[pair[0]].width_px:
            fixed.add(pair)
            views.merge(*pair)
    series: set[int] = set()
    for members in views.subsets():
        own = sizes_px[list(members)]
        series |= members if (np.ptp(own, axis=0) > _SAME_SIZE * own.max(axis=0)).any() else set()
    return {pair: link for pair, link in links.items() if not (pair in fixed and pair[0] in series)}


def layout_of(photos: Sequence[PhotoInfo], links: Links) -> Layout:
    counts, uneven = Counter(photo for pair in links for photo in pair), Counter[int]()
    uneven.update(photo for pair, link in links.items() if not link.is_flat for photo in pair)
    deep = {photo for photo, count in uneven.items() if count > _MOST_UNEVEN * counts[photo]}
    flat = {pair: link for pair, link in links.items() if link.is_given or (link.is_flat and deep.isdisjoint(pair))}
    groups = sorted(_placed(photos, flat), key=lambda group: group.photos)
    group_of = {photo: group for group in groups for photo in group.photos}
    apart = (pair for pair in links if group_of.get(pair[0], 0) is not group_of.get(pair[1], 1))
    return Layout(tuple(groups), frozenset(photo for pair in apart for photo in pair))


def _placed(photos: Sequence[PhotoInfo], links: Links) -> Iterator[Group]:
    """Where some links do not fit, the worst are dropped, and what still hangs together is placed anew."""
    sets = DisjointSet(photo for pair in links for photo in pair)
    for pair in links:
        sets.merge(*pair)
    by_set = defaultdict(list)
    for pair in links:
        by_set[sets[pair[0]]].append(pair)
    for root, pairs in by_set.items():
        members = sorted(sets.subset(root))
        places = {photo: place for place, photo in enumerate(members)}
        cameras = np.array([camera_matrix(photos[each]) for each in members])
        to_plane, errors = adjusted(cameras, {(places[pair[0]], places[pair[1]]): links[pair] for pair in pairs})
        misfits = {
            pair: float(np.median(each))
            for pair, each in zip(pairs, errors.values(), strict=True)
            if not links[pair].is_given
        }
        worst = max(misfits.values(), default=0)
        faulty = {pair for pair, misfit in misfits.items() if not misfit <= max(_MOST_MISFIT, worst / 2)}
        slanted = {photo for photo, place in places.items() if not _lies_in_front(photos[photo], to_plane[place])}
        if faulty := faulty or {pair for pair in pairs if slanted.intersection(pair)}:
            yield from _placed(photos, {pair: links[pair] for pair in pairs if pair not in faulty})
            continue
        own = defaultdict(list)
        for pair, each in errors.items():
            for place in pair:
                own[place].append(each)
        seams = [np.quantile(np.concatenate(own[place]), _SEAM_QUANTILE) for place in places.values()]
        has_depth = bool(np.median([links[pair].flatness for pair in pairs]) < _USUAL_FLATNESS)
        yield Group(tuple(members), to_plane, cameras[:, 0, 0] * seams, has_depth)


def _lies_in_front(photo: PhotoInfo, to_plane: Floats) -> bool:
    nearness = weights(to_plane, photo.corners)
    return bool(nearness.min() * _MOST_DEPTH > nearness.max() > 0)
