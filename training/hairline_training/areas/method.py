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
        assert recipe.areas
        known = dict(earlier.named_parameters()) if earlier and not recipe.areas.decoder_share else {}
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
        # The teacher costs more a crop than the model itself.
        self._seen_by_teacher = slice(max(1, round(recipe.areas.taught * recipe.schedule.batch / fabric.world_size)))

    def learn(self, learning_rate_factor: float, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        pixels, labels, weights = batch
        photos, wanted = as_network_input(pixels), self._recipe.losses
        with self._fabric.autocast():
            features = self._features(photos[self._seen_by_teacher])
        taught = self._teacher.network(features)
        own = _label_terms(taught, labels[self._seen_by_teacher], weights[self._seen_by_teacher])
        self._descend([self._teacher], losses.total(wanted, own), learning_rate_factor)
        logits, hint = self._generator.network(photos)
        terms = _label_terms(logits, labels, weights)
        logits, hint, weights = (each[self._seen_by_teacher] for each in (logits, hint, weights))
        # Where there is a label, the teacher counts for less.
        terms["distillation"] = losses.cross_entropy(logits, taught.detach().sigmoid(), 1 - 0.6 * weights)
        terms["features"] = 1 - functional.cosine_similarity(hint, features[-1]).mean()
        self._descend([self._generator], losses.total(wanted, terms), learning_rate_factor)
        return terms


def _label_terms(logits: Tensor, labels: Tensor, weights: Tensor) -> dict[str, Tensor]:
    by_kind = zip(*(each.unbind(1) for each in (logits, labels, weights)), strict=True)
    return {
        "cross_entropy": losses.cross_entropy(logits, labels, weights),
        "dice": torch.stack([losses.dice(*each) for each in by_kind]).mean(),
    }
