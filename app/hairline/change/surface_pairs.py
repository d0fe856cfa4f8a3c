"""Which photos of two surveys of a surface are compared with each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from hairline.change.overlap import within
from hairline.change.pair import Pair, compare
from hairline.core.arrays import Floats, Points
from hairline.geometry.homography import mapped
from hairline.inspection.pipeline import Inspection
from hairline.mapping.overlaps import find_links
from hairline.mapping.surface import Surface
from hairline.registration.candidates import INDEXED
from hairline.registration.links import Link, Signature, link_between, signature_of

# A current photo is compared with up to so many past ones, until they cover this share of its cracks.
_MOST_PAST_PHOTOS, _COVERED = 3, 0.9
_MATCHES_NEARBY = 15


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A surface, and what fetches each of its photos by index."""

    surface: Surface
    files: Sequence[str]  # each photo's digest
    preview: Callable[[int], bytes]
    inspection: Callable[[int], Inspection]


def compared_pairs(
    past: Surveyed, current: Surveyed, links: dict[int, dict[int, Link]], progress: Callable[[float], None]
) -> Iterator[tuple[int, int, Pair]]:
    """Each current photo with the past ones that cover it best. Those that show no crack in either are left out."""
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
            if result.cracks or result.suspected or past.surface.photos[other].result.cracks:
                inspection = inspection or current.inspection(index)
                yield index, other, compare(past.inspection(other), inspection, (link.first, link.second))
            if len(left := left[~covered[other]]) <= enough:
                break


def links_between(past: Surveyed, current: Surveyed) -> dict[int, dict[int, Link]]:
    """By a current photo and a past one. A photo that is in both surveys shows nothing of the time between."""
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
        if current.files[new - first_current] not in past.files:
            links[new - first_current][old] = link
    return links


def past_to_current(past: Surface, current: Surface, links: dict[int, dict[int, Link]]) -> Callable[[Points], Points]:
    """From one surface's pixels to the other's. A long map bends a little, so the matches nearby count most."""
    pairs = [(index, other, link) for index, own in links.items() for other, link in own.items()]
    before = np.concatenate([mapped(past.photos[other].to_surface, link.first) for _, other, link in pairs])
    now = np.concatenate([mapped(current.photos[index].to_surface, link.second) for index, _, link in pairs])
    homography, tree = cv2.findHomography(before, now, cv2.LMEDS)[0], KDTree(before)
    residuals = now - mapped(homography, before)

    def carried(points: Points) -> Points:
        nearest = tree.query(points, min(_MATCHES_NEARBY, len(before)))[1]
        return mapped(homography, points) + np.median(residuals[nearest], axis=1)

    return carried


def _covered(past_region: Points, link: Link, points: Points) -> Floats:
    to_past = cv2.findHomography(link.second, link.first)[0]
    return np.zeros(len(points), bool) if to_past is None else within(past_region, mapped(to_past, points))
