"""The CycleGAN: training on crack photos and on crack shapes that belong to none of them."""

from collections.abc import Sequence

import torch
from lightning_fabric import Fabric
from torch import Tensor
from torch.nn import functional

from hairline_training import losses
from hairline_training.learner import Method
from hairline_training.networks.layers import Generator, as_network_input
from hairline_training.networks.painters import FreePainter, WallPainter
from hairline_training.recipe import Recipe

_FAINTEST = 0.35


class Unpaired(Method):
    def __init__(self, fabric: Fabric, recipe: Recipe, generator: Generator) -> None:
        super().__init__(fabric, recipe, generator)
        plan = recipe.painter
        assert plan
        painter = WallPainter(plan.channels) if plan.on_walls else FreePainter(plan.channels, plan.blocks)
        self._paints_on_walls = plan.on_walls
        self._painter = self._add("painter", painter)
        self._on_shapes = self._add_discriminator("shape_discriminator", 1)
        self._on_photos = self._add_discriminator("photo_discriminator", 3)

    def learn(self, learning_rate_factor: float, batch: Sequence[Tensor]) -> dict[str, Tensor]:
        photos, healed, walls = map(as_network_input, batch[:3])
        shapes, wanted = batch[3], self._recipe.losses
        paint, on_shapes, on_photos = self._painter.network, self._on_shapes.network, self._on_photos.network
        photos, healed = self._seen(photos), self._seen(healed)

        painted = paint(shapes, walls)
        shown = _faded(painted.detach(), walls) if self._paints_on_walls else painted
        found, returned = self._generator.network(torch.cat([photos, shown])).split([len(photos), len(shapes)])
        masks = found[:, :1].sigmoid()
        terms = losses.mask_terms(wanted, returned, shapes, torch.ones_like(shapes))
        terms["photo_cycle"] = functional.l1_loss(paint(masks, healed), photos)

        contests = [(on_shapes, self._seen(shapes) * 2 - 1, masks * 2 - 1), (on_photos, photos, self._seen(painted))]
        with self._fabric.no_backward_sync(on_shapes), self._fabric.no_backward_sync(on_photos):
            terms["adversarial"] = torch.stack(
                [losses.adversarial(judge(made), real=True) for judge, _, made in contests]
            ).sum()
            self._descend([self._generator, self._painter], losses.total(wanted, terms), learning_rate_factor)
        judged = torch.stack(
            [losses.discriminator_loss(judge(real), judge(made.detach())) for judge, real, made in contests]
        )
        self._descend([self._on_shapes, self._on_photos], judged.sum(), learning_rate_factor)
        return terms | {"shape_discriminator": judged[0], "photo_discriminator": judged[1]}


def _faded(painted: Tensor, walls: Tensor) -> Tensor:
    """Photos that were collected as cracks show plain ones, and the generator has to find faint ones too."""
    return torch.lerp(walls, painted, _FAINTEST + (1 - _FAINTEST) * torch.rand_like(walls[:, :1, :1, :1]))
