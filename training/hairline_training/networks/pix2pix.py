"""The Pix2Pix paper's generator."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hairline_training.networks.layers import Generator, per_photo_norm, start_gaussian

# Of the paper's eight levels, that leaves three with dropout.
_LEVELS_WITHOUT_DROPOUT = 5


class Pix2PixUNet(Generator):
    """A U-Net of 4 x 4 convolutions with stride 2, and a level for each of `channels`."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.size_multiple = 2 ** len(channels)
        bottom = len(channels) - 1
        self.downs = nn.ModuleList([nn.Sequential(nn.Conv2d(3, channels[0], 4, 2, 1), nn.LeakyReLU(0.2))])
        self.ups = nn.ModuleList()
        for level in range(1, bottom + 1):
            narrow, wide = channels[level - 1 : level + 1]
            after = [nn.ReLU()] if level == bottom else [per_photo_norm(wide), nn.LeakyReLU(0.2)]
            self.downs.append(nn.Sequential(nn.Conv2d(narrow, wide, 4, 2, 1, bias=level == bottom), *after))
            up = nn.ConvTranspose2d(wide if level == bottom else 2 * wide, narrow, 4, 2, 1, bias=False)
            dropout = [nn.Dropout(0.5)] if level >= _LEVELS_WITHOUT_DROPOUT else []
            self.ups.insert(0, nn.Sequential(up, per_photo_norm(narrow), *dropout, nn.ReLU()))
        self.head = nn.ConvTranspose2d(2 * channels[0], 1, 4, 2, 1)
        start_gaussian(self)

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for down in self.downs:
            features = down(features)
            skips.append(features)
        for up, skip in zip(self.ups, skips[-2::-1], strict=True):
            features = torch.cat([up(features), skip], dim=1)
        # The paper's tanh draws an inverted mask, with crack at -1. This is that picture as a logit.
        return -2 * self.head(features)
