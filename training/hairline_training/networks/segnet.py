"""SegNet, of Badrinarayanan, Kendall and Cipolla: the hierarchical CNN paper's other baseline."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from hairline_training.networks.layers import Generator, logits_from, vgg_stage


class SegNet(Generator):
    """VGG stages of `channels` and `blocks` convolutions, and their mirror. Only pooling indices cross between them."""

    def __init__(self, channels: Sequence[int], blocks: Sequence[int]) -> None:
        super().__init__()
        self.size_multiple = 2 ** len(channels)
        stages = [
            [narrow, *[wide] * count] for (narrow, wide), count in zip(pairwise([3, *channels]), blocks, strict=True)
        ]
        self.downs = nn.ModuleList(vgg_stage(*widths) for widths in stages)
        self.ups = nn.ModuleList(vgg_stage(*widths[::-1]) for widths in [*stages[:0:-1], stages[0][1:]])
        self.head = logits_from(channels[0])

    def forward(self, features: Tensor) -> Tensor:
        places = []
        for down in self.downs:
            features, indices = functional.max_pool2d(down(features), 2, return_indices=True)
            places.append(indices)
        for up in self.ups:
            features = up(unpool(features, places.pop()))
        return self.head(features)


def unpool(features: Tensor, indices: Tensor) -> Tensor:
    """As `max_unpool2d`, which does not export to ONNX."""
    count, channels, height, width = features.shape
    values, places = (each.permute(0, 2, 3, 1).flatten(1, 2) for each in (features, indices))
    spread = values.new_zeros(count, 4 * height * width, channels).scatter(1, places, values)
    return spread.reshape(count, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)
