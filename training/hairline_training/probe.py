"""A fixed sample of crops, by which a generator is judged while it learns."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from torch import Tensor

from hairline.core.arrays import Pixels
from hairline_training import losses
from hairline_training.data.folders import LabelledPhoto
from hairline_training.data.supply import plain_batches
from hairline_training.networks.guided_filter import GuidedFilter
from hairline_training.networks.layers import Generator, as_network_input
from hairline_training.recipe import Recipe

_PHOTOS = 64
_PIXELS = 3e6
_SHOWN = 8
_CUTS, _RADII_PX, _EPSILONS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.9), (1, 2, 4, 8), (1e-4, 1e-3, 1e-2, 1e-1)


class Probe:
    def __init__(self, recipe: Recipe, photos: Sequence[LabelledPhoto]) -> None:
        batches = plain_batches(recipe, photos[:: len(photos) // _PHOTOS + 1])
        count = min(4 * len(photos), round(_PIXELS / recipe.crops.size_px**2))
        parts = zip(*(batches[step] for step in range(count // recipe.schedule.batch + 1)), strict=True)
        self._pixels, self._labels, self._weights = (torch.from_numpy(np.concatenate(each)) for each in parts)
        self.is_labelled = photos[0].label is not None

    def logits(self, generator: Generator) -> Tensor:
        device, was_training = next(generator.parameters()).device, generator.training
        generator.eval()
        with torch.no_grad():
            parts = [generator(as_network_input(part.to(device))).cpu() for part in torch.split(self._pixels, 4)]
        generator.train(was_training)
        return torch.cat(parts)

    def loss(self, logits: Tensor) -> float:
        return losses.dice(logits[:, :1], self._labels, self._weights).item()

    def picture(self, logits: Tensor) -> Pixels:
        """Rows of photos, their labels if there are any, and the predictions."""
        masks = [*([self._labels] if self.is_labelled else []), logits[:_SHOWN, :1].sigmoid()]
        rows = [self._pixels, *((255 * each).byte().permute(0, 2, 3, 1).expand(-1, -1, -1, 3) for each in masks)]
        framed = (np.pad(row[:_SHOWN], ((0, 0), (2, 2), (2, 2), (0, 0)), constant_values=128) for row in rows)
        return np.vstack([np.hstack(list(row)) for row in framed])

    def best_filter(self, generator: Generator) -> GuidedFilter:
        probabilities = self.logits(generator)[:, :2].sigmoid()

        def pixel_f1(refine: GuidedFilter) -> float:
            found = refine(probabilities) > 0.5
            return float(2 * (found * self._labels).sum() / (found.sum() + self._labels.sum() + 1))

        cut = max((GuidedFilter(cut, _RADII_PX[1], _EPSILONS[2]) for cut in _CUTS), key=pixel_f1).cut
        return max((GuidedFilter(cut, *values) for values in product(_RADII_PX, _EPSILONS)), key=pixel_f1)
