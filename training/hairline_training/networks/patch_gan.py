"""The discriminator of Pix2Pix and CycleGAN."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from hairline_training.networks.layers import start_gaussian


class PatchGAN(nn.Module):
    """Says, patch by patch, whether a picture, or a photo with its mask, is real. Four layers see 70 x 70 px."""

    def __init__(self, inputs: int, channels: Sequence[int]) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv2d(inputs, channels[0], 4, 2, 1), nn.LeakyReLU(0.2)]
        for index, (narrow, wide) in enumerate(pairwise(channels), start=2):
            stride = 1 if index == len(channels) else 2
            layers += [nn.Conv2d(narrow, wide, 4, stride, 1, bias=False), nn.BatchNorm2d(wide), nn.LeakyReLU(0.2)]
        self.layers = nn.Sequential(*layers, nn.Conv2d(channels[-1], 1, 4, 1, 1))
        start_gaussian(self)

    def forward(self, *pictures: Tensor) -> Tensor:
        return self.layers(torch.cat(pictures, dim=1).contiguous(memory_format=torch.channels_last))
