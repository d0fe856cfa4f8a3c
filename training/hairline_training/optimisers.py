"""The optimisers that a schedule can name, and the course of their rate."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import SGD, AdamW, Optimizer

from hairline_training.recipe import Schedule

_WARM_UP_STEPS = 200


def generator_optimisers(network: nn.Module, schedule: Schedule) -> list[Optimizer]:
    weights, momentum, decay = list(network.parameters()), schedule.momentum, schedule.weight_decay
    if schedule.optimiser == "sgd":
        return [SGD(weights, momentum=momentum, weight_decay=decay)]
    if schedule.optimiser == "adam":
        return [AdamW(weights, betas=(momentum, 0.999), weight_decay=decay, fused=True)]
    # Muon reaches AdamW's loss in about half the steps.
    return [
        KernelMuon([each for each in weights if each.ndim > 1], momentum, decay),
        AdamW([each for each in weights if each.ndim == 1], betas=(momentum, 0.99), weight_decay=0, fused=True),
    ]


def gan_optimisers(network: nn.Module) -> list[Optimizer]:
    """Pix2Pix's Adam, for a network that is not kept."""
    return [AdamW(network.parameters(), betas=(0.5, 0.999), weight_decay=0, fused=True)]


def learning_rate_factor(schedule: Schedule, step: int) -> float:
    """The share of the full rate at this step of a schedule that is counted in steps."""
    if schedule.cycle:
        cycles, into = divmod(step + 0.5, schedule.cycle)
        return schedule.cycle_decay**cycles * (1 - abs(2 * into / schedule.cycle - 1))
    warm = (step + 1) / min(_WARM_UP_STEPS, schedule.length / 10) if schedule.optimiser == "muon" else 1
    left = (schedule.length - step) / max(1, schedule.length * (1 - schedule.hold))
    return min(1, warm, schedule.final_rate + (1 - schedule.final_rate) * left)


class KernelMuon(torch.optim.Muon):
    """Muon takes only matrices, so it is given each channels-last kernel as a view with a row for each filter."""

    def __init__(self, kernels: Sequence[Tensor], momentum: float, weight_decay: float) -> None:
        self._kernels = kernels
        matrices = [_as_matrix(kernel.detach()) for kernel in kernels]
        super().__init__(matrices, weight_decay=weight_decay, momentum=momentum, adjust_lr_fn="match_rms_adamw")

    def step(self, closure: Any = None) -> Any:
        for matrix, kernel in zip(self.param_groups[0]["params"], self._kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        return super().step(closure)  # type: ignore[no-untyped-call]


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
