"""How much of the joints in rendered brick, tiles and paving is taken for cracks.

python -m benchmarks.joints [MODEL]
"""

import sys

import numpy as np

from hairline.core.arrays import Pixels
from hairline.detection.model import load_model
from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.masonry import lay_masonry
from hairline_training.data.scenes import concrete, crack_wall, even_stroke, photograph, seen_through, tilt

_SIZE = (1600, 1200)
_PHOTOS = 20


def _masonry(rng: np.random.Generator, wall: Pixels) -> Pixels:
    return lay_masonry(rng, wall, rng.uniform(40, 260), cracked=False)[0]


def _cut_slabs(rng: np.random.Generator, wall: Pixels) -> Pixels:
    """Drawn as cracks are, and as dark: only their straightness tells. Training never draws them so."""
    pitch_px, width_px = rng.uniform(120, 500), np.exp(rng.uniform(np.log(2), np.log(14)))
    lines = [[(x, 0), (x, _SIZE[1])] for x in np.arange(pitch_px / 2, _SIZE[0] - 20, pitch_px)]
    lines += [[(0, y), (_SIZE[0], y)] for y in np.arange(pitch_px / 2, _SIZE[1] - 20, pitch_px)]
    slabs = crack_wall(wall, [even_stroke(line, width_px) for line in lines], rng.uniform(0.4, 0.85))[0]
    return seen_through(slabs, tilt(_SIZE, rng.uniform(0, 25), rng.uniform(0, 180)))


def main(name: str) -> None:
    rng, model = np.random.default_rng(4), load_model(name)
    walls = [concrete(rng, *_SIZE, grain) for grain in (0.5, 1, 2, 3)]
    print("| Sound surface | Photos with any crack | Traced, in diagonals: mean | Worst |\n|---|---|---|---|")
    for title, lay in (("Brick, tiles and flagstones", _masonry), ("Slabs with dark cuts", _cut_slabs)):
        photos = (Photo("", photograph(rng, lay(rng, walls[index % len(walls)]))) for index in range(_PHOTOS))
        traced = np.array([findings_of(inspect(each, model), UNSCALED).total_length for each in photos], float)
        traced /= np.hypot(*_SIZE)
        print(f"| {title} | {np.count_nonzero(traced)} of {_PHOTOS} | {traced.mean():.3f} | {traced.max():.2f} |")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "default")
