"""A mask's branches as chains of pixels, from tip or junction to the next."""

from dataclasses import dataclass

import numpy as np

from hairline.core.arrays import Floats, Indices, Mask, Points
from hairline.geometry.skeleton import thin
from hairline.measurement.branch_graph import BranchGraph

_COMPASS = np.array([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)])


@dataclass(frozen=True, eq=False)
class CentreLine:
    """One branch as a chain of pixels."""

    points: Points
    mask_radii_px: Floats
    free_ends: tuple[bool, bool]  # whether its first and its last point are tips
    crack: int  # the same for all branches that hang together


def centre_lines(mask: Mask) -> list[CentreLine]:
    skeleton = thin(mask)
    graph = BranchGraph(skeleton)
    radii_px = _radii(mask, skeleton.points)
    graph.prune(radii_px)
    cracks = graph.groups()
    lines = []
    for chain in graph.chains.values():
        free_ends = (len(graph.at[chain[0]]) == 1, len(graph.at[chain[-1]]) == 1)
        points, radii = skeleton.points[chain].astype(float), radii_px[chain]
        for end, is_free in zip((0, -1), free_ends, strict=True):
            if is_free:
                points, radii = _reach_end(mask, points, radii, end)
        lines.append(CentreLine(points, radii, free_ends, cracks[chain[0]]))
    return lines


def _reach_end(mask: Mask, points: Points, radii: Floats, end: int) -> tuple[Points, Floats]:
    """Redraws a tip straight, because thinning stops short of it or bends into one of its corners.

    A square end, as at the photo's edge, is followed to the last pixel. A round one is the cap of
    a brush, and the line ends at its centre: so a fatter mask makes no longer crack.
    """
    if end == 0:
        points, radii = _reach_end(mask, points[::-1], radii[::-1], -1)
        return points[::-1], radii[::-1]
    radius = radii[-int(4 * radii[-1] + 8) :].max()
    cut, span = int(1.5 * radius), int(2 * radius + 6)
    if len(points) < 2 * cut + span:
        return points, radii
    points, radii = points[: len(points) - cut], radii[: len(radii) - cut]
    heading = points[-1] - points[-span]
    heading /= max(np.hypot(*heading), 1e-9)
    across = np.array([-heading[1], heading[0]])
    steps = np.arange(1, 4 * radius + 3)
    half = _runs(mask, points[[-1, -1]], np.array([across, -across]), steps).mean() + 0.5
    starts = points[-1] + np.outer(np.linspace(-1, 1, 9), across) * 0.8 * (half - 0.5)
    runs = _runs(mask, starts, np.array([heading] * len(starts)), steps)
    middle = int(runs[len(runs) // 2])
    # Towards its sides, a round cap falls short by about a third of its radius.
    is_square = half > 4.5 and runs[3:6].mean() - runs[[0, 1, -2, -1]].mean() < 0.1 * half
    at_edge = not _within(mask, np.rint(points[-1] + (middle + 1) * heading))
    reach = middle if is_square or at_edge else round(middle + 0.5 - half)
    added = points[-1] + steps[: max(reach, 0), None] * heading
    return np.concatenate([points, added]), np.concatenate([radii, np.full(len(added), radii[-1])])


def _runs(mask: Mask, starts: Points, headings: Points, steps: Floats) -> Indices:
    """How many steps from each start stay on the mask."""
    pixels = np.rint(starts[:, None] + steps[:, None] * headings[:, None]).astype(int)
    inside = _within(mask, pixels)
    inside[inside] = mask[pixels[inside][:, 1], pixels[inside][:, 0]] > 0
    return inside.cumprod(axis=1).sum(axis=1)


def _within(mask: Mask, pixels: Points) -> Indices:
    return np.asarray(((pixels >= 0) & (pixels < mask.shape[::-1])).all(axis=-1))


def _radii(mask: Mask, points: Points) -> Floats:
    """The mask's half width: steps out in eight directions until one leaves it. The photo's edge does not count."""
    radii = np.full(len(points), 0.5)
    growing, radius = np.arange(len(points)), 1
    while len(growing) and radius <= min(mask.shape):
        x, y = (
            np.clip(points[growing, axis] + np.rint(radius * _COMPASS[axis]).astype(int)[:, None], 0, size - 1)
            for axis, size in enumerate(mask.shape[::-1])
        )
        growing = growing[mask.take(y * mask.shape[1] + x).all(axis=0)]
        radii[growing] = radius + 0.5
        radius += 1 + radius // 10
    return radii
