"""The CycleGAN's second generator, from a crack's shape to a photo."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hairline_training.networks.translator import Translator

_NOISE_SPANS_PX = (4, 16, 128)
# How far past its shape a crack may darken the wall.
_SPILL_PX = 2


class FreePainter(nn.Module):
    """The paper's: it has to invent the wall too."""

    def __init__(self, channels: Sequence[int], blocks: int) -> None:
        super().__init__()
        self.translator = Translator(channels, blocks, inputs=1, outputs=3)

    def forward(self, shapes: Tensor, _walls: Tensor) -> Tensor:
        return self.translator(shapes * 2 - 1).sigmoid() * 2 - 1


class WallPainter(nn.Module):
    """Takes light from a given wall, along the shape. So no wall's texture needs to be hidden in a mask."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(4 + len(_NOISE_SPANS_PX), channels[0], 4, 2, 1), nn.LeakyReLU(0.2)]
        for narrow, wide in pairwise(channels):
            layers += [nn.Conv2d(narrow, wide, 3, padding=1), nn.LeakyReLU(0.2)]
        self.layers = nn.Sequential(*layers, nn.Conv2d(channels[-1], 4, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, shapes: Tensor, walls: Tensor) -> Tensor:
        count, _, size, _ = shapes.shape
        knots = (
            torch.randn(count, 1, size // span + 1, size // span + 1, device=shapes.device) for span in _NOISE_SPANS_PX
        )
        noise = [functional.interpolate(each, size, mode="bilinear") for each in knots]
        given = torch.cat([shapes * 2 - 1, walls, *noise], dim=1).contiguous(memory_format=torch.channels_last)
        reach = torch.maximum(shapes, functional.avg_pool2d(shapes, 2 * _SPILL_PX + 1, 1, _SPILL_PX))
        return (walls + 1) * (1 - reach * self.layers(given).sigmoid()) - 1
