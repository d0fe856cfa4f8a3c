"""The training loop, with its checkpoint and its log of losses."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
from lightning_fabric import Fabric
from torch import Tensor
from torch.utils.data import DataLoader
from tqdm import tqdm

from app.errors import HairlineError
from training.data.crops import CropBatches
from training.gan import ConditionalGAN
from training.mining import mine
from training.networks.compact_unet import CompactUNet
from training.recipe import Recipe
from training.weights import Start

_LOG_EVERY = 50


def train(
    fabric: Fabric, recipe: Recipe, crops: CropBatches, out: Path, steps: int, start: Start | None
) -> tuple[CompactUNet, int]:
    """Trains up to `steps`, from the checkpoint in `out` if there is one. Gives the steps done too."""
    fabric.seed_everything(recipe.seed, verbose=False)
    gan = ConditionalGAN(fabric, recipe, start)
    checkpoint = out / "checkpoint.pt"
    plan = recipe.model_dump_json(
        exclude={"schedule": {"steps", "checkpoint_every"}, "detection": True}, exclude_none=True
    )
    done = _resume(fabric, gan, checkpoint, plan) if checkpoint.exists() else 0

    cv2.setNumThreads(1)
    progress = tqdm(
        _batches(fabric, recipe, gan, crops, range(done, steps)),
        "Training",
        steps,
        initial=done,
        unit="step",
        smoothing=0.02,
        mininterval=1,
        disable=not fabric.is_global_zero,
    )
    for batch in progress:
        terms = gan.learn(done, steps, *fabric.to_device(batch))
        done += 1
        if done % _LOG_EVERY == 0 or done == steps:
            fabric.log_dict(terms, done)
            progress.set_postfix(dice=f"{terms['dice']:.3f}", refresh=False)
        if done % recipe.schedule.checkpoint_every == 0 or done == steps:
            # A kill in the middle of a save must leave the last checkpoint whole.
            partial = checkpoint.with_suffix(".partial")
            fabric.save(partial, {**gan.state(), "step": done, "plan": plan})
            if fabric.is_global_zero:
                partial.replace(checkpoint)
    return gan.generator.module, done


def _batches(
    fabric: Fabric, recipe: Recipe, gan: ConditionalGAN, crops: CropBatches, steps: range
) -> Iterator[list[Tensor]]:
    # On a CPU, workers would only take cores from the networks.
    workers = 0 if fabric.device.type == "cpu" else max(1, (os.cpu_count() or 1) // fabric.world_size - 1)
    mine_at = recipe.crops.mine_at
    for first, last in pairwise(
        sorted({steps.start, steps.stop, *(step for step in mine_at if step in steps)}) if steps else ()
    ):
        if any(step <= first for step in mine_at):
            mine(gan.generator.module, recipe, crops)
        yield from DataLoader(crops, batch_size=None, sampler=range(first, last), num_workers=workers)


def _resume(fabric: Fabric, gan: ConditionalGAN, checkpoint: Path, plan: str) -> int:
    if fabric.load(checkpoint)["plan"] != plan:
        raise HairlineError(f"{checkpoint} is from another recipe: give a new --out folder")
    step: int = fabric.load(checkpoint, gan.state())["step"]
    fabric.print(f"Resuming at step {step}")
    return step
