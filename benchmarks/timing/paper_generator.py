"""The yardstick: the Pix2Pix paper's Pix2Pix generator, bare, under onnxruntime."""

import time
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import nn

from hairline_training.networks.choice import build_generator
from hairline_training.recipe import read_recipe


def _bare_generator() -> nn.Module:
    """Its speed does not depend on its weights. Its norms are left out, which only makes it faster."""
    generator = build_generator(read_recipe("pix2pix-paper").generator)
    for name, layer in list(generator.named_modules()):
        if isinstance(layer, nn.GroupNorm):
            generator.set_submodule(name, nn.Identity())
    return generator.eval()


def best_rate(folder: Path) -> float:
    """Megapixels a second on all cores, at the best of several tile sizes."""
    generator, path = _bare_generator(), folder / "paper.onnx"
    with warnings.catch_warnings(action="ignore"):
        axes = {"photo": {2: "height", 3: "width"}}
        torch.onnx.export(
            generator, (torch.zeros(1, 3, 256, 256),), path, input_names=["photo"], dynamic_axes=axes, dynamo=False
        )
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    rates = {}
    for size in (256, 512, 768, 1024):
        tile = np.random.default_rng(0).uniform(-1, 1, (1, 3, size, size)).astype(np.float32)
        seconds = []
        for _ in range(4):
            start = time.perf_counter()
            session.run(None, {"photo": tile})
            seconds.append(time.perf_counter() - start)
        rates[size] = size**2 / 1e6 / min(seconds)
    weights = sum(each.numel() for each in generator.parameters()) / 1e6
    print(
        f"Paper's generator, {weights:.1f} M weights:",
        ", ".join(f"{rate:.2f} MP/s at {size}" for size, rate in rates.items()),
    )
    return max(rates.values())
