"""Trains the area model on labels, and on a teacher's answers and features for every photo and kind."""

from collections.abc import Sequence

import torch
from lightning_fabric import Fabric
from torch import Tensor, nn
from torch.nn import functional

from hairline_training import losses
from hairline_training.learner import Method
from hairline_training.networks.layers import as_network_input
from hairline_training.networks.resnet_unet import ResNetUNet
from hairline_training.recipe import Recipe

# Each step takes a known kind's weights this share of the way back to where they began, as in Li et al.'s L2-SP.
_PULL = 0.6
# Along the side of a mixed crop.
_PATCHES = 4


class _Hinted(nn.Module):
    """The model with the regressor of Romero et al.'s FitNets, which is not kept."""

    def __init__(self, network: ResNetUNet, channels: int) -> None:
        super().__init__()
        self.network = network
        self.regressor = nn.Conv2d(network.hint_channels, channels, 1)

    def forward(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        logits, hint = self.network.with_hint(photos)
        return logits, self.regressor(hint)


class OnLabels(Method):
    """Where nothing is labelled, the model keeps to what the `earlier` one says of the kinds that it knew."""

    def __init__(self, fabric: Fabric, recipe: Recipe, generator: ResNetUNet, earlier: ResNetUNet | None) -> None:
        super().__init__(fabric, recipe, generator)
        self._earlier = earlier and earlier.to(fabric.device).requires_grad_(False).eval()
        known = (
            dict(earlier.named_parameters()) if earlier and not (recipe.areas and recipe.areas.trains_decoder) else {}
        )
        self._known = [
            (each, known[name]) for name, each in generator.named_parameters() if name in known and each.requires_grad
        ]
        for layer in generator.modules() if earlier else ():
            if isinstance(layer, nn.BatchNorm2d) and not layer.weight.requires_grad:
                # A few photos of one site would replace the statistics of all the others.
                layer.eval()

    def learn(self, learning_rate_factor: float, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        pixels, labels, weights = batch
        photos = as_network_input(pixels)
        logits = self._generator.network(photos)
        terms = _label_terms(logits, labels, weights)
        if self._earlier:
            taught = self._earlier(photos).sigmoid()
            known = slice(taught.shape[1])
            terms["distillation"] = losses.cross_entropy(logits[:, known], taught, 1.01 - weights[:, known])
        self._descend([self._generator], losses.total(self._recipe.losses, terms), learning_rate_factor)
        with torch.no_grad():
            for weight, before in self._known:
                weight.lerp_(before, _PULL * learning_rate_factor)
        return terms


class Distilled(Method):
    def __init__(self, fabric: Fabric, recipe: Recipe, generator: ResNetUNet) -> None:
        # Importing transformers takes seconds, and fine-tuning does without it.
        from hairline_training.areas.pretrained import FrozenFeatures, TeacherHead

        assert recipe.areas and recipe.areas.teacher
        self._features = FrozenFeatures(recipe.areas.teacher).to(fabric.device)
        super().__init__(fabric, recipe, _Hinted(generator, self._features.channels))
        self._teacher = self._add_generator("teacher", TeacherHead(self._features.channels, len(recipe.areas.kinds)))

    def learn(self, learning_rate_factor: float, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        pixels, labels, weights = batch
        photos, wanted, labelled = as_network_input(pixels), self._recipe.losses, slice(len(labels))
        photos = torch.cat([photos, _mixed(photos)]).contiguous(memory_format=torch.channels_last)
        with self._fabric.autocast():
            features = self._features(photos)
        taught = self._teacher.network(features)
        own = _label_terms(taught[labelled], labels, weights)
        self._descend([self._teacher], losses.total(wanted, own), learning_rate_factor)
        logits, hint = self._generator.network(photos)
        terms = _label_terms(logits[labelled], labels, weights)
        # Where there is a label, the teacher counts for less.
        trust = torch.cat([1 - 0.6 * weights, torch.ones_like(weights)])
        terms["distillation"] = losses.cross_entropy(logits, taught.detach().sigmoid(), trust)
        terms["features"] = 1 - functional.cosine_similarity(hint, features[-1]).mean()
        self._descend([self._generator], losses.total(wanted, terms), learning_rate_factor)
        return terms


def _mixed(photos: Tensor) -> Tensor:
    """Each crop with patches of another showing through, in new colours. Only the teacher can label these.

    From the few spalls alone the model would learn those by heart, and not how the teacher judges what is new.
    """
    count, device = len(photos), photos.device
    patches = torch.randn(count, 1, _PATCHES, _PATCHES, device=device)
    sharpness = 30 ** torch.rand(count, 1, 1, 1, device=device)
    share = (sharpness * functional.interpolate(patches, photos.shape[2:], mode="bicubic")).sigmoid()
    mixed = photos.flip(3).lerp(photos.roll(1, 0).transpose(2, 3), share)
    gains = (0.08 * torch.randn(count, 3, 1, 1, device=device) + 0.2 * torch.randn_like(sharpness)).exp()
    return ((mixed + 1) * gains - 1).clamp(-1, 1)


def _label_terms(logits: Tensor, labels: Tensor, weights: Tensor) -> dict[str, Tensor]:
    by_kind = zip(*(each.unbind(1) for each in (logits, labels, weights)), strict=True)
    return {
        "cross_entropy": losses.cross_entropy(logits, labels, weights),
        "dice": torch.stack([losses.dice(*each) for each in by_kind]).mean(),
    }
