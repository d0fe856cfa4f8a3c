"""The hierarchical CNN paper's baseline: a U-Net of residual units."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hairline_training.networks.layers import Generator, convolution, logits_from, vgg_stage


class _Unit(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.path = nn.Sequential(vgg_stage(inputs, outputs), convolution(outputs, outputs))
        self.shortcut = nn.Conv2d(inputs, outputs, 1, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(self.path(features) + self.shortcut(features))


class ResidualUNet(Generator):
    """The last of `channels` is the bottleneck's."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.size_multiple = 2 ** (len(channels) - 1)
        self.downs = nn.ModuleList(_Unit(*pair) for pair in pairwise([3, *channels]))
        self.ups = nn.ModuleList(_Unit(wide + narrow, narrow) for wide, narrow in pairwise(channels[::-1]))
        self.head = logits_from(channels[0], size=1)

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for level, down in enumerate(self.downs):
            features = down(functional.max_pool2d(features, 2) if level else features)
            skips.append(features)
        for up, skip in zip(self.ups, skips[-2::-1], strict=True):
            features = up(torch.cat([functional.interpolate(features, scale_factor=2.0), skip], dim=1))
        return self.head(features)
