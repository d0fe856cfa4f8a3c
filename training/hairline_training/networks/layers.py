"""What several networks are built from."""

from itertools import pairwise

from torch import Tensor, nn

# About 2% of labelled pixels are crack; starting there spares the first steps a large loss.
_PRIOR_LOGIT = -4.0


class Generator(nn.Module):
    """Maps photos in [-1, 1] to crack logits of the same size. Channel 0 is the answer, and any other a side output."""

    size_multiple: int  # of a photo's height and width


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
    )


def vgg_stage(*channels: int) -> nn.Sequential:
    """A convolution, batch norm and ReLU from each width to the next."""
    return nn.Sequential(*(nn.Sequential(convolution(*pair), nn.ReLU(inplace=True)) for pair in pairwise(channels)))


def logits_from(inputs: int, outputs: int = 1, size: int = 3) -> nn.Conv2d:
    head = nn.Conv2d(inputs, outputs, size, padding=size // 2)
    assert head.bias is not None
    nn.init.constant_(head.bias, _PRIOR_LOGIT)
    return head


def per_photo_norm(channels: int) -> nn.GroupNorm:
    """Batch norm with a batch of one, in training and after it. InstanceNorm2d would leave channels-last."""
    return nn.GroupNorm(channels, channels)


def start_gaussian(network: nn.Module) -> None:
    for kernel in network.parameters():
        if kernel.ndim > 1:
            nn.init.normal_(kernel, std=0.02)


def as_network_input(pixels: Tensor) -> Tensor:
    """Bytes with the channel last to [-1, 1] with the channel first."""
    return pixels.permute(0, 3, 1, 2).float() * (2 / 255) - 1
