"""Muon for the kernels of convolutions."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


class KernelMuon(torch.optim.Muon):
    """Muon takes only matrices, so it is given each channels-last kernel as a view with a row for each filter."""

    def __init__(self, kernels: Sequence[Tensor], weight_decay: float) -> None:
        self._kernels = kernels
        matrices = [_as_matrix(kernel.detach()) for kernel in kernels]
        super().__init__(matrices, weight_decay=weight_decay, momentum=0.9, adjust_lr_fn="match_rms_adamw")

    def step(self, closure: Any = None) -> Any:
        for matrix, kernel in zip(self.param_groups[0]["params"], self._kernels, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        return super().step(closure)  # type: ignore[no-untyped-call]


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
