"""Changes a crop's surface, light and camera, and never what is a crack in it."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels
from hairline_training.data.rendering import darken, mottle

_LEVELS = np.linspace(0, 1, 256)[:, None]


def add_grit(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """Makes a smooth surface rough: grain, light stones and dark pits."""
    grain, stones = (mottle(rng, pixels.shape, np.exp(rng.uniform(*np.log(span)))) for span in ((1.2, 4), (2.5, 12)))
    stones = stones + grain * np.float32(0.3)
    pits, pebbles = (np.clip(3 * (sign * stones - rng.uniform(1, 2.4)), 0, 1) for sign in (1, -1))
    shade = rng.uniform(0.02, 0.22) * grain + rng.uniform(0, 0.7) * pits - rng.uniform(0, 0.4) * pebbles
    return darken(pixels, shade.astype(np.float32))


def add_shadow(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """What a beam, a ledge or the inspector casts. Only the sky lights it, so it is often bluer than the rest."""
    size = len(pixels)
    corners = rng.uniform(-0.2, 1.2, 2) * size + rng.normal(0, rng.uniform(0.2, 0.9), (rng.integers(3, 9), 2)) * size
    shade = cv2.fillPoly(np.zeros(pixels.shape[:2], np.float32), [corners.astype(np.int32)], 1)
    penumbra_px = int(np.exp(rng.uniform(0.5, 3.8)))
    shade = cv2.stackBlur(shade, (2 * penumbra_px + 1,) * 2)
    light = rng.uniform(0.25, 0.75) * np.exp(rng.normal(0.05, 0.08) * np.array([-1, 0, 1.3]))
    return cv2.multiply(pixels, cv2.merge([1 - shade * np.float32(1 - each) for each in light]), dtype=cv2.CV_8U)


def vary_conditions(rng: np.random.Generator, pixels: Pixels, tinted: float = 0.22) -> Pixels:
    """`tinted` is the share of crops that get a strong colour."""
    if rng.random() < 0.12:
        shadow = (mottle(rng, pixels.shape, rng.uniform(60, 250)) > 0) * np.float32(rng.uniform(0.25, 0.65))
        pixels = darken(pixels, cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.6, 3)))
    if rng.random() < 0.08:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.8:
        gain = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.05, 3)) * (
            rng.uniform(0.35, 0.7) if rng.random() < 0.1 else 1
        )
        if rng.random() < tinted:
            # Paint, brick, earth and lamplight: the labelled sets are nearly all grey.
            tint = rng.normal(0, 0.5, 3) if rng.random() < 0.5 else rng.uniform(0.2, 1) * np.array([0, -0.7, -1.7])
            gain *= np.exp(tint - tint.max()) * rng.uniform(1, 1.3)
        haze = max(0.0, rng.normal(0, 0.12))
        curve = (_LEVELS ** np.exp(rng.normal(0, 0.2)) * (1 - haze) + 0.7 * haze) * gain
        pixels = cv2.LUT(pixels, np.clip(curve * 255 + 0.5, 0, 255).astype(np.uint8)[:, None])
    if rng.random() < 0.15:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.4))
    elif rng.random() < 0.06:
        pixels = cv2.filter2D(pixels, -1, _shake(rng))
    if rng.random() < 0.1:
        # Phones sharpen.
        amount = rng.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), rng.uniform(1, 2.5)), -amount, 0)
    if rng.random() < 0.15:
        noise = rng.standard_normal(pixels.shape[:2], np.float32) * np.float32(rng.uniform(2, 9))
        pixels = cv2.add(pixels, cv2.merge([noise, noise + noise[::-1] / 2, noise + noise.T / 2]), dtype=cv2.CV_8U)
    if rng.random() < 0.15:
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 92))])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return pixels


def _shake(rng: np.random.Generator) -> Floats:
    """The kernel of a camera that moved by up to 8 px."""
    x, y = rng.integers(-3, 4, 2).tolist()
    kernel = cv2.line(np.zeros((7, 7), np.float32), (3 - x, 3 - y), (3 + x, 3 + y), 1)
    return kernel / kernel.sum()
