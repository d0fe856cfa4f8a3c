"""Snaps a rough loop, or a tap, to the outline of an area, by how its colour and grain differ from those round it."""

import cv2
import numpy as np

from hairline.core.arrays import Floats, Mask, Pixels, Points
from hairline.geometry.homography import mapped, similarity
from hairline.geometry.regions import Outlines, as_outline, regions_of
from hairline.imaging.resampling import Pyramid

# All chosen on `damaged-concrete/train` and on the spalls and leaks of `tunnels/train`; see benchmarks/snapping.py.
_WORKING_PX = 224
_SURROUNDINGS = 0.22  # of the loop's extent, to each side
# In shares of the loop's inner radius: how far inside it the outline tends to lie, and how far from there it may.
_INSET, _LEEWAY = 0.25, 0.15
_MOST_EVIDENCE, _ROUNDS = 2.5, 3
_NEIGHBOURS, _SAMPLES = 9, 500
_GUIDE_PX, _GUIDE_SOFTNESS = 9, 0.02
# A tap tries circles of these shares of the photo's shorter side.
_TAP_RADII = (0.06, 0.12, 0.22, 0.38, 0.6)


def snapped_to_loop(pixels: Pixels, loop: Points) -> Outlines:
    """Where nothing in it stands out, as with a hollow-sounding patch, it stays about as it was drawn."""
    crop, to_photo = _crop(Pyramid(pixels), loop)
    drawn = cv2.fillPoly(np.zeros(crop.shape[:2], np.uint8), [as_outline(mapped(np.linalg.inv(to_photo), loop))], 1)
    if not drawn.any() or drawn.all():
        return next(iter(regions_of(drawn, to_photo)), ())
    depth = _signed_depth(drawn)
    mask, _ = _segmented(_features(crop), (depth - _INSET) / _LEEWAY, depth > 0.4, depth < -0.02)
    return _solid(mask if mask.any() else drawn, to_photo)


def snapped_to_tap(pixels: Pixels, point: Points) -> Outlines:
    """Of what several circles round it give, that which stands out most and lies well within its circle."""
    best: Outlines = ()
    pyramid, best_merit = Pyramid(pixels), -np.inf
    for radius_px in np.multiply(_TAP_RADII, min(pixels.shape[:2])):
        crop, to_photo = _crop(pyramid, point + np.array([[-radius_px], [radius_px]]), 2 / 3)
        places = mapped(to_photo, np.indices(crop.shape[1::-1]).T)
        away = np.linalg.norm(places - point, axis=2) / radius_px
        if not (away > 1).any() or not (away < 0.25).any():
            continue
        prior = 3 * (away < 0.1) - 0.3 - 8 * np.maximum(away - 0.95, 0)
        mask, contrast = _segmented(_features(crop), prior, away < 0.25, away > 1)
        labels = cv2.connectedComponents(mask)[1]
        mask = ((labels == labels.flat[away.argmin()]) & (mask > 0)).astype(np.uint8)
        merit = contrast - 3 * mask[(away > 0.9) & (away < 1)].mean()
        if mask.any() and merit > best_merit:
            best, best_merit = _solid(mask, to_photo), merit
    return best


def _crop(pyramid: Pyramid, points: Points, zoom: float = 1) -> tuple[Pixels, Floats]:
    """Round these points, small; and the mapping from it to the photo."""
    size, rim_px = np.array(pyramid.level(0).shape[1::-1]), _SURROUNDINGS * np.ptp(points, axis=0).max() + 8
    low = np.clip(points.min(axis=0) - rim_px, 0, size - 1)
    high = np.clip(points.max(axis=0) + rim_px, low + 1, size)
    step_px = max(1, float(np.sqrt((high - low).prod())) / (zoom * _WORKING_PX))
    factor = 2 ** int(np.log2(step_px))
    (left, top), (right, bottom) = (low // factor).astype(int), np.ceil(high / factor).astype(int)
    part = pyramid.level(int(np.log2(step_px)))[top:bottom, left:right]
    small = cv2.resize(
        part,
        np.maximum(np.rint(np.multiply(part.shape[1::-1], factor / step_px)), 1).astype(int).tolist(),
        interpolation=cv2.INTER_AREA,
    )
    x, y = np.divide(part.shape[1::-1], small.shape[1::-1]) * factor
    return small, similarity((left * factor - 0.5, top * factor - 0.5)) @ np.diag([x, y, 1]) @ similarity((0.5, 0.5))


def _features(crop: Pixels) -> Floats:
    """Lightness, two of colour, and the strength of fine and of coarse grain, each of unit spread."""
    lab = cv2.cvtColor(crop.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    light = np.log(lab[..., 0] + 8)
    grains = [
        np.log(cv2.GaussianBlur(np.abs(light - cv2.GaussianBlur(light, (0, 0), sigma)), (0, 0), 1 + sigma) + 0.004)
        for sigma in (1, 2.5)
    ]
    features = np.dstack([cv2.GaussianBlur(lab, (0, 0), 1.5), *grains])
    return (
        (features - features.mean(axis=(0, 1))) / (features.std(axis=(0, 1)) + np.array([1, 1, 1, 0.1, 0.1]))
    ).astype(np.float32)


def _segmented(features: Floats, prior: Floats, inside: Floats, outside: Floats) -> tuple[Mask, float]:
    """By the nearest neighbours among samples from each side, which are taken anew from each round's result.

    `prior` is in log odds. The second value says how plainly the two sides differ along the outline.
    """
    coarse, rng = features[::2, ::2], np.random.default_rng(0)
    mask, sure_outside, evidence = inside.astype(np.uint8), outside, np.zeros_like(prior)
    for _ in range(_ROUNDS):
        if not (inside.any() and outside.any()):
            break
        samples = np.concatenate([rng.choice(features[side], _SAMPLES) for side in (inside, outside)])
        index = cv2.flann.Index(samples, {"algorithm": 1, "trees": 1})
        nearest = np.asarray(
            index.knnSearch(coarse.reshape(-1, coarse.shape[2]), _NEIGHBOURS, params={"checks": 16})[0]
        )
        share = cv2.resize((nearest < _SAMPLES).mean(axis=1).reshape(coarse.shape[:2]), prior.shape[::-1])
        evidence = _guided(_MOST_EVIDENCE * (2 * share - 1), features[..., 0])
        mask = (evidence + prior > 0).astype(np.uint8)
        inside = cv2.erode(mask, np.ones((5, 5), np.uint8)) > 0
        outside = sure_outside | (cv2.dilate(mask, np.ones((5, 5), np.uint8)) == 0)
    near = np.ones((13, 13), np.uint8)
    within, beyond = mask > cv2.erode(mask, near), cv2.dilate(mask, near) > mask
    return mask, float(evidence[within].mean() - evidence[beyond].mean()) if within.any() and beyond.any() else 0


def _guided(values: Floats, guide: Floats) -> Floats:
    """He et al.'s guided filter, which smooths them up to the guide's edges."""

    def mean(each: Floats) -> Floats:
        return cv2.blur(each, (_GUIDE_PX, _GUIDE_PX))

    slope = (mean(guide * values) - mean(guide) * mean(values)) / (mean(guide**2) - mean(guide) ** 2 + _GUIDE_SOFTNESS)
    return mean(slope) * guide + mean(mean(values) - slope * mean(guide))


def _signed_depth(mask: Mask) -> Floats:
    """From its outline, positive inside, as a share of the greatest."""
    inward, outward = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (mask, 1 - mask))
    return (inward - outward) / inward.max()


def _solid(mask: Mask, to_photo: Floats) -> Outlines:
    """Its largest part, without holes."""
    return next(iter(regions_of(mask, to_photo)), ())[:1]
