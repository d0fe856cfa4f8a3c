"""Two visits to one rendered crack, from different viewpoints and in different light, with a known change between."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, Points
from hairline.geometry.homography import jacobian, mapped
from hairline.geometry.polyline import distances_along, step_lengths
from hairline_training.data.rendering import Stroke, crack_stroke, darken, mottle
from hairline_training.data.scenes import crack_wall, in_shadow, parted, photograph, tilt, wetted, with_card

Growth = Literal["none", "extension", "new crack", "opening", "sliding"]
Clutter = Literal["none", "card", "gauge", "shadow", "handwriting", "rain"]

_MOST_TURN = 25
_MOST_ZOOM = 1.5
_INKS = ((20, 20, 24), (30, 50, 140), (160, 35, 35), (70, 70, 72))


@dataclass(frozen=True, eq=False)
class Visits:
    past: Pixels
    current: Pixels
    homography: Floats  # past to current
    line: Points  # of the old crack, in the current photo
    added_px: float  # of length, in the current photo


def render_visits(
    rng: np.random.Generator,
    wall: Pixels,
    size_px: tuple[int, int],
    growth: Growth,
    clutter: Clutter = "none",
    moved_px: float = 1.0,
    unlikeness: float = 1.0,
) -> Visits:
    """The wall should be 1.7 times `size_px`. Growth is 60 to 200 px of length, or `moved_px`, in the current photo.

    `unlikeness` scales how far the viewpoints may differ.
    """
    middle, size = np.array(wall.shape[1::-1]) / 2, np.array(size_px)
    farther = np.exp(rng.uniform(-1, 1) * np.log(_MOST_ZOOM) * unlikeness)
    views = [
        _viewpoint(rng, middle, size_px, min(1, farther), 0),
        _viewpoint(rng, middle, size_px, min(1, 1 / farther), unlikeness),
    ]
    rng.shuffle(views)
    zoom = np.sqrt(np.linalg.det(jacobian(views[1], middle)))

    angle = rng.uniform(0, 2 * np.pi)
    along, aside = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    reach = 0.36 * size.min()
    whole = crack_stroke(rng, tuple(middle - reach * along), tuple(middle + reach * along), rng.uniform(1.2, 4.5))
    added_px = min(rng.uniform(60, 200), 0.5 * reach * zoom)
    old = _first(whole, views[1], _length_px(whole.points, views[1]) - added_px)
    opening_px, sliding_px = (moved_px / zoom * (growth == each) for each in ("opening", "sliding"))
    strokes = [whole] if growth == "extension" else [Stroke(old.points, old.widths_px + opening_px)]
    if growth == "new crack":
        start = middle + 0.6 * reach * aside
        other = crack_stroke(rng, tuple(start), tuple(start + reach * along), rng.uniform(1.2, 3))
        strokes.append(_first(other, views[1], added_px))
    depth = rng.uniform(0.65, 0.9)
    moved = parted(wall, old.points, opening_px, sliding_px) if opening_px or sliding_px else wall
    scenes = [crack_wall(wall, [old], depth)[0], crack_wall(moved, strokes, depth)[0]]
    # Cards and gauges come and go; writing is only ever added, and it is the later rain that can pass for growth.
    cluttered = 1 if clutter in ("handwriting", "rain") else rng.integers(2)
    scenes[cluttered] = _cluttered(rng, scenes[cluttered], clutter, old.points)
    past, current = (_taken(rng, scene, view, size_px) for scene, view in zip(scenes, views, strict=True))
    homography, line = views[1] @ np.linalg.inv(views[0]), mapped(views[1], old.points)
    return Visits(past, current, homography, line, added_px * (growth in ("extension", "new crack")))


def _viewpoint(rng: np.random.Generator, middle: Points, size_px: tuple[int, int], zoom: float, askew: float) -> Floats:
    placing = np.vstack(
        [cv2.getRotationMatrix2D(tuple(middle), askew * rng.uniform(-1, 1) * _MOST_TURN, zoom), (0, 0, 1)]
    )
    placing[:2, 2] += np.multiply(size_px, rng.uniform(0.46, 0.54, 2)) - middle
    return tilt(size_px, askew * rng.uniform(0, _MOST_TURN), rng.uniform(0, 360)) @ placing


def _length_px(points: Points, view: Floats) -> float:
    return float(step_lengths(mapped(view, points)).sum())


def _first(stroke: Stroke, view: Floats, length_px: float) -> Stroke:
    kept = distances_along(mapped(view, stroke.points)) <= length_px
    return Stroke(stroke.points[kept], stroke.widths_px[kept])


def _cluttered(rng: np.random.Generator, scene: Pixels, clutter: Clutter, crack: Points) -> Pixels:
    x, y = crack[len(crack) // 3].astype(int).tolist()
    if clutter == "rain":
        return wetted(scene, crack, np.exp(rng.uniform(np.log(4), np.log(40))), rng.uniform(0.2, 0.5))
    if clutter == "card":
        return with_card(scene, (x - 130, y - 80), 0.33)
    if clutter == "shadow":
        return in_shadow(rng, scene, rng.uniform(0.3, 0.6))
    scene = scene.copy()
    if clutter == "gauge":
        corners = cv2.boxPoints(((x, y), (260, 70), rng.uniform(0, 180))).astype(np.int32)
        cv2.fillConvexPoly(scene, corners + 3, (60, 60, 60), cv2.LINE_AA)
        cv2.fillConvexPoly(scene, corners, (215, 215, 210), cv2.LINE_AA)
        for offset in range(-20, 21, 8):
            cv2.line(scene, (x + offset, y - 20), (x + offset, y + 20), (40, 40, 40), 1, cv2.LINE_AA)
    if clutter == "handwriting":
        ink, thickness = _INKS[rng.integers(len(_INKS))], int(rng.integers(1, 5))
        for row in range(2):
            # A pen's loops, as in joined-up writing, from a hand that is not quite steady.
            time = np.linspace(0, rng.uniform(20, 45), 900)[:, None]
            loops = np.sin(time * (1, 1) + (0, 1.3)) * (9, 22) * (1 + 0.5 * np.sin(time * rng.uniform(0.2, 0.7, 2)))
            line = (x + 30, y - 60 + 130 * row) + loops + time * (6, rng.uniform(-1, 1)) + rng.normal(0, 0.15, (900, 2))
            cv2.polylines(scene, [(line * 16).astype(np.int32)], False, ink, thickness, cv2.LINE_AA, 4)
    return scene


def _taken(rng: np.random.Generator, scene: Pixels, view: Floats, size_px: tuple[int, int]) -> Pixels:
    seen = cv2.warpPerspective(cv2.GaussianBlur(scene, (0, 0), 0.4), view, size_px, borderMode=cv2.BORDER_REFLECT)
    seen = darken(seen, np.clip(0.1 + 0.06 * mottle(rng, seen.shape, size_px[0] / 2), 0, 1))
    curve = (
        np.linspace(0, 1, 256)[:, None] ** rng.uniform(0.8, 1.25) * rng.uniform(0.65, 1.2) * rng.uniform(0.92, 1.08, 3)
    )
    lit = cv2.LUT(seen, np.clip(255 * curve, 0, 255).astype(np.uint8)[:, None])
    return photograph(rng, lit, rng.uniform(0.4, 1.4), rng.uniform(1, 4), int(rng.integers(65, 96)))
