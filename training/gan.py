"""A generator and its conditional discriminator, and one step of their training."""

from collections.abc import Sequence
from typing import Any

import torch
from lightning_fabric import Fabric
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from training import losses
from training.networks.compact_unet import CompactUNet
from training.networks.patch_gan import PatchGAN
from training.optimisers import KernelMuon
from training.recipe import Recipe
from training.weights import Start

_WARM_UP_STEPS = 200
# The rate holds, then falls to zero over this last share of the run. So until then a run can
# be lengthened with `--steps` and ends as if it had been planned so.
_DECAY_SHARE = 0.6


def as_network_input(pixels: Tensor) -> Tensor:
    """Bytes with the channel last to [-1, 1] with the channel first."""
    return pixels.permute(0, 3, 1, 2).float() * (2 / 255) - 1


class ConditionalGAN:
    def __init__(self, fabric: Fabric, recipe: Recipe, start: Start | None) -> None:
        self._fabric = fabric
        self._recipe = recipe
        generator = CompactUNet(recipe.generator.channels, recipe.generator.blocks)
        if start:
            start.load_into(generator)
        self.generator = self._set_up(generator)
        self.discriminator = self._set_up(PatchGAN(recipe.discriminator.channels))
        kernels = [each for each in self.generator.parameters() if each.ndim > 1]
        offsets = [each for each in self.generator.parameters() if each.ndim == 1]
        # Muon reaches AdamW's loss in about half the steps.
        self._generator_optimisers = [
            KernelMuon(kernels, recipe.schedule.weight_decay),
            AdamW(offsets, betas=(0.9, 0.99), weight_decay=0, fused=True),
        ]
        self._discriminator_optimisers = [AdamW(self.discriminator.parameters(), betas=(0.5, 0.999), fused=True)]

    def _set_up(self, network: nn.Module) -> Any:
        network = network.to(self._fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return self._fabric.setup_module(network)

    def state(self) -> dict[str, Any]:
        optimisers = [*self._generator_optimisers, *self._discriminator_optimisers]
        return {
            "generator": self.generator,
            "discriminator": self.discriminator,
            **{f"optimiser_{number}": optimiser for number, optimiser in enumerate(optimisers)},
        }

    def learn(self, step: int, steps: int, pixels: Tensor, labels: Tensor, weights: Tensor) -> dict[str, float]:
        """Updates both networks on one batch and gives its losses."""
        recipe = self._recipe
        pace = min((step + 1) / min(_WARM_UP_STEPS, steps / 10), 1, (steps - step) / (steps * _DECAY_SHARE))
        photos = as_network_input(pixels)
        logits = self.generator(photos)
        masks = logits.sigmoid()
        # The discriminator costs as much a crop as the generator, so it sees part of the batch.
        seen = slice(max(1, round(len(photos) * recipe.discriminator.share_of_batch)))

        with self._fabric.no_backward_sync(self.discriminator):
            terms = {
                "cross_entropy": losses.cross_entropy(logits, labels, weights),
                "dice": losses.dice(masks, labels, weights),
                "adversarial": losses.adversarial(self.discriminator(photos[seen], masks[seen]), real=True),
            }
            total = torch.stack([getattr(recipe.losses, name) * term for name, term in terms.items()]).sum()
            self._descend(self.generator, self._generator_optimisers, total, recipe.schedule.learning_rate * pace)

        real, made = self.discriminator(
            photos[seen].repeat(2, 1, 1, 1), torch.cat([labels[seen], masks[seen].detach()])
        ).chunk(2)
        terms["discriminator"] = (losses.adversarial(real, real=True) + losses.adversarial(made, real=False)) / 2
        rate = recipe.discriminator.learning_rate * pace
        self._descend(self.discriminator, self._discriminator_optimisers, terms["discriminator"], rate)
        return {name: term.item() for name, term in terms.items()}

    def _descend(self, network: nn.Module, optimisers: Sequence[Optimizer], loss: Tensor, rate: float) -> None:
        network.zero_grad()
        self._fabric.backward(loss)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
