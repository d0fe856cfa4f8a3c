"""Makes batches while the networks learn."""

import os
from collections.abc import Iterable

import cv2
from lightning_fabric import Fabric
from torch import Tensor
from torch.utils.data import DataLoader

from training.data.batches import Batches


def loaded(fabric: Fabric, batches: Batches, steps: range) -> Iterable[list[Tensor]]:
    cv2.setNumThreads(1)
    # On a CPU, workers would only take cores from the networks.
    workers = 0 if fabric.device.type == "cpu" else max(1, (os.cpu_count() or 1) // fabric.world_size - 1)
    workers = int(os.environ.get("W", workers))
    return DataLoader(batches, batch_size=None, sampler=steps, num_workers=workers)
