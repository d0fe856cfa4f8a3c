"""Places many photos in one plane by a joint adjustment of their homographies, so that no error piles up.

Coordinates in a photo are calibrated ones: from its middle, in focal lengths. A residual is measured in a photo and
not in the plane, which could lessen it by shrinking.
"""

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.sparse.linalg import spsolve

from hairline.core.arrays import Floats, Indices, Points
from hairline.geometry.homography import mapped
from hairline.registration.links import Link

Links = Mapping[tuple[int, int], Link]

_MOST_TIES = 40  # of one link
_TIE_ERROR = 1 / 600
# How far a photo may be from what a camera makes of a plane, and how far from facing it, as standard deviations.
_SHEAR, _TILT = 0.04, 0.4
_ITERATIONS, _LONGEST_STEP, _CONVERGED = 60, 0.4, 5e-4
_DAMPING, _MORE_DAMPING = 1e-2, 8
# A small change of a homography has eight terms: all of its entries but the last.
_TERMS = np.eye(9)[:8].reshape(8, 3, 3)
_SHAPE = [0, 1, 3, 4, 6, 7]  # those that are no shift


def adjusted(cameras: Floats, links: Links) -> tuple[Floats, dict[tuple[int, int], Floats]]:
    """For photos that hang together: each one's homography to the plane, and each link's residuals."""
    to_calibrated = np.linalg.inv(cameras)
    ties = {}
    for (first, second), link in links.items():
        rows = np.linspace(0, len(link.first) - 1, min(len(link.first), _MOST_TIES)).astype(int)
        ties[first, second] = np.stack(
            [mapped(to_calibrated[first], link.first[rows]), mapped(to_calibrated[second], link.second[rows])]
        )
    counts = [each.shape[1] for each in ties.values()]
    photos, points = np.repeat(list(ties), counts, axis=0).T, np.concatenate(list(ties.values()), axis=1)
    # Every second tie is measured the other way round, so that neither photo is favoured.
    photos[:, ::2], points[:, ::2] = photos[::-1, ::2].copy(), points[::-1, ::2].copy()

    to_plane = _along_a_tree(len(cameras), ties)
    step, damping = np.zeros((len(cameras), 8)), _DAMPING
    for _ in range(_ITERATIONS):
        last, (step, errors) = step, _step(to_plane, photos, points, damping)
        # Where few ties hold the plane, steps overshoot to and fro.
        damping *= _MORE_DAMPING if np.vdot(step, last) < 0 else 1
        longest = max(np.abs(step[:, _SHAPE]).max(), 1e-9)
        to_plane = to_plane @ (np.eye(3) + np.tensordot(step * min(1, _LONGEST_STEP / longest), _TERMS, 1))
        to_plane /= to_plane[:, 2:, 2:]
        if longest < _CONVERGED:
            break
    return to_plane @ to_calibrated, dict(zip(ties, np.split(errors, np.cumsum(counts)[:-1]), strict=True))


def pose_residuals(to_plane: Floats) -> Floats:
    """For each calibrated homography, four values that are 0 for a camera that faces the plane, in standard errors.

    Ties alone leave the plane's perspective and shear free. These settle them.
    """
    across, down, _ = np.moveaxis(np.linalg.inv(to_plane), -1, 0)
    lengths = (across**2).sum(axis=-1), (down**2).sum(axis=-1)
    shear = np.stack([lengths[0] - lengths[1], 2 * (across * down).sum(axis=-1)], axis=-1) / np.add(*lengths)[..., None]
    normal = np.cross(across, down)
    tilt = normal[..., :2] / np.linalg.norm(normal, axis=-1, keepdims=True)
    return np.concatenate([shear / _SHEAR, tilt / _TILT], axis=-1)


def _along_a_tree(count: int, ties: Mapping[tuple[int, int], Points]) -> Floats:
    """A first guess, from the best links' similarities. A chain of whole homographies could cross the horizon."""
    costs = sparse.coo_array(([1 / each.shape[1] for each in ties.values()], np.transpose(list(ties))), (count, count))
    order, parents = breadth_first_order(minimum_spanning_tree(costs), 0, directed=False)
    turns, shifts = np.ones(count, complex), np.zeros(count, complex)
    for photo in order[1:].tolist():
        parent = int(parents[photo])
        own, other = (ties[photo, parent] if (photo, parent) in ties else ties[parent, photo][::-1]) @ (1, 1j)
        turns[photo], shifts[photo] = np.polyfit(own, turns[parent] * other + shifts[parent], 1)
    entries = [turns.real, -turns.imag, shifts.real, turns.imag, turns.real, shifts.imag]
    return np.concatenate([np.transpose(entries), np.tile([0, 0, 1], (count, 1))], axis=1).reshape(-1, 3, 3)


def _step(to_plane: Floats, photos: Indices, points: Points, damping: float) -> tuple[Floats, Floats]:
    """One of Levenberg-Marquardt, with Cauchy's weights. And each tie's error before it."""
    count, (start, end) = len(to_plane), points
    transfer = np.linalg.inv(to_plane)[photos[1]] @ to_plane[photos[0]]
    rays = (transfer[..., :2] @ start[..., None])[..., 0] + transfer[..., 2]
    landed = rays[:, :2] / rays[:, 2:]
    stretch = (transfer[:, :2, :2] - landed[..., None] * transfer[:, 2:, :2]) / rays[:, 2:, None]
    errors = np.linalg.norm(landed - end, axis=1)
    weights = (1 + (errors / max(_TIE_ERROR, 3 * np.quantile(errors, 0.8))) ** 2) ** -0.5 / _TIE_ERROR
    of_ties = np.concatenate([stretch @ _shifts(start), -_shifts(landed)], axis=2) * weights[:, None, None]

    nudge, poses = 1e-6, pose_residuals(to_plane)
    of_poses = (pose_residuals(to_plane[:, None] @ (np.eye(3) + nudge * _TERMS)) - poses[:, None]).mT / nudge
    jacobian = sparse.vstack([_rows(of_ties, photos.T, count), _rows(of_poses, np.arange(count)[:, None], count)])
    residuals = np.concatenate([((landed - end) * weights[:, None]).ravel(), poses.ravel()])
    normal = jacobian.T @ jacobian + damping * sparse.eye_array(8 * count)
    return spsolve(normal.tocsc(), -jacobian.T @ residuals).reshape(count, 8), errors


def _shifts(points: Points) -> Floats:
    """How each term moves each point."""
    x, y = points.T
    zero, one = np.zeros_like(x), np.ones_like(x)
    return np.array(
        [[x, y, one, zero, zero, zero, -x * x, -x * y], [zero, zero, zero, x, y, one, -x * y, -y * y]]
    ).transpose(2, 0, 1)


def _rows(blocks: Floats, photos: Indices, count: int) -> sparse.csr_array:
    """Each block's columns are the terms of its photos."""
    blocks_count, height, width = blocks.shape
    columns = (8 * photos[..., None] + np.arange(8)).reshape(blocks_count, 1, width).repeat(height, axis=1)
    starts = np.arange(0, blocks.size + 1, width)
    return sparse.csr_array((blocks.ravel(), columns.ravel(), starts), (blocks_count * height, 8 * count))
