"""Rendered photos of several sizes, from a seed that serves nothing else."""

from pathlib import Path

import numpy as np
from PIL import Image

from hairline_training.data.rendering import crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, photograph, seen_through, tilt

_SIZES = {"0.2": (448, 448), "1.2": (1264, 948), "12": (4000, 3000), "16": (4608, 3456), "24": (6000, 4000)}
_LARGEST = 16320, 12240


def render(folder: Path) -> dict[str, Path]:
    rng = np.random.default_rng(2027)
    paths: dict[str, Path] = {}

    def keep(name: str, pixels: np.ndarray) -> None:
        paths[name] = folder / f"{len(paths)}.jpg"
        Image.fromarray(pixels).save(paths[name], quality=92)

    for megapixels, size in _SIZES.items():
        wall, extent = concrete(rng, *size), np.array(size)
        cells = (np.argwhere(np.ones((25, 20))) + 0.5) * extent / (25, 20)
        ends = {"3 cracks": [(extent * (0, y), extent * (1, y + 0.15)) for y in (0.15, 0.4, 0.7)]}
        if megapixels == "12":
            short = [(cell - (55, 45), cell + np.array([55, 45])) for cell in cells]
            ends |= {"no crack": [], "50 short cracks": short[::10], "500 short cracks": short}
        for name, pairs in ends.items():
            scene = crack_wall(wall, [crack_stroke(rng, tuple(a), tuple(b), rng.uniform(1.5, 6)) for a, b in pairs])[0]
            keep(f"{megapixels} MP, {name}", photograph(rng, scene))
            if (megapixels, name) == ("12", "3 cracks"):
                keep("12 MP, from another viewpoint", photograph(rng, seen_through(scene, tilt(size, 8, 30))))
    # The 24 MP one, mirrored on and on.
    pixels = np.asarray(Image.open(paths["24 MP, 3 cracks"]))
    more = (0, _LARGEST[1] - pixels.shape[0]), (0, _LARGEST[0] - pixels.shape[1]), (0, 0)
    keep("200 MP", np.pad(pixels, more, "symmetric"))
    return paths
