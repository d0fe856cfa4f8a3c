"""CycleGAN's generator, of Zhu et al., which turns one kind of picture into another."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from hairline_training.networks.layers import Generator, per_photo_norm, start_gaussian


def _normed(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), per_photo_norm(outputs)]


class _Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)  # type: ignore[no-untyped-call]


class Translator(Generator):
    """Halves the size from each of `channels` to the next, has `blocks` residual blocks there, and comes back."""

    def __init__(self, channels: Sequence[int], blocks: int, inputs: int = 3, outputs: int = 1) -> None:
        super().__init__()
        self.size_multiple = 2 ** (len(channels) - 1)
        layers, widest = [*_normed(inputs, channels[0], 7), nn.ReLU()], channels[-1]
        for narrow, wide in pairwise(channels):
            layers += [*_normed(narrow, wide, stride=2), nn.ReLU()]
        layers += [_Residual(*_normed(widest, widest), nn.ReLU(), *_normed(widest, widest)) for _ in range(blocks)]
        for wide, narrow in pairwise(channels[::-1]):
            layers += [nn.ConvTranspose2d(wide, narrow, 3, 2, 1, 1, bias=False), per_photo_norm(narrow), nn.ReLU()]
        self.layers = nn.Sequential(*layers, nn.Conv2d(channels[0], outputs, 7, padding=3))
        start_gaussian(self)

    def forward(self, pictures: Tensor) -> Tensor:
        # The sigmoid of twice a value is its tanh, brought to [0, 1].
        return 2 * self.layers(pictures)
