"""Whole rendered photos with known answers, for tests, benchmarks and the sample."""

from collections.abc import Sequence

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.presentation.exports.card import draw_card
from hairline_training.data.rendering import Stroke, cover, darken, mottle

_FADE_PX = 200


def concrete(rng: np.random.Generator, width_px: int, height_px: int, grain: float = 1.0) -> Pixels:
    """A sound wall with stains, sand and pores. A `grain` of 4 is as rough as asphalt."""
    shape = (height_px, width_px)
    light = 1 + sum(mottle(rng, shape, span) * weight for span, weight in ((700, 0.04), (160, 0.022), (30, 0.014)))
    light += grain * (0.014 * mottle(rng, shape, 6) + 0.022 * mottle(rng, shape, 2))
    pores = np.zeros(shape, np.uint8)
    for x, y in rng.uniform(0, (width_px, height_px), (width_px * height_px // 25_000, 2)).astype(int).tolist():
        axes = np.ceil(rng.exponential(1.1) * rng.uniform(0.7, 1.3, 2)).astype(int).tolist()
        cv2.ellipse(pores, (x, y), axes, rng.uniform(0, 180), 0, 360, int(rng.uniform(30, 130)), -1, cv2.LINE_AA)
    light *= 1 - cv2.GaussianBlur(pores, (0, 0), 0.9) / np.float32(255)
    return cv2.merge([cv2.convertScaleAbs(np.asarray(light), alpha=level) for level in (172, 168, 160)])


def crack_wall(wall: Pixels, strokes: Sequence[Stroke], depth: float = 0.85) -> tuple[Pixels, Mask]:
    """The wall with these cracks, whose floors lack the share `depth` of its light, and its label."""
    shade, label = np.zeros(wall.shape[:2], np.float32), np.zeros(wall.shape[:2], np.uint8)
    for stroke in strokes:
        rim = stroke.widths_px.max() + 4
        left, top = np.maximum(stroke.points.min(axis=0) - rim, 0).astype(int)
        right, bottom = (stroke.points.max(axis=0) + rim).astype(int)
        box = np.s_[top:bottom, left:right]
        coverage, own = cover(shade[box].shape, Stroke(stroke.points - (left, top), stroke.widths_px))
        shade[box] = np.maximum(shade[box], coverage * depth)
        label[box] |= own
    return darken(wall, shade), label


def photograph(
    rng: np.random.Generator, scene: Pixels, blur_px: float = 0.7, noise: float = 2.0, quality: int = 90
) -> Pixels:
    """The scene as a camera gives it: blurred, noisy and saved as JPEG."""
    grain = rng.standard_normal(scene.shape[:2], np.float32) * np.float32(noise)
    exposed = cv2.add(cv2.GaussianBlur(scene, (0, 0), blur_px), cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    encoded = cv2.imencode(".jpg", exposed, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def in_shadow(rng: np.random.Generator, scene: Pixels, depth: float) -> Pixels:
    """The scene with a shadow whose straight, hard edge runs near its middle."""
    size, angle = np.array(scene.shape[1::-1]), rng.uniform(0, 2 * np.pi)
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * size.sum()
    corners = size * rng.uniform(0.3, 0.7, 2) + np.array([(-1, 0), (1, 0), (1, 1), (-1, 1)]) @ axes
    shade = cv2.fillConvexPoly(np.zeros(scene.shape[:2], np.float32), corners.astype(np.int32), depth)
    return darken(scene, cv2.GaussianBlur(shade, (0, 0), 1.2))


def even_stroke(points: Sequence[Sequence[float] | Points], width_px: float) -> Stroke:
    return Stroke(np.array(points, float), np.full(len(points), float(width_px)))


def parted(wall: Pixels, line: Points, opening_px: float, sliding_px: float = 0) -> Pixels:
    """With its two sides of a line moved against each other, less and less past the line's ends."""
    chord = (line[-1] - line[0]) / np.linalg.norm(line[-1] - line[0])
    across = np.array([-chord[1], chord[0]])
    far = 2 * max(wall.shape)
    outline = np.vstack([line[0] - far * chord, line, line[-1] + far * chord, line.mean(axis=0) + 2 * far * across])
    side = cv2.fillPoly(np.full(wall.shape[:2], -0.5, np.float32), [np.rint(outline).astype(np.int32)], 0.5)
    x, y = np.arange(wall.shape[1], dtype=np.float32), np.arange(wall.shape[0], dtype=np.float32)[:, None]
    first, last = line[[0, -1]] @ chord
    side *= np.interp(x * chord[0] + y * chord[1], (first - _FADE_PX, first, last, last + _FADE_PX), (0, 1, 1, 0))
    shift_x, shift_y = (opening_px * across - sliding_px * chord).astype(np.float32)
    # OpenCV's cubic kernel would shift a pattern by a fifth too much.
    return cv2.remap(wall, x - side * shift_x, y - side * shift_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def wetted(scene: Pixels, line: Points, width_px: float, share: float = 0.35) -> Pixels:
    """With a damp band along a line, which takes this share of the light."""
    band = cv2.polylines(
        np.zeros(scene.shape[:2], np.float32), [np.rint(line).astype(np.int32)], False, 1, round(width_px)
    )
    return darken(scene, cv2.GaussianBlur(band, (0, 0), 1 + width_px / 8) * np.float32(share))


def with_card(scene: Pixels, corner_px: tuple[int, int], mm_per_px: float) -> Pixels:
    """The scale card laid on the scene, square to it."""
    card = cv2.resize(
        draw_card(40), None, fx=1 / (40 * mm_per_px), fy=1 / (40 * mm_per_px), interpolation=cv2.INTER_AREA
    )
    (left, top), (height, width) = corner_px, card.shape
    laid = scene.copy()
    laid[top : top + height, left : left + width] = cv2.convertScaleAbs(card, alpha=0.78, beta=28)[..., None]
    return laid


def tilt(size_px: tuple[int, int], degrees: float, axis_degrees: float) -> Floats:
    """The homography of a wall turned about an axis through the photo's middle, for a phone's lens."""
    focal_px = 0.75 * max(size_px)
    camera = np.array([[focal_px, 0, size_px[0] / 2], [0, focal_px, size_px[1] / 2], [0, 0, 1]])
    axis = np.array([np.cos(np.radians(axis_degrees)), np.sin(np.radians(axis_degrees)), 0])
    pose = np.column_stack([cv2.Rodrigues(axis * np.radians(degrees))[0][:, :2], (0, 0, 1)])
    return camera @ pose @ np.linalg.inv(camera)


def seen_through(scene: Pixels, homography: Floats) -> Pixels:
    return cv2.warpPerspective(
        scene, homography, scene.shape[1::-1], borderValue=cv2.mean(scene) if scene.ndim == 3 else (0,)
    )
