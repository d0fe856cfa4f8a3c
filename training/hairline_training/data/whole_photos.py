"""Batches as the papers make them: each photo whole, once an epoch, squeezed into a square."""

from collections.abc import Sequence

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels
from hairline_training.data.batches import Batch, Batches
from hairline_training.data.folders import LabelledPhoto
from hairline_training.data.pairs import squeezed
from hairline_training.recipe import Recipe

_JITTER = 286 / 256
_TURNS = 12


class WholePhotoBatches(Batches):
    """Photos, labels and loss weights."""

    def __init__(self, recipe: Recipe, photos: Sequence[LabelledPhoto], rank: int = 0, processes: int = 1) -> None:
        super().__init__(recipe, rank, processes)
        self._photos = photos

    def __getitem__(self, step: int) -> Batch:
        rng, crops = self._rng(step), self._recipe.crops
        vary = jittered if crops.method == "jitter" else rotated
        first = (step * self._processes + self._rank) * self._count
        varied = [vary(rng, *self._photo(first + each).read(), crops.size_px) for each in range(self._count)]
        labels = np.stack([label for _, label in varied])[:, None].astype(np.float32) / 255
        return np.stack([pixels for pixels, _ in varied]), labels, np.ones_like(labels)

    def _photo(self, turn: int) -> LabelledPhoto:
        epoch, place = divmod(turn, len(self._photos))
        order = np.random.default_rng([self._recipe.seed, epoch]).permutation(len(self._photos))
        return self._photos[int(order[place])]


def jittered(rng: np.random.Generator, pixels: Pixels, label: Mask, size_px: int) -> tuple[Pixels, Mask]:
    """The Pix2Pix paper's: a little too large, cut back at random, and mirrored half the time."""
    larger_px = round(size_px * _JITTER)
    pixels, label = squeezed(pixels, label, larger_px)
    top, left = rng.integers(larger_px - size_px + 1, size=2)
    window = np.s_[top : top + size_px, left : left + size_px]
    return _mirrored(rng, pixels[window], label[window])


def rotated(rng: np.random.Generator, pixels: Pixels, label: Mask, size_px: int) -> tuple[Pixels, Mask]:
    """The paper's: one of 12 turns, cut to the largest rectangle inside it, with flips, colour and noise."""
    angle, extent = 360 / _TURNS * int(rng.integers(_TURNS)), np.array(label.shape[::-1])
    inner = np.maximum(1, np.round(inner_rectangle(extent[0], extent[1], angle))).astype(int)
    warp = cv2.getRotationMatrix2D(tuple((extent - 1) / 2), angle, 1)
    warp[:, 2] += (inner - extent) / 2
    pixels, label = (
        cv2.warpAffine(each, warp, tuple(inner), borderMode=cv2.BORDER_REPLICATE) for each in (pixels, label)
    )
    pixels, label = _mirrored(rng, *squeezed(pixels, label, size_px))
    gain = np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.04, 3))
    changed = pixels * gain + rng.normal(0, rng.uniform(0, 5), pixels.shape)
    return np.clip(changed + 0.5, 0, 255).astype(np.uint8), label


def inner_rectangle(width: float, height: float, angle: float) -> tuple[float, float]:
    """The largest upright rectangle inside one that is turned by `angle` degrees."""
    sine, cosine = abs(np.sin(np.radians(angle))), abs(np.cos(np.radians(angle)))
    short, long = sorted((width, height))
    if short <= 2 * sine * cosine * long + 1e-9:
        # Only the long sides touch it.
        sides = short / 2 / sine, short / 2 / cosine
        return sides if width >= height else sides[::-1]
    double = cosine**2 - sine**2
    return (width * cosine - height * sine) / double, (height * cosine - width * sine) / double


def _mirrored(rng: np.random.Generator, pixels: Pixels, label: Mask) -> tuple[Pixels, Mask]:
    return (cv2.flip(pixels, 1), cv2.flip(label, 1)) if rng.random() < 0.5 else (pixels, label)
