"""Makes batches while the networks learn."""

import os
import sys
from collections.abc import Iterable

import cv2
from lightning_fabric import Fabric
from torch import Tensor
from torch.utils.data import DataLoader

from hairline_training.data.batches import Batches


def loaded(fabric: Fabric, batches: Batches, steps: range) -> Iterable[list[Tensor]]:
    cv2.setNumThreads(1)
    cores = (os.cpu_count() or 1) // fabric.world_size
    on_cpu = fabric.device.type == "cpu"
    # On a CPU the networks need most of the cores, and all of a single one.
    workers = (cores + 2) // 4 if on_cpu else max(1, cores - 2)
    # Forked workers share the decoded photos, where any others would each get a copy.
    context = "fork" if workers and sys.platform == "linux" else None
    return DataLoader(
        batches, None, sampler=steps, num_workers=workers, pin_memory=not on_cpu, multiprocessing_context=context
    )
