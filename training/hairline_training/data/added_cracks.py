"""Puts a crack on a crop: a rendered one, or a real one from another crop."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels
from hairline_training.data.rendering import LABEL_RIM_PX, Stroke, cover, crack_stroke, darken, mottle, painted

# A crack along a joint, a bar or a board runs almost straight. Only its ragged edges tell it from a ruled line.
_NEARLY_STRAIGHT = (0.01, 0.06)
_TAPER_PX = 40
# A mark that is shorter, or stouter, may as well be a pore.
_SHORT_PX, _SLENDERNESS = (45, 190), 20
_WIDEST_TRANSPLANT_PX = 25
_GAPING_PX = (7, 70)
# The sizes of the breaks in a gaping crack's lips, in its widths, and how deep each goes.
_LIP_SPANS = ((2.0, 1.0), (0.6, 0.7), (0.15, 0.4))
# The colours in the crack, and of the stain beside it.
_LIME = ((232, 230, 222), (215, 212, 202))
_RUST = ((105, 55, 28), (175, 110, 55))


def add_crack(rng: np.random.Generator, pixels: Pixels) -> tuple[Pixels, Mask]:
    """Draws one crack, from under 1 px to 60 px wide, and gives its label."""
    size = pixels.shape[0]
    width_px = np.exp(rng.uniform(np.log(0.7), np.log(3.0 if rng.random() < 0.7 else 60.0)))
    middle = rng.uniform(0.15, 0.85, 2) * size
    angle = rng.uniform(0, 2 * np.pi)
    reach = np.array([np.cos(angle), np.sin(angle)]) * size
    ends_here, is_straight = width_px < 6 and rng.random() < 0.25, rng.random() < 0.25
    ends = tuple(middle - reach), tuple(middle + reach * (0.15 if ends_here else 1))
    stroke = (straight_stroke if is_straight else crack_stroke)(rng, *ends, width_px)
    widths_px = stroke.widths_px
    if ends_here:
        widths_px = widths_px * np.clip(np.arange(len(widths_px))[::-1] / _TAPER_PX, 0.5, 1)
    return _drawn(rng, pixels, Stroke(stroke.points, widths_px), width_px)


def straight_stroke(
    rng: np.random.Generator, start: tuple[float, float], end: tuple[float, float], width_px: float
) -> Stroke:
    """A crack that hardly bends. Its width varies more than another's."""
    stroke = crack_stroke(rng, start, end, width_px, _NEARLY_STRAIGHT)
    return Stroke(stroke.points, width_px * (stroke.widths_px / width_px) ** rng.uniform(0.8, 1.6))


def add_filled_crack(rng: np.random.Generator, pixels: Pixels) -> tuple[Pixels, Mask]:
    """Draws a crack through which water has carried lime or rust, which fills it and stains its lips."""
    size, width_px = pixels.shape[0], np.exp(rng.uniform(np.log(1.2), np.log(9)))
    middle, angle = rng.uniform(0.2, 0.8, 2) * size, rng.uniform(0, 2 * np.pi)
    reach = np.array([np.cos(angle), np.sin(angle)]) * size
    stroke = crack_stroke(rng, tuple(middle - reach), tuple(middle + reach), width_px)
    coverage, label = cover(pixels.shape, stroke)
    is_lime = rng.random() < 0.6
    if is_lime:
        # Lime shows only on a wall that is darker than it.
        pixels = cv2.convertScaleAbs(pixels, alpha=min(1, rng.uniform(120, 175) / (cv2.mean(pixels)[1] + 1)))
    fill, stain = np.array(_LIME if is_lime else _RUST) * np.exp(rng.normal(0, 0.03, 3) + rng.normal(0, 0.06))

    halo = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(1, 4) + width_px * rng.uniform(0.3, 1.5))
    # Some of it runs down the wall, whichever way is down in a turned crop.
    runs = cv2.blur(np.roll(halo, rng.integers(0, 12), axis=0), (1, 25))
    runs *= np.clip(cv2.resize(mottle(rng, (1, size), 6)[:1], (size, size)), 0, 2)
    patchy = np.clip(1 + rng.uniform(0.2, 0.7) * mottle(rng, label.shape, rng.uniform(6, 30)), 0, 2)
    spread = (halo + runs * rng.uniform(0, 1)) * patchy / (halo.max() + 1e-6)
    pixels = painted(pixels, stain, spread * rng.uniform(0, 0.7))
    crust = rng.uniform(0.6, 1) * (1 + 0.2 * mottle(rng, label.shape, 4 + width_px))
    pixels = painted(pixels, fill, cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.4, 1.0)) * crust)
    if is_lime and width_px > 3 and rng.random() < 0.4:
        opening = cover(pixels.shape, Stroke(stroke.points, stroke.widths_px * rng.uniform(0.15, 0.3)))[0]
        pixels = darken(pixels, opening * np.clip(0.5 + 0.4 * mottle(rng, label.shape, 25), 0, 0.9))
    return pixels, label


def add_gaping_crack(rng: np.random.Generator, pixels: Pixels) -> tuple[Pixels, Mask]:
    """Draws a wide crack as they really are: with broken lips, debris on its floor, and often one wall in the light.

    The sets that a firm may use have next to none, and it is the crack that must not be missed.
    """
    size, shape = pixels.shape[0], pixels.shape[:2]
    width_px = np.exp(rng.uniform(*np.log(_GAPING_PX)))
    middle, angle = rng.uniform(0.2, 0.8, 2) * size, rng.uniform(0, 2 * np.pi)
    reach = np.array([np.cos(angle), np.sin(angle)]) * size
    line = np.ones(shape, np.uint8)
    stroke = crack_stroke(rng, tuple(middle - reach), tuple(middle + reach), width_px / 3, (0.12, 0.35))
    cv2.polylines(line, [stroke.points.round().astype(np.int32)], False, 0)
    raggedness = rng.uniform(0.1, 0.4)
    swell = sum(raggedness * weight * mottle(rng, shape, 2 + span * width_px) for span, weight in _LIP_SPANS)
    inside = width_px / 2 * np.exp(swell) - np.minimum(cv2.distanceTransform(line, cv2.DIST_L2, 5), size)
    # The lips break round the wall's own stones, which are its lighter spots.
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    stones = cv2.GaussianBlur(grey, (0, 0), 1 + width_px / 30) - cv2.blur(grey, (25, 25))
    inside -= stones / (stones.std() + 1) * width_px * rng.uniform(0, 0.15) * (inside > -width_px / 3)
    opening = np.clip(inside + 0.5, 0, 1).astype(np.float32)

    debris = np.clip(2 * (mottle(rng, shape, 2 + width_px * rng.uniform(0.1, 0.5)) - rng.uniform(0.4, 2.5)), 0, 1)
    shift = np.column_stack([np.eye(2), rng.normal(0, width_px / 5, 2)])
    lit_wall = opening - opening * cv2.warpAffine(opening, shift, shape, borderMode=cv2.BORDER_REPLICATE)
    # The light dies away from the lips inward.
    inward = np.clip(0.4 + inside / (1 + width_px * rng.uniform(0, 0.35)), 0, 1)
    depth = (
        rng.uniform(0.7, 0.98) * inward * (1 - rng.uniform(0.2, 0.8) * debris) * (1 - rng.uniform(0, 0.7) * lit_wall)
    )
    shade = cv2.GaussianBlur((opening * depth).astype(np.float32), (0, 0), rng.uniform(0.4, 1.8))
    return darken(pixels, shade), (inside > -LABEL_RIM_PX).astype(np.uint8) * 255


def add_short_cracks(rng: np.random.Generator, pixels: Pixels) -> tuple[Pixels, Mask]:
    """Draws a few cracks that end at both ends, as shrinkage leaves them. The labelled sets have next to none."""
    label = np.zeros(pixels.shape[:2], np.uint8)
    for _ in range(rng.integers(1, 5)):
        length_px = np.exp(rng.uniform(*np.log(_SHORT_PX)))
        width_px = np.exp(rng.uniform(np.log(0.8), np.log(length_px / _SLENDERNESS)))
        middle, angle = rng.uniform(0.1, 0.9, 2) * pixels.shape[0], rng.uniform(0, np.pi)
        reach = np.array([np.cos(angle), np.sin(angle)]) * length_px / 2
        stroke = crack_stroke(rng, tuple(middle - reach), tuple(middle + reach), width_px)
        taper = np.sin(np.linspace(0.2, np.pi - 0.2, len(stroke.points))) ** rng.uniform(0, 0.6)
        pixels, added = _drawn(rng, pixels, Stroke(stroke.points, stroke.widths_px * taper), width_px)
        label |= added
    return pixels, label


def _drawn(rng: np.random.Generator, pixels: Pixels, stroke: Stroke, width_px: float) -> tuple[Pixels, Mask]:
    coverage, label = cover(pixels.shape, stroke)
    return darken(pixels, crack_shade(rng, pixels, coverage, width_px)), label


def crack_shade(rng: np.random.Generator, pixels: Pixels, coverage: Floats, width_px: float) -> Floats:
    """The share of each pixel's light that cracks of this coverage take: uneven, and enough to show on this wall."""
    # A smooth wall shows a much fainter crack than a rough one does.
    faintest = np.clip(3.5 * _grain(pixels) + 0.12 + 0.03 * width_px, 0.2, 0.5)
    uneven = rng.uniform(0, 0.3 if width_px < 6 else 0.15) * mottle(rng, pixels.shape, rng.uniform(3, 9) + width_px / 2)
    depth = np.clip(rng.uniform(faintest, 0.9) * (1 + uneven), 0, 1)
    return cv2.GaussianBlur(coverage * depth.astype(np.float32), (0, 0), rng.uniform(0.3, 0.9))


def transplant(rng: np.random.Generator, donor: Pixels, label: Mask, pixels: Pixels) -> tuple[Pixels, Mask]:
    """Takes as much light from `pixels` as the donor's crack takes from its own wall, if it would show there."""
    grey = cv2.cvtColor(donor, cv2.COLOR_RGB2GRAY)
    wall = cv2.blur(cv2.medianBlur(cv2.resize(grey, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), 15), (3, 3))
    shade = 1 - (grey + np.float32(1)) / (cv2.resize(wall, grey.shape[::-1]) + np.float32(1))
    is_wide = cv2.erode(label, np.ones((_WIDEST_TRANSPLANT_PX,) * 2, np.uint8)).any()
    if is_wide or cv2.mean(shade, label)[0] < 0.06 + 2 * _grain(pixels):
        return pixels, np.zeros_like(label)
    near = cv2.GaussianBlur(cv2.dilate(label, np.ones((3, 3), np.uint8)), (0, 0), 1.2) / np.float32(255)
    return darken(pixels, np.maximum(shade, -0.1) * near * np.float32(rng.uniform(0.8, 1.1))), label


def _grain(pixels: Pixels) -> float:
    """How far pixels lie from their neighbours' mean, as a share of the light."""
    green = cv2.extractChannel(pixels, 1)
    return cv2.mean(cv2.absdiff(green, cv2.blur(green, (7, 7))))[0] / (cv2.mean(green)[0] + 1)
