"""Training on photos with their labels, with the conditional discriminator and the teacher that a recipe may have."""

from collections.abc import Sequence

from lightning_fabric import Fabric
from torch import Tensor

from hairline_training import losses
from hairline_training.learner import Method
from hairline_training.networks.choice import build_generator
from hairline_training.networks.layers import Generator, as_network_input
from hairline_training.recipe import Recipe


class Paired(Method):
    def __init__(self, fabric: Fabric, recipe: Recipe, generator: Generator) -> None:
        super().__init__(fabric, recipe, generator)
        self._discriminator = self._add_discriminator("discriminator", 4) if recipe.losses.adversarial else None
        plan = recipe.teacher if recipe.losses.distillation else None
        self._teacher = self._add_generator("teacher", build_generator(plan)) if plan else None

    def learn(self, learning_rate_factor: float, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        pixels, labels, weights = batch
        photos, wanted = as_network_input(pixels), self._recipe.losses
        logits = self._generator.network(photos)
        terms = losses.mask_terms(wanted, logits, labels, weights)
        if self._teacher:
            taught = self._teacher.network(photos)
            own = losses.total(wanted, losses.mask_terms(wanted, taught, labels, weights))
            self._descend([self._teacher], own, learning_rate_factor)
            terms["distillation"] = losses.distillation(logits, taught, weights)
        if not self._discriminator:
            self._descend([self._generator], losses.total(wanted, terms), learning_rate_factor)
            return terms

        judge = self._discriminator.network
        photos, real = self._seen(photos), self._seen(labels) * 2 - 1
        # Where the label is unknown the two masks are made alike, so that the discriminator teaches nothing there.
        made = (self._seen(logits)[:, :1].sigmoid() * 2 - 1).where(self._seen(weights) > 0, real)
        with self._fabric.no_backward_sync(judge):
            terms["adversarial"] = losses.adversarial(judge(photos, made), real=True)
            self._descend([self._generator], losses.total(wanted, terms), learning_rate_factor)
        terms["discriminator"] = losses.discriminator_loss(judge(photos, real), judge(photos, made.detach()))
        self._descend([self._discriminator], terms["discriminator"], learning_rate_factor)
        return terms
