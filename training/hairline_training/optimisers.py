"""The optimisers that a schedule can name, and the course of their rate."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import SGD, AdamW, Optimizer

from hairline_training.recipe import Schedule

_WARM_UP_STEPS = 200
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_RMS_OF_ADAMW = 0.2


def generator_optimisers(network: nn.Module, schedule: Schedule) -> list[Optimizer]:
    weights, momentum, decay = list(network.parameters()), schedule.momentum, schedule.weight_decay
    if schedule.optimiser == "sgd":
        return [SGD(weights, momentum=momentum, weight_decay=decay)]
    if schedule.optimiser == "adam":
        return [AdamW(weights, betas=(momentum, 0.999), weight_decay=decay, fused=True)]
    # Muon reaches AdamW's loss in about half the steps.
    return [
        Muon([each for each in weights if each.ndim > 1], momentum, decay),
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
    warms_up = schedule.warm_up or schedule.optimiser == "muon"
    warm = (step + 1) / min(_WARM_UP_STEPS, schedule.length / 10) if warms_up else 1
    left = (schedule.length - step) / max(1, schedule.length * (1 - schedule.hold))
    return min(1, warm, schedule.final_rate + (1 - schedule.final_rate) * left)


class Muon(Optimizer):
    """Of Jordan et al., for channels-last kernels, with steps as large as AdamW's.

    PyTorch's own takes only matrices and computes in bf16, which is many times slower where it is emulated.
    """

    def __init__(self, kernels: Sequence[Tensor], momentum: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": 0.0, "momentum": momentum, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        rate, momentum = group["lr"], group["momentum"]
        for kernel in group["params"]:
            weights, gradient = _as_matrix(kernel), _as_matrix(kernel.grad)
            if not (state := self.state[kernel]):
                state["velocity"] = torch.zeros_like(gradient)
            direction = _orthogonalised(gradient.lerp(state["velocity"].lerp_(gradient, 1 - momentum), momentum))
            weights.mul_(1 - rate * group["weight_decay"])
            weights.sub_(direction, alpha=rate * _RMS_OF_ADAMW * max(weights.shape) ** 0.5)


def _as_matrix(kernel: Tensor) -> Tensor:
    """A view with a row for each filter."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """With its singular values brought near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = (matrix / matrix.norm().clamp(min=1e-7)).to(torch.bfloat16 if matrix.is_cuda else matrix.dtype)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
