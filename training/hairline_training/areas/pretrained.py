"""The published networks that the area model starts from and learns from. Both come from Hugging Face."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from hairline_training.networks.layers import convolution, logits_from
from hairline_training.networks.resnet_unet import ResNetUNet

_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_HINT_STRIDE = 16
_LAYERS_READ = 4
_HEAD_CHANNELS = 192


def start_encoder(network: ResNetUNet, name: str) -> None:
    """Its batch norms take up the difference between ImageNet's scaling of a photo and ours."""
    published = load_file(hf_hub_download(name, "model.safetensors"))
    network.encoder.load_state_dict({key: published[key] for key in network.encoder.state_dict()})


class FrozenFeatures(nn.Module):
    """The patch features of a vision transformer such as DINOv2, at a sixteenth of the photo's size."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.network = AutoModel.from_pretrained(name).requires_grad_(False).eval()
        self.channels = self.network.config.hidden_size

    @torch.no_grad()
    def forward(self, photos: Tensor) -> list[Tensor]:
        """Of several layers, the last one last."""
        cells = [side // _HINT_STRIDE for side in photos.shape[2:]]
        photos = functional.interpolate(
            photos, [self.network.config.patch_size * each for each in cells], mode="bilinear"
        )
        mean, spread = (photos.new_tensor(each)[:, None, None] for each in (_IMAGENET_MEAN, _IMAGENET_SPREAD))
        layers = self.network(((photos + 1) / 2 - mean) / spread, output_hidden_states=True).hidden_states[1:]
        step = len(layers) // _LAYERS_READ
        return [
            self.network.layernorm(layer[:, 1:]).unflatten(1, cells).permute(0, 3, 1, 2)
            for layer in layers[step - 1 :: step]
        ]


class TeacherHead(nn.Module):
    """Turns frozen features into logits at a quarter of the photo's size."""

    def __init__(self, channels: int, kinds: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Dropout2d(0.15),
            convolution(_LAYERS_READ * channels, _HEAD_CHANNELS, 1),
            nn.ReLU(),
            convolution(_HEAD_CHANNELS, _HEAD_CHANNELS),
            nn.ReLU(),
            logits_from(_HEAD_CHANNELS, 4 * kinds),
            nn.PixelShuffle(2),
            nn.Upsample(scale_factor=2.0, mode="bilinear"),
        )

    def forward(self, features: list[Tensor]) -> Tensor:
        return self.layers(torch.cat(features, dim=1))
