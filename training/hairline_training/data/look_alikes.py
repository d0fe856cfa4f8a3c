"""Draws what is taken for a crack and is none: joints, wires, writing, stains, leaves, the scale card."""

import string
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels
from hairline.presentation.exports.card import draw_card
from hairline_training.data.rendering import darken, mottle, painted, wobble

_SUBPIXEL_BITS = 4
_DARK_INKS = ((20, 20, 22), (35, 35, 40), (60, 55, 50), (25, 45, 130), (150, 30, 35), (200, 90, 40), (30, 100, 70))
# Chalk and white cable, which are not lime.
_INKS = (*_DARK_INKS, (238, 238, 235), (235, 225, 150))
_RUN_OFF = ((225, 222, 212), (160, 95, 45))


def add_look_alike(rng: np.random.Generator, pixels: Pixels, label: Mask) -> Pixels:
    """Labelled cracks stay visible through whatever is drawn."""
    if not label.any() and rng.random() < 0.06:
        return _with_card(rng, pixels)
    return _drawn(rng, pixels, label, _KINDS[rng.integers(len(_KINDS))])


def add_handwriting(rng: np.random.Generator, pixels: Pixels, label: Mask) -> Pixels:
    """Inspectors write beside and across cracks, and what is new in a photo is easily taken for growth."""
    return _drawn(rng, pixels, label, _handwriting)


def _drawn(
    rng: np.random.Generator, pixels: Pixels, label: Mask, draw: Callable[[np.random.Generator, Mask], None]
) -> Pixels:
    canvas = np.zeros(label.shape, np.uint8)
    draw(rng, canvas)
    if draw is _joints:
        # Mortar is darker or lighter than its bricks, and its edges are never quite straight.
        ink = np.array(cv2.mean(pixels)[:3]) * (rng.uniform(0.1, 0.6) if rng.random() < 0.8 else rng.uniform(1.2, 1.7))
        soft = cv2.GaussianBlur(canvas, (0, 0), 0.8) / np.float32(255)
        opacity = np.clip(soft * (1 + rng.uniform(0, 0.5) * mottle(rng, label.shape, 3)), 0, 1)
    elif draw in (_streaks, _hollow):
        ink = np.array(cv2.mean(pixels)[:3]) * rng.uniform(0.05, 0.5) * np.exp(rng.normal(0, 0.15, 3))
        if draw is _streaks and rng.random() < 0.35:
            ink = np.array(_RUN_OFF[rng.integers(len(_RUN_OFF))])
        opacity = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.6, 2.5)) / np.float32(255)
    else:
        ink = np.array(_INKS[rng.integers(len(_INKS))])
        opacity = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.4, 1.3)) / np.float32(255)
    strength = rng.uniform(0.5, 1.0) + 0.1 * mottle(rng, label.shape, 25)
    return painted(pixels, ink, opacity * np.clip(strength, 0, 1) * (label == 0))


def add_edge(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """Where a beam, a ledge or a frame meets the wall: straight but chipped, with another light beyond it."""
    size, angle = pixels.shape[0], rng.integers(4) * np.pi / 2 + rng.normal(0, 0.25)
    y, x = np.mgrid[:size, :size] - rng.uniform(0.2, 0.8, (2, 1, 1)) * size
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    at = (along + 2 * size).astype(int)
    chips = [rng.uniform(0, 0.9) * wobble(rng, 4 * size, rng.uniform(3, 25))[at] for _ in range(2)]
    gap_px, softness_px = np.exp(rng.uniform(0, np.log(14))), np.exp(rng.uniform(0, np.log(8)))
    past_lip = np.clip(across + chips[0] + 0.5, 0, 1)
    in_gap = past_lip * np.clip((gap_px - across + chips[1]) / softness_px + 1, 0, 1) * rng.uniform(0.3, 0.9)
    beyond = past_lip * rng.uniform(0.3, 0.75)
    shade = cv2.GaussianBlur((1 - (1 - in_gap) * (1 - beyond)).astype(np.float32), (0, 0), rng.uniform(0.4, 1.2))
    return darken(pixels, shade)


def add_graffiti(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """A sweep of dark spray paint: even in width, misty at its rim, and grainy where the wall is."""
    canvas = np.zeros(pixels.shape[:2], np.uint8)
    (_wire if rng.random() < 0.6 else _scribble)(rng, canvas)
    width_px = int(np.exp(rng.uniform(np.log(3), np.log(30))))
    nozzle = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width_px, width_px))
    mist = cv2.GaussianBlur(cv2.dilate(canvas, nozzle), (0, 0), 0.6 + width_px * rng.uniform(0.12, 0.35)) / 255
    grain = rng.uniform(0.05, 0.3) * mottle(rng, canvas.shape, rng.uniform(1, 4))
    flow = 0.12 * mottle(rng, canvas.shape, 40)
    return darken(pixels, (np.clip(mist * (1.1 + grain + flow), 0, 1) * rng.uniform(0.55, 0.9)).astype(np.float32))


def _line(canvas: Mask, points: Floats, thickness_px: int) -> None:
    fixed = (points * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(canvas, [fixed], False, 255, thickness_px, cv2.LINE_AA, _SUBPIXEL_BITS)


def _joints(rng: np.random.Generator, canvas: Mask) -> None:
    """Courses of bricks or tiles, or with a long pitch a lone joint."""
    size = canvas.shape[0]
    angle = rng.uniform(0, np.pi) if rng.random() < 0.5 else rng.integers(2) * np.pi / 2 + rng.normal(0, 0.04)
    skew = angle + np.pi / 2 + rng.normal(0, 0.12)
    axes = np.array([[np.cos(angle), np.sin(angle)], [np.cos(skew), np.sin(skew)]])
    origin = rng.uniform(0.1, 0.9, 2) * size
    course = np.exp(rng.uniform(np.log(25), np.log(400)))
    brick, bond = course * rng.uniform(1, 3), rng.choice([0, 0.5])
    thickness_px = int(np.exp(rng.uniform(0, np.log(min(16, course / 5)))))
    rows, columns = int(size / course) + 2, int(size / brick) + 2
    for row in range(-rows, rows):
        _line(canvas, origin + np.array([[-2 * size, row * course], [2 * size, row * course]]) @ axes, thickness_px)
        for column in range(-columns, columns):
            x = (column + bond * (row % 2) + 0.4) * brick
            _line(canvas, origin + np.array([[x, row * course], [x, (row + 1) * course]]) @ axes, thickness_px)


def _wire(rng: np.random.Generator, canvas: Mask) -> None:
    size = canvas.shape[0]
    along = np.linspace(-1.5, 1.5, 60)
    angle = rng.uniform(0, np.pi)
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    curve = np.column_stack([along, rng.normal(0, 0.3) * along**2]) @ axes
    _line(canvas, (curve + rng.uniform(0.2, 0.8, 2)) * size, int(rng.integers(1, 9)))


def _scribble(rng: np.random.Generator, canvas: Mask) -> None:
    size = canvas.shape[0]
    time = np.linspace(0, rng.uniform(2, 7), 120)[:, None, None]
    waves = np.sin(time * rng.uniform(0.4, 2.0, (2, 2)) + rng.uniform(0, 7, (2, 2))) * rng.uniform(0.1, 0.4, (2, 2))
    _line(canvas, (waves.sum(axis=1) + rng.uniform(0.2, 0.8, 2)) * size, int(rng.integers(1, 10)))


def _handwriting(rng: np.random.Generator, canvas: Mask) -> None:
    """Rows of a joined-up hand: the pen swings to and fro and up and down, unevenly, as it moves along."""
    size, count = canvas.shape[0], 700
    height_px, angle = np.exp(rng.uniform(np.log(8), np.log(45))), rng.uniform(0, 2 * np.pi)
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    start, thickness_px = rng.uniform(0.2, 0.8, 2) * size, int(rng.integers(1, 3 + int(height_px) // 10))
    for row in range(rng.integers(1, 4)):
        swings = rng.uniform(12, 60)
        phase = np.linspace(0, swings, count) + rng.uniform(0, 0.6) * wobble(rng, count, count / swings * 4)
        reach = height_px * np.exp(rng.uniform(0.1, 0.5) * wobble(rng, count, count / swings * 3))
        up = reach * np.sin(phase + rng.uniform(0.6, 2.2))
        along = reach * rng.uniform(0.1, 0.6) * np.sin(phase) + (phase - swings / 2) * height_px * rng.uniform(
            0.15, 0.4
        )
        line = np.column_stack([along + rng.normal(0, 0.25) * up, up + 3.5 * row * height_px])
        _line(canvas, start + line @ axes + rng.normal(0, rng.uniform(0, 0.25), line.shape), thickness_px)


def _spray(rng: np.random.Generator, canvas: Mask) -> None:
    """A scribble with a broad, soft edge."""
    _scribble(rng, canvas)
    spread_px = int(rng.integers(3, 20))
    canvas[:] = cv2.GaussianBlur(
        cv2.dilate(canvas, np.ones((spread_px, spread_px), np.uint8)), (0, 0), 1 + spread_px / 6
    )


def _writing(rng: np.random.Generator, canvas: Mask) -> None:
    size = canvas.shape[0]
    height = np.exp(rng.uniform(np.log(0.5), np.log(5)))
    for row in range(rng.integers(1, 4)):
        text = "".join(rng.choice(list(string.ascii_letters + string.digits * 3 + "./-"), 8))
        corner = (int(rng.uniform(-0.3, 0.4) * size), int(0.4 * size + row * 36 * height))
        cv2.putText(canvas, text, corner, cv2.FONT_HERSHEY_SIMPLEX, height, 255, 1, cv2.LINE_AA)
    turn = cv2.getRotationMatrix2D((size / 2, size / 2), rng.normal(0, 30), 1)
    canvas[:] = cv2.warpAffine(canvas, turn, (size, size))


def _streaks(rng: np.random.Generator, canvas: Mask) -> None:
    """Run-off, or the grain that boards leave: side by side, each fading in and out."""
    size = canvas.shape[0]
    drawn = cv2.resize(mottle(rng, (size // 24 + 1, size), rng.uniform(2, 8)), (size, size))
    turn = cv2.getRotationMatrix2D((size / 2, size / 2), rng.integers(2) * 90 + rng.normal(0, 8), 1.2)
    canvas[:] = np.clip(cv2.warpAffine(drawn, turn, (size, size)) - rng.uniform(0.4, 1.4), 0, 1) * 200


def _hollow(rng: np.random.Generator, canvas: Mask) -> None:
    """A hole, an opening or a dark thing: as dark as a wide crack, but no line."""
    size = canvas.shape[0]
    corners = rng.uniform(0, size, 2) + rng.uniform(-1, 1, (rng.integers(4, 14), 2)) * rng.uniform(0.06, 0.6) * size
    cv2.fillConvexPoly(canvas, cv2.convexHull(corners.astype(np.int32)), 255, cv2.LINE_AA)


def _plant(rng: np.random.Generator, canvas: Mask) -> None:
    """Blades or stems that fan out from one place, with leaves among them."""
    size = canvas.shape[0]
    root, heading, leaf_px = rng.uniform(0, size, 2), rng.uniform(0, 2 * np.pi), rng.uniform(0, 12)
    for _ in range(rng.integers(4, 14)):
        turns = heading + rng.normal(0, 0.5) + np.linspace(0, rng.normal(0, 0.7), 12)
        stem = root + np.cumsum(np.column_stack([np.cos(turns), np.sin(turns)]), axis=0) * rng.uniform(3, 12)
        _line(canvas, stem, int(rng.integers(1, 4)))
        for x, y in stem[2::3].astype(int).tolist() if leaf_px > 3 else ():
            cv2.ellipse(canvas, (x, y), (int(leaf_px), int(leaf_px / 2)), rng.uniform(0, 180), 0, 360, 255, -1)


_KINDS = (_joints, _joints, _wire, _wire, _scribble, _scribble, _writing, _spray, _streaks, _hollow, _hollow, _plant)


@cache
def _card() -> Pixels:
    return cv2.cvtColor(cv2.convertScaleAbs(draw_card(6), alpha=0.78, beta=28), cv2.COLOR_GRAY2RGB)


def _with_card(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """A part of the scale card, with its printed lines, and often its edge."""
    size, middle = pixels.shape[0], rng.uniform(0, _card().shape[1::-1])
    turn = cv2.getRotationMatrix2D(tuple(middle), rng.uniform(0, 360), rng.uniform(0.6, 2.5))
    turn[:, 2] += size / 2 - middle
    return cv2.warpAffine(_card(), turn, (size, size), pixels.copy(), borderMode=cv2.BORDER_TRANSPARENT)
