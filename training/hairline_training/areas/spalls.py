"""Renders spalls, since few photos of real ones may be learnt from."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline_training.data.conditions import add_grit
from hairline_training.data.rendering import crack_stroke, darken, mottle, painted

_RADIUS_PX = (9, 170)


def repaint(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """A coat of pale paint, through which the surface's light and some of its grain still show."""
    tint = rng.normal(0, rng.choice([0.04, 0.12, 0.3]), 3)
    colour = rng.uniform(130, 250) * np.exp(tint - tint.max())
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    light = (grey / np.float32(grey.mean() + 1)) ** np.float32(rng.uniform(0.15, 0.8))
    return cv2.merge([cv2.convertScaleAbs(light, alpha=each) for each in colour])


def roughen(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """A spall's face from edge to edge, as rough render is. A spall is then told by its rim."""
    rough = _broken_face(rng, pixels, np.array(cv2.mean(pixels)[:3]) * 1.3, rng.normal(0, 0.7, 2))
    clouds = sum(mottle(rng, pixels.shape, span) * np.float32(0.07 * rng.random()) for span in (6, 20, 60, 200))
    share = rng.uniform(0, 1)
    return darken(cv2.addWeighted(rough, share, pixels, 1 - share, 0), np.asarray(clouds))


def add_spall(rng: np.random.Generator, pixels: Pixels, rough: Pixels) -> tuple[Pixels, Mask]:
    """Breaks pieces out of the surface. The photo `rough` lends its texture to what lies beneath."""
    outlines = [_outline(rng, len(pixels)) for _ in range(rng.choice([1, 1, 2, 3]))]
    hole = np.zeros(pixels.shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillPoly(hole, [outline.round().astype(np.int32)], 255, cv2.LINE_AA)
    inside = hole / np.float32(255)
    angle = rng.normal(np.pi / 2, 0.9)
    light = np.array([np.cos(angle), np.sin(angle)])
    beneath = _broken_face(rng, rough, np.array(cv2.mean(pixels, hole)[:3]), light)
    if rng.random() < 0.4:
        # The broken edge of a coat of plaster.
        edge = cv2.GaussianBlur(1 - inside, (0, 0), rng.uniform(1.5, 6)) + 0.1 * mottle(rng, hole.shape, 25)
        beneath = painted(beneath, np.full(3, rng.uniform(120, 235)), 4 * edge - 0.6)
    beneath = darken(beneath, _shadow(rng, inside, light))
    pixels = cv2.blendLinear(beneath, pixels, inside, 1 - inside)
    if rng.random() < 0.55:
        pixels = _with_cracks(rng, pixels, outlines[0], inside)
    return pixels, cv2.threshold(hole, 127, 255, cv2.THRESH_BINARY)[1]


def _outline(rng: np.random.Generator, size_px: int) -> Points:
    """A polygon whose sides are fractures."""
    radius, stretch = np.exp(rng.uniform(*np.log(_RADIUS_PX))), np.exp(abs(rng.normal(0, 0.5)))
    count = rng.integers(4, 7 + int(radius / 14))
    angles = (np.arange(count) + rng.uniform(0, 0.9, count)) * 2 * np.pi / count
    corners = radius * rng.uniform(0.45, 1.2, count) * np.exp(1j * angles)
    corners = (corners.real * stretch + 1j * corners.imag / stretch) * np.exp(1j * rng.uniform(0, np.pi))
    points = np.column_stack([corners.real, corners.imag]) + rng.uniform(0.1, 0.9, 2) * size_px
    sides = zip(points, np.roll(points, -1, axis=0), strict=True)
    return np.concatenate([crack_stroke(rng, start, end, 1, (0.04, 0.2)).points for start, end in sides])


def _broken_face(rng: np.random.Generator, rough: Pixels, wall: Floats, light: Floats) -> Pixels:
    grey = cv2.cvtColor(rough, cv2.COLOR_RGB2GRAY)
    grain = (grey / np.float32(grey.mean() + 1)) ** np.float32(rng.uniform(0.4, 1.2))
    height = sum(mottle(rng, grey.shape, span) * np.float32(span * rng.random() ** 2) for span in (3, 7, 18, 45))
    # Steps in the height are the facets of a fracture.
    height = height + np.float32(rng.uniform(0, 3)) * np.round(mottle(rng, grey.shape, rng.uniform(25, 70)))
    grain = grain * np.exp(np.clip(_slope(height, light) * np.float32(rng.uniform(0.03, 0.22)), -1.2, 0.5))
    warmth = np.exp(rng.normal(0.04, 0.06) * np.array([1, 0, -1.3]))
    hue = (wall / (wall.mean() + 1)) ** rng.choice([0, 0.3, 1])
    colour = hue * warmth * np.clip(wall.mean() * rng.uniform(0.3, 1.15), 30, 200)
    face = cv2.merge([cv2.convertScaleAbs(grain, alpha=each) for each in colour])
    return add_grit(rng, face) if rng.random() < 0.4 else face


def _shadow(rng: np.random.Generator, inside: Floats, light: Floats) -> Floats:
    """That which the rim casts into the hole, and the dark where the two meet."""
    depth_px = np.exp(rng.uniform(0, 2.4))
    shift = np.column_stack([np.eye(2), depth_px * light])
    lit = cv2.warpAffine(inside, shift, inside.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    cast = cv2.GaussianBlur(1 - lit, (0, 0), 0.5 + depth_px * rng.uniform(0.1, 0.5)) * rng.uniform(0.15, 0.85)
    crevice = cv2.GaussianBlur(1 - inside, (0, 0), rng.uniform(0.8, 3)) * (mottle(rng, inside.shape, 40) + 0.6)
    return np.clip(np.maximum(cast, crevice), 0, 0.9).astype(np.float32)


def _slope(height: Floats, direction: Floats) -> Floats:
    along_x, along_y = (cv2.Sobel(height, -1, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))
    return cv2.addWeighted(along_x, direction[0], along_y, direction[1], 0)


def _with_cracks(rng: np.random.Generator, pixels: Pixels, outline: Points, inside: Floats) -> Pixels:
    lines = np.zeros(inside.shape, np.uint8)
    for start in rng.choice(outline, rng.integers(1, 4)):
        outward = start - outline.mean(axis=0) + rng.normal(0, 5, 2)
        end = start + outward / np.hypot(*outward) * rng.uniform(40, 260)
        points = crack_stroke(rng, start, end, 1).points
        points = (points - points[0] + start).round().astype(np.int32)
        cv2.polylines(lines, [points], False, int(rng.uniform(70, 220)), int(rng.choice([1, 1, 2])), cv2.LINE_AA)
    return darken(pixels, lines / np.float32(255) * (1 - inside))
