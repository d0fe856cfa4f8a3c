"""How long a training step takes, and how much of that it waits for its batch."""

import time
from pathlib import Path

import numpy as np

from hairline.core.files import atomic_write
from hairline.imaging.encoding import as_png
from hairline_training.data.folders import find_labelled
from hairline_training.data.rendering import crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, photograph
from hairline_training.data.supply import training_batches
from hairline_training.devices import launch
from hairline_training.loading import loaded
from hairline_training.networks.choice import build_generator
from hairline_training.paired import Paired
from hairline_training.recipe import read_recipe
from hairline_training.unpaired import Unpaired

_RECIPES = ("default", "pix2pix", "hierarchical", "cyclegan-alone")
_WARM_UP, _STEPS = 5, 40


def time_training(folder: Path) -> None:
    data = folder / "walls"
    rng = np.random.default_rng(2027)
    for number in range(8):
        scene, mask = crack_wall(concrete(rng, 544, 384), [crack_stroke(rng, (0, 40 * number), (544, 200), 3)])
        for kind, picture in (("images", photograph(rng, scene)), ("masks", mask)):
            atomic_write(data / kind / f"{number}.png", as_png(picture))
    fabric = launch(1, 1, None)
    print("\n| Training | Steps a second | Share spent waiting for data |\n|---|---|---|")
    for name in _RECIPES:
        recipe = read_recipe(name)
        method = (Unpaired if recipe.painter else Paired)(fabric, recipe, build_generator(recipe.generator))
        batches = training_batches(recipe, find_labelled([data], "train"), 0, 1)
        times, last = [], time.perf_counter()
        for batch in loaded(fabric, batches, range(_WARM_UP + _STEPS)):
            arrived = time.perf_counter()
            next(iter(method.learn(0.1, fabric.to_device(batch)).values())).item()
            times.append((arrived - last, (last := time.perf_counter()) - arrived))
        waiting, learning = np.sum(times[_WARM_UP:], axis=0)
        print(f"| `{name}` | {_STEPS / (waiting + learning):.1f} | {waiting / (waiting + learning):.0%} |", flush=True)
