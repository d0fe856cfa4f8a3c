"""Networks in training, and what every way of training them offers the loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from lightning_fabric import Fabric
from torch import Tensor, nn
from torch.optim import Optimizer

from hairline_training.networks.patch_gan import PatchGAN
from hairline_training.optimisers import gan_optimisers, generator_optimisers
from hairline_training.recipe import Recipe


class Learner:
    """One network on its device, with its optimisers."""

    def __init__(
        self, fabric: Fabric, network: nn.Module, optimisers: Callable[[nn.Module], list[Optimizer]], rate: float
    ) -> None:
        network = network.to(fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.network: Any = fabric.setup_module(network)
        self.optimisers = optimisers(network)
        self.rate = rate


class Method(ABC):
    """Trains a generator, with whatever other networks that takes."""

    def __init__(self, fabric: Fabric, recipe: Recipe, generator: nn.Module) -> None:
        self._fabric = fabric
        self._recipe = recipe
        self._learners: dict[str, Learner] = {}
        self._generator = self._add_generator("generator", generator)

    @abstractmethod
    def learn(self, learning_rate_factor: float, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        """Updates the networks on one batch, at this share of their rates, and gives the losses."""

    def state(self) -> dict[str, Any]:
        return {name: learner.network for name, learner in self._learners.items()} | {
            f"{name}_optimiser_{number}": optimiser
            for name, learner in self._learners.items()
            for number, optimiser in enumerate(learner.optimisers)
        }

    def _add_generator(self, name: str, generator: nn.Module) -> Learner:
        schedule = self._recipe.schedule
        optimisers = partial(generator_optimisers, schedule=schedule)
        self._learners[name] = Learner(self._fabric, generator, optimisers, schedule.learning_rate)
        return self._learners[name]

    def _add(self, name: str, network: nn.Module) -> Learner:
        assert self._recipe.discriminator
        self._learners[name] = Learner(self._fabric, network, gan_optimisers, self._recipe.discriminator.learning_rate)
        return self._learners[name]

    def _add_discriminator(self, name: str, inputs: int) -> Learner:
        assert self._recipe.discriminator
        return self._add(name, PatchGAN(inputs, self._recipe.discriminator.channels))

    def _seen(self, batch: Tensor) -> Tensor:
        """A discriminator costs as much a crop as a slim generator, so it may see only part of the batch."""
        assert self._recipe.discriminator
        return batch[: max(1, round(len(batch) * self._recipe.discriminator.share_of_batch))]

    def _descend(self, learners: Sequence[Learner], loss: Tensor, learning_rate_factor: float) -> None:
        for learner in learners:
            learner.network.zero_grad()
        self._fabric.backward(loss)
        for learner in learners:
            for optimiser in learner.optimisers:
                optimiser.param_groups[0]["lr"] = learner.rate * learning_rate_factor
                optimiser.step()
