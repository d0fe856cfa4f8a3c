"""The CycleGAN's batches: crack photos, and rendered crack shapes that belong to none of them."""

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels
from hairline_training.data.batches import Batch, Batches
from hairline_training.data.rendering import cover, crack_stroke
from hairline_training.recipe import Recipe

# Chosen by eye beside the unlabelled photos, from which the discriminator must not tell them.
_WIDTHS_PX = (1, 22)
_EMPTY, _BRANCHED = 0.15, 0.25
_HEALED_PX = 31


class UnpairedBatches(Batches):
    """Crack photos; the same with their dark lines healed; walls with no crack; and shapes."""

    def __init__(
        self, recipe: Recipe, cracked: Batches, sound: Batches | None, rank: int = 0, processes: int = 1
    ) -> None:
        super().__init__(recipe, rank, processes)
        self._cracked, self._sound = cracked, sound

    def __getitem__(self, step: int) -> Batch:
        rng, photos = self._rng(step, 1), self._cracked[step][0]
        healed = np.stack([_healed(photo) for photo in photos])
        shapes = np.stack([crack_shape(rng, photo.shape[0]) for photo in photos])
        walls = self._sound[step][0] if self._sound else healed
        return photos, healed, walls, shapes[:, None].astype(np.float32) / 255


def crack_shape(rng: np.random.Generator, size_px: int) -> Mask:
    """Mostly one crack right across; sometimes with a branch, and sometimes none."""
    shape = np.zeros((size_px, size_px), np.uint8)
    if rng.random() < _EMPTY:
        return shape
    width_px = np.exp(rng.uniform(*np.log(_WIDTHS_PX)))
    middle = rng.uniform(0.2, 0.8, 2) * size_px
    along, aside = size_px * np.exp(2j * np.pi * rng.random((2, 1))).view(float)
    strokes = [crack_stroke(rng, middle - along, middle + along, width_px)]
    if rng.random() < _BRANCHED:
        strokes.append(crack_stroke(rng, middle, middle + aside, max(1, width_px / 2)))
    return np.bitwise_or.reduce([cover(shape.shape, stroke)[1] for stroke in strokes])


def _healed(photo: Pixels) -> Pixels:
    """Paints the surroundings' colour over whatever is much darker than they are."""
    small = cv2.resize(photo, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    wall = cv2.resize(cv2.medianBlur(small, _HEALED_PX), photo.shape[1::-1])
    return np.where(photo < wall * np.float32(0.88), wall, photo)
