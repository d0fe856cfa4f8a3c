"""Layers of the compact U-Net in forms that give the same numbers, and that onnxruntime computes faster in int8.

It works with the channel last, so the permutations here cancel and the reshapes move nothing.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from hairline_training.networks.compact_unet import CompactUNet

_GROUP_PX = 4


def quicken(generator: CompactUNet) -> None:
    """In place, and for export only."""
    convolution, norm = generator.eval().stem[0].children()
    generator.set_submodule("stem", _GroupedStem(fuse_conv_bn_eval(convolution, norm)))  # type: ignore[type-var, arg-type]
    generator.set_submodule("doubling", _Repeated())


class _GroupedStem(nn.Module):
    """The quick kernels need channels in fours, so it reads four pixels as one, and gives two answers as one."""

    def __init__(self, stem: nn.Conv2d) -> None:
        super().__init__()
        assert stem.bias is not None
        # Over three groups, the two answers' windows start one pixel before the middle group, and one pixel into it.
        placed = torch.cat([functional.pad(stem.weight, (left, 2 * _GROUP_PX - left)) for left in (3, 5)])
        self.weight = nn.Parameter(torch.unflatten(placed, 3, (3, _GROUP_PX)).permute(0, 4, 1, 2, 3).flatten(1, 2))
        self.bias = nn.Parameter(stem.bias.repeat(2))

    def forward(self, photos: Tensor) -> Tensor:
        groups = _regrouped(photos, self.weight.shape[1])
        answers = functional.relu(functional.conv2d(groups, self.weight, self.bias, stride=(2, 1), padding=1))
        return _regrouped(answers, len(self.bias) // 2)


class _Repeated(nn.Module):
    """Doubles the size a whole pixel at a time, where `Resize` goes channel by channel."""

    def forward(self, features: Tensor) -> Tensor:
        pixels = features.permute(0, 2, 3, 1)
        rows, columns = (torch.arange(2 * size) // 2 for size in pixels.shape[1:3])
        return pixels.index_select(2, columns).index_select(1, rows).permute(0, 3, 1, 2)


def _regrouped(features: Tensor, channels: int) -> Tensor:
    rows = features.permute(0, 2, 3, 1)
    return rows.reshape(1, rows.shape[1], -1, channels).permute(0, 3, 1, 2)
