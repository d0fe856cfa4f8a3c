"""Spreads a run over its processors."""

import torch
from lightning_fabric import Fabric
from lightning_fabric.strategies import DDPStrategy


def launch(devices: int, nodes: int, precision: str | None) -> Fabric:
    """Starts the other processes of this machine, unless `torchrun` already has."""
    fabric = Fabric(
        devices=devices,
        num_nodes=nodes,
        # Each process's batch statistics are as good as the first one's, and sending them costs time.
        strategy=DDPStrategy(forward_sync_buffers=False) if devices * nodes > 1 else "auto",
        precision=precision or _fastest_precision(),  # type: ignore[arg-type]
    )
    fabric.launch()
    torch.backends.cudnn.benchmark = True
    return fabric


def _fastest_precision() -> str:
    """Where the processor has to emulate bf16, it is many times slower than full precision."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "bf16-mixed" if native else "32-true"
