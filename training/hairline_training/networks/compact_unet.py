"""The default generator: a U-Net that computes nothing at the photo's full size."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from hairline_training.networks.layers import Generator, convolution, logits_from

# The head works at a quarter of the photo's size and unfolds each cell into 4 x 4 pixels.
HEAD_STRIDE = 4


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = convolution(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.convolution(features))


class CompactUNet(Generator):
    """`channels` has the stem's width, then one for each stage, and each halves the size.

    `blocks` has each stage's count of residual blocks.
    """

    def __init__(self, channels: Sequence[int], blocks: Sequence[int]) -> None:
        super().__init__()
        self.size_multiple = 2 ** len(channels)
        self.stem = nn.Sequential(convolution(3, channels[0], 4, 2), nn.ReLU())
        self.stages = nn.ModuleList(
            nn.Sequential(
                convolution(narrow, wide, stride=2),
                nn.ReLU(),
                *(Residual(wide) for _ in range(count)),
            )
            for (narrow, wide), count in zip(pairwise(channels), blocks, strict=True)
        )
        upward = list(pairwise(reversed(channels[1:])))
        self.narrowings = nn.ModuleList(convolution(wide, narrow, 1) for wide, narrow in upward)
        self.doubling = nn.Upsample(scale_factor=2.0)
        self.merges = nn.ModuleList(Residual(narrow) for _, narrow in upward)
        self.head = logits_from(channels[1], HEAD_STRIDE**2)

    def forward(self, photos: Tensor) -> Tensor:
        features = self.stem(photos)
        skips = []
        for stage in self.stages:
            features = stage(features)
            skips.append(features)
        skips.pop()
        for narrowing, merge in zip(self.narrowings, self.merges, strict=True):
            features = merge(self.doubling(narrowing(features)) + skips.pop())
        return functional.pixel_shuffle(self.head(features), HEAD_STRIDE)
