"""The hierarchical CNN paper's network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hairline_training.networks.layers import Generator, logits_from, vgg_stage


class HierarchicalNet(Generator):
    """VGG stages of `channels` and `blocks` convolutions. Gives the fused output, then each stage's side output."""

    def __init__(self, channels: Sequence[int], blocks: Sequence[int]) -> None:
        super().__init__()
        self.size_multiple = 2 ** (len(channels) - 1)
        self.stages = nn.ModuleList(
            vgg_stage(narrow, *[wide] * count)
            for (narrow, wide), count in zip(pairwise([3, *channels]), blocks, strict=True)
        )
        # The refinement: each cell draws its own pixels, where interpolation would blur them.
        self.sides = nn.ModuleList(
            nn.Sequential(logits_from(wide, 4**level, 3 if level else 1), nn.PixelShuffle(2**level))
            for level, wide in enumerate(channels)
        )
        self.fusion = nn.Conv2d(len(channels), 1, 1)
        nn.init.constant_(self.fusion.weight, 1 / len(channels))

    def forward(self, features: Tensor) -> Tensor:
        sides = []
        for level, (stage, side) in enumerate(zip(self.stages, self.sides, strict=True)):
            features = stage(functional.max_pool2d(features, 2) if level else features)
            sides.append(side(features))
        stacked = torch.cat(sides, dim=1)
        return torch.cat([self.fusion(stacked), stacked], dim=1)
