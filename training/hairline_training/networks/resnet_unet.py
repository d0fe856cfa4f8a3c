"""The area model: the first three stages of ResNet-18, two of our own for context, and a light decoder."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hairline_training.networks.compact_unet import Residual
from hairline_training.networks.layers import Generator, convolution, logits_from

_RESNET_CHANNELS = (64, 128, 256)
_HINT_LEVEL = 2


class _BasicBlock(nn.Module):
    """Of He et al., under the names that published weights use."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = convolution(inputs, outputs, stride=stride)
        self.conv2, self.bn2 = convolution(outputs, outputs)
        self.downsample = convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        inner = functional.relu(self.bn1(self.conv1(features)))
        return functional.relu(self.bn2(self.conv2(inner)) + self.downsample(features))


class _ResNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = convolution(3, _RESNET_CHANNELS[0], 7, 2)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(_BasicBlock(narrow, wide), _BasicBlock(wide, wide))
            for narrow, wide in pairwise((_RESNET_CHANNELS[0], *_RESNET_CHANNELS))
        )

    def freeze_first_stage(self) -> None:
        """Edges and colours are the same in any photo, and this stage is the slowest to train."""
        for layer in (self.conv1, self.bn1, self.layer1):
            layer.requires_grad_(False)

    def forward(self, photos: Tensor) -> list[Tensor]:
        levels = [self.layer1(functional.max_pool2d(functional.relu(self.bn1(self.conv1(photos))), 3, 2, 1))]
        for layer in (self.layer2, self.layer3):
            levels.append(layer(levels[-1]))
        return levels


class _Adapter(nn.Module):
    """A small decoder for one kind that was added later. It can learn freely, since no other kind depends on it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(convolution(each, width, 1) for each in (width, *_RESNET_CHANNELS[:2]))
        self.merge = Residual(width)
        self.head = logits_from(width)

    def forward(self, decoded: Tensor, encoded: Sequence[Tensor]) -> Tensor:
        own, fine, coarse = (layer(each) for layer, each in zip(self.inputs, (decoded, *encoded[:2]), strict=True))
        return self.head(self.merge(functional.relu(own + fine + functional.interpolate(coarse, scale_factor=2.0))))


class ResNetUNet(Generator):
    """`channels` has the decoder's widths, from a quarter of the photo's size down. It answers at a quarter.

    The last `added_kinds` of its `kinds` have an adapter each.
    """

    def __init__(self, channels: Sequence[int], kinds: int, added_kinds: int = 0) -> None:
        super().__init__()
        self.size_multiple = 2 ** (len(channels) + 1)
        self.hint_channels = channels[_HINT_LEVEL]
        self.encoder = _ResNet()
        deep = channels[len(_RESNET_CHANNELS) :]
        self.stages = nn.ModuleList(
            nn.Sequential(convolution(narrow, wide, stride=2), nn.ReLU(), Residual(wide))
            for narrow, wide in pairwise((_RESNET_CHANNELS[-1], *deep))
        )
        self.laterals = nn.ModuleList(convolution(*pair, 1) for pair in zip(_RESNET_CHANNELS, channels, strict=False))
        self.narrowings = nn.ModuleList(convolution(wide, narrow, 1) for narrow, wide in pairwise(channels))
        self.doubling = nn.Upsample(scale_factor=2.0)
        self.merges = nn.ModuleList(Residual(width) for width in channels[:-1])
        self.head = logits_from(channels[0], kinds - added_kinds)
        self.adapters = nn.ModuleList(_Adapter(channels[0]) for _ in range(added_kinds))

    def forward(self, photos: Tensor) -> Tensor:
        return self.with_hint(photos)[0]

    def with_hint(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the features at a sixteenth of the size, which a teacher's can be compared with."""
        encoded = self.encoder(photos)
        features = encoded[-1]
        levels = [lateral(level) for lateral, level in zip(self.laterals, encoded, strict=True)]
        for stage in self.stages:
            features = stage(features)
            levels.append(features)
        for index in reversed(range(len(self.merges))):
            levels[index] = self.merges[index](self.doubling(self.narrowings[index](levels[index + 1])) + levels[index])
        logits = [self.head(levels[0]), *(adapter(levels[0], encoded) for adapter in self.adapters)]
        return torch.cat(logits, dim=1), levels[_HINT_LEVEL]

    def freeze_heads(self, are_frozen: Sequence[bool]) -> None:
        """Of these kinds, in the order of its answer."""
        heads = [each for name, each in self.named_modules() if name.endswith("head") and isinstance(each, nn.Conv2d)]
        rows = torch.split(torch.tensor(are_frozen), [head.out_channels for head in heads])
        for head, own in zip(heads, rows, strict=True):
            for weight in head.parameters():
                weight.register_hook(partial(_without_rows, own.nonzero()[:, 0]))  # type: ignore[no-untyped-call]


def _without_rows(rows: Tensor, gradient: Tensor) -> Tensor:
    return gradient.index_fill(0, rows.to(gradient.device), 0)
