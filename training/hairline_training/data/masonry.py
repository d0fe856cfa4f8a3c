"""Lays bricks, tiles and paving over a surface. Their joints are no cracks, unless one has opened."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Indices, Mask, Pixels
from hairline_training.data.rendering import LABEL_RIM_PX, darken, mottle

_CLAYS = ((165, 85, 60), (205, 120, 70), (110, 60, 55), (200, 170, 115), (150, 148, 142), (215, 212, 205), (80, 80, 85))


def lay_masonry(rng: np.random.Generator, surface: Pixels, course_px: float, *, cracked: bool) -> tuple[Pixels, Mask]:
    """The units take their grain from `surface`. A crack steps along their joints, and is labelled."""
    shape = surface.shape[:2]
    pattern = (_bond, _bond, _bond, _herringbone, _flagstones)[rng.integers(5)]
    units = pattern(rng, shape, course_px)
    joint_px = max(1.2, course_px * np.exp(rng.uniform(np.log(0.025), np.log(0.25))))
    # Flagstones of one colour with fine, dark joints would be a mesh of cracks.
    is_paving = pattern is _flagstones
    joint_px = max(joint_px, 0.1 * course_px * is_paving)
    chipped = rng.uniform(0, 0.15) * joint_px * mottle(rng, shape, 3 + joint_px)
    face = np.clip(_from_edges(units) + chipped - joint_px / 2 + 1, 0, 1).astype(np.float32)

    clay = np.array(_CLAYS[rng.integers(len(_CLAYS))] if rng.random() < 0.7 else cv2.mean(surface)[:3])
    variety = rng.uniform(0.12 * is_paving, 0.2)
    fired = clay * np.exp(variety * (rng.normal(size=(251, 1)) + rng.normal(0, 0.25, (251, 3))))
    is_dark = not cracked and rng.random() < 0.55
    mortar = clay * rng.uniform(0.15, 0.7) if is_dark else clay if rng.random() < 0.3 else rng.uniform(120, 225)
    colours = cv2.blendLinear(
        fired.astype(np.float32)[units % len(fired)], np.full(surface.shape, mortar, np.float32), face, 1 - face
    )
    grey = cv2.cvtColor(surface, cv2.COLOR_RGB2GRAY)
    # A recessed joint has a lit side, and a thin shadow on the other.
    shift = np.array([[1, 0, 0], [0, 1, 0]]) + np.outer(rng.normal(0, 0.8 + joint_px / 7, 2), (0, 0, 1))
    relief = face - cv2.warpAffine(face, shift, shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    light = grey / np.float32(grey.mean() + 1) * (1 + rng.uniform(0, 0.5) * np.minimum(relief, 0.4))
    pixels, label = cv2.multiply(colours, cv2.merge([light] * 3), dtype=cv2.CV_8U), np.zeros(shape, np.uint8)
    if cracked:
        shade, label = _stepped_crack(rng, units, joint_px)
        pixels = darken(pixels, shade)
    return cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 0.9)), label


def _stepped_crack(rng: np.random.Generator, units: Indices, joint_px: float) -> tuple[Floats, Mask]:
    """The units on one side of a line have moved away from the rest."""
    rows, columns = np.indices(units.shape)
    angle = rng.uniform(0, np.pi)
    side = (columns - columns.mean()) * np.cos(angle) + (rows - rows.mean()) * np.sin(angle)
    names = units - units.min()
    moved = (np.bincount(names.ravel(), side.ravel()) > 0)[names]
    across = (_from_edges(moved) + 0.5) * np.where(moved, 1, -1).astype(np.float32)
    width_px = np.exp(rng.uniform(np.log(1.0), np.log(1.2 * joint_px + 1)))
    wander = rng.uniform(-0.5, 0.5) * joint_px + joint_px * rng.uniform(0.05, 0.25) * mottle(rng, units.shape, 25)
    half = width_px / 2 * np.exp(0.25 * mottle(rng, units.shape, 14) + 0.15 * mottle(rng, units.shape, 4))
    distance = np.abs(across - wander - 0.5 * mottle(rng, units.shape, 5))
    shade = np.clip(half - distance + 0.5, 0, 1) * rng.uniform(0.65, 0.95)
    return shade.astype(np.float32), (distance <= half + LABEL_RIM_PX).astype(np.uint8) * 255


def _from_edges(units: Indices) -> Floats:
    inside = np.ones(units.shape, np.uint8)
    inside[1:] &= units[1:] == units[:-1]
    inside[:, 1:] &= units[:, 1:] == units[:, :-1]
    return np.minimum(cv2.distanceTransform(inside, cv2.DIST_L2, 5), max(units.shape))


def _courses(rng: np.random.Generator, shape: tuple[int, ...], course_px: float) -> tuple[Floats, Floats]:
    """Each pixel's place along and across the courses, which are seen askew and are never quite straight."""
    rows, columns = np.indices(shape, np.float32)
    angle = rng.uniform(0, np.pi) if rng.random() < 0.5 else rng.integers(2) * np.pi / 2 + rng.normal(0, 0.04)
    depth = course_px * (1 + rng.uniform(-0.2, 0.2) * columns / shape[1] + rng.uniform(-0.2, 0.2) * rows / shape[0])
    unevenness = rng.uniform(0, 0.025)
    along, across = (
        (columns * float(np.cos(turn)) + rows * float(np.sin(turn))) / depth
        + unevenness * mottle(rng, shape, course_px)
        + rng.uniform(0, 4)
        for turn in (angle, angle + np.pi / 2 + rng.normal(0, 0.12))
    )
    return along, across


def _bond(rng: np.random.Generator, shape: tuple[int, ...], course_px: float) -> Indices:
    along, across = _courses(rng, shape, course_px)
    row = np.floor(across)
    return (row * 1009 + np.floor(along / rng.uniform(1, 3.3) + rng.choice([0, 0.5, 0.5]) * (row % 2))).astype(int)


def _herringbone(rng: np.random.Generator, shape: tuple[int, ...], course_px: float) -> Indices:
    column, row = (np.floor(each).astype(int) for each in _courses(rng, shape, course_px))
    length = rng.integers(2, 5)
    phase = (column - row) % (2 * length)
    return np.where(phase < length, row * 1009 + column - phase, (row + phase - length) * 1009 + column)


def _flagstones(rng: np.random.Generator, shape: tuple[int, ...], course_px: float) -> Indices:
    seeds = np.ones(shape, np.uint8)
    count = 3 + int(seeds.size / (1.6 * course_px) ** 2)
    seeds[rng.integers(shape[0], size=count), rng.integers(shape[1], size=count)] = 0
    return cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5)[1]
