"""Whether two photos of a survey overlap, and the tie points between them.

Features propose a homography. It stands only if the surface's own grain then agrees over much of the overlap, since
a gauge, a date stamp or a course of bricks looks the same on any wall.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, Points
from hairline.geometry.homography import jacobian, mapped, similarity
from hairline.imaging.encoding import as_jpeg, decoded
from hairline.imaging.resampling import sample
from hairline.registration.features import (
    INLIER_PX,
    Features,
    consensus,
    evened,
    features_of,
    from_tie_points,
    matched,
    resized,
)
from hairline.registration.texture import blurred

# Lengths are in the pixels of a pattern. All chosen on benchmarks/mapping.py and the overlapping photos of `train`.
_PATTERN_PX, _LEAST_PATTERN_PX, _PATTERN_ZOOM = 720, 320, 0.4
_FEATURES_PER_PX = 2
_PATCH_PX, _PATCHES = 24, 64
_AGREES = 0.5  # the normalised cross-correlation of a patch
_PLAIN = 4.0  # in grey levels of an evened picture; a weaker grain is mostly a camera's noise
_FEWEST_TIES, _LEAST_AGREEING = 8, 0.4
# Of the small blocks in the patches that agree, all but this share must agree this well too.
_BLOCK_PX, _BETWEEN_JOINTS, _AGREES_BETWEEN = 6, 0.1, 0.17
_LEAST_FLATNESS, _IN_PLANE_PX = 0.62, 5.0

_OFFSETS = np.argwhere(np.ones((_PATCH_PX, _PATCH_PX))) - _PATCH_PX // 2


@dataclass(frozen=True, eq=False)
class Signature:
    """What a photo is recognised by."""

    features: Features
    pattern: bytes  # a JPEG of its evened grey
    to_pattern: Floats


@dataclass(frozen=True, eq=False)
class Link:
    """The same points in two photos."""

    first: Points
    second: Points
    flatness: float = 1.0  # of the matches that one scene explains, the share that one plane does
    is_given: bool = False  # the inspector tapped them

    @property
    def is_flat(self) -> bool:
        return self.flatness > _LEAST_FLATNESS


def signature_of(preview: bytes, size_px: tuple[int, int], cards: Sequence[Points]) -> Signature:
    """From a JPEG of the photo, halved any number of times."""
    grey = cv2.cvtColor(decoded(preview), cv2.COLOR_RGB2GRAY)
    step = round(max(size_px) / max(grey.shape))
    longest_px = np.clip(_PATTERN_ZOOM * step * max(grey.shape), _LEAST_PATTERN_PX, _PATTERN_PX)
    small, to_small = resized(grey, min(1, longest_px / max(grey.shape)))
    to_pattern = to_small @ similarity(np.full(2, (1 / step - 1) / 2), 1 / step)
    pattern = evened(small)
    features = features_of(pattern, to_pattern, cards, _FEATURES_PER_PX * max(pattern.shape))
    return Signature(features, as_jpeg(pattern, 80), to_pattern)


def link_between(first: Signature, second: Signature) -> Link | None:
    own, other = matched(first.features, second.features)
    own, other = mapped(first.to_pattern, own), mapped(second.to_pattern, other)
    # Something that both photos merely have in them may outvote their true overlap.
    for _ in range(2):
        if not (found := consensus(own, other, INLIER_PX)):
            return None
        homography, agreed = found
        if ties := _ties(first, second, homography, own[agreed].mean(axis=0)):
            return Link(*ties, flatness=_flatness(own, other, homography))
        own, other = own[~agreed], other[~agreed]
    return None


def given_link(first: Signature, second: Signature, in_first: Points, in_second: Points) -> Link:
    """From tapped points, which the grain refines where it can."""
    homography = second.to_pattern @ from_tie_points(in_first, in_second) @ np.linalg.inv(first.to_pattern)
    ties = _ties(first, second, homography, mapped(first.to_pattern, in_first.mean(axis=0)))
    return Link(*(ties or (in_first, in_second)), is_given=True)


def _ties(first: Signature, second: Signature, homography: Floats, middle: Points) -> tuple[Points, Points] | None:
    """Patches all over the overlap, followed from the coarser pattern into the finer. None unless enough agree."""
    zoom = np.sqrt(abs(np.linalg.det(jacobian(homography, middle))))
    if zoom < 1:
        ties = _patches(decoded(second.pattern), decoded(first.pattern), np.linalg.inv(homography), 1 / zoom)
        ties = ties and ties[::-1]
    else:
        ties = _patches(decoded(first.pattern), decoded(second.pattern), homography, zoom)
    return ties and (
        mapped(np.linalg.inv(first.to_pattern), ties[0]),
        mapped(np.linalg.inv(second.to_pattern), ties[1]),
    )


def _patches(coarse: Pixels, fine: Pixels, to_fine: Floats, zoom: float) -> tuple[Points, Points] | None:
    grid = _grid(coarse, fine, to_fine, zoom)
    if len(grid) < _FEWEST_TIES:
        return None
    corner = np.maximum(grid.min(axis=0) - _PATCH_PX, 0).astype(int)
    right, bottom = (grid.max(axis=0) + _PATCH_PX).astype(int)
    own, grid = coarse[corner[1] : bottom, corner[0] : right], (grid - corner).astype(np.float32)
    to_fine = to_fine @ np.array([[1, 0, corner[0]], [0, 1, corner[1]], [0, 0, 1]])
    fine = blurred(fine, 0.4 * zoom) if zoom > 1.5 else fine
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    other = cv2.warpPerspective(fine, to_fine, own.shape[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)
    (own, own_strength), (other, other_strength) = _grain(own), _grain(other)
    found = cv2.calcOpticalFlowPyrLK(own, other, grid, grid.copy(), winSize=(_PATCH_PX, _PATCH_PX), maxLevel=1)[0]
    found = np.nan_to_num(found.reshape(-1, 2))
    one, another = (_patch_values(picture, points) for picture, points in ((own, grid), (other, found)))
    agrees = _correlation(one, another) > _AGREES
    columns, rows = grid.astype(int).T
    is_patterned = agrees | (np.minimum(own_strength, other_strength)[rows, columns] > _PLAIN)
    if agrees.sum() < max(_FEWEST_TIES, _LEAST_AGREEING * is_patterned.sum()):
        return None
    # Joints alone can make every patch agree, as on two walls of one bond. What lies between them cannot.
    blocks = _correlation(*(_in_blocks(each[agrees]) for each in (one, another)))
    if np.quantile(blocks, _BETWEEN_JOINTS) < _AGREES_BETWEEN:
        return None
    return grid[agrees] + corner, mapped(to_fine, found[agrees])


def _grid(coarse: Pixels, fine: Pixels, to_fine: Floats, zoom: float) -> Points:
    """About `_PATCHES` points of the coarse pattern, whose patches both patterns hold."""

    def shared(step_px: float) -> Points:
        rim_px = _PATCH_PX / 2
        axes = (np.arange(rim_px, side - rim_px, step_px) for side in coarse.shape[::-1])
        points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        there = mapped(to_fine, points)
        return points[((there > zoom * rim_px) & (there < np.subtract(fine.shape[::-1], zoom * rim_px))).all(axis=1)]

    finest_px = _PATCH_PX / 2
    return shared(finest_px * max(1, np.sqrt(len(shared(finest_px)) / _PATCHES)))


def _grain(pattern: Pixels) -> tuple[Pixels, Floats]:
    """The finest detail, clipped so that a joint counts for less, and its strength."""
    fine = blurred(pattern.astype(np.float32), 0.8)
    fine -= cv2.blur(fine, (7, 7))
    strength = cv2.blur(np.abs(fine), (_PATCH_PX, _PATCH_PX))
    return cv2.convertScaleAbs(np.clip(fine / (strength + 1), -1, 1) + 1, alpha=127), strength


def _patch_values(picture: Pixels, points: Points) -> Floats:
    return sample(picture, *np.moveaxis(points[:, None] + _OFFSETS, 2, 0)).astype(np.float32)


def _in_blocks(patches: Floats) -> Floats:
    count = _PATCH_PX // _BLOCK_PX
    return patches.reshape(-1, count, _BLOCK_PX, count, _BLOCK_PX).swapaxes(2, 3).reshape(-1, _BLOCK_PX**2)


def _correlation(one: Floats, other: Floats) -> Floats:
    """Along the last axis."""
    one, other = (each - each.mean(axis=-1, keepdims=True) for each in (one, other))
    return (one * other).sum(axis=-1) / np.sqrt((one**2).sum(axis=-1) * (other**2).sum(axis=-1) + 1e-6)


def _flatness(first: Points, second: Points, homography: Floats) -> float:
    in_plane = np.linalg.norm(mapped(homography, first) - second, axis=1) < _IN_PLANE_PX
    try:
        in_scene = cv2.findFundamentalMat(first, second, cv2.USAC_FAST, 1.0)[1]
    except cv2.error:
        # Points that all lie in one plane have no one epipolar geometry, and USAC may then fail an assertion.
        return 1
    # Any few false matches fit some epipolar geometry.
    off_plane = 0 if in_scene is None else max(0, ((in_scene.ravel() > 0) & ~in_plane).sum() - _FEWEST_TIES)
    return float(in_plane.sum() / (in_plane.sum() + off_plane))
