"""Whether comparisons call real growth active, and nothing else.

python -m benchmarks.growth WALL_PHOTO... [--pairs N] [--seed N]      cracks are rendered onto these photos
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

from hairline.change.pair import compare
from hairline.core.arrays import Pixels
from hairline.detection.model import load_model
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.visits import Clutter, Growth, Visits, render_visits

_SIZE = (1200, 900)
_WALL = (2040, 1530)
_GROWTHS: tuple[Growth, ...] = ("none", "extension", "none", "new crack", "none", "widening")


def _wall(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """A part of the photo, with its own cracks and stains. The calmest of a few, so that its middle is no gauge."""
    beside, above = _WALL[0] // 3, _WALL[1] // 3
    pixels = cv2.copyMakeBorder(pixels, above, above, beside, beside, cv2.BORDER_REFLECT)
    corners = rng.integers(np.subtract(pixels.shape[1::-1], _WALL) + 1, size=(8, 2))
    parts = [pixels[top : top + _WALL[1], left : left + _WALL[0]] for left, top in corners]
    return min(parts, key=lambda part: part[400:-400:8, 650:-650:8, 1].std())


def pairs(photos: list[Path], count: int, seed: int) -> Iterator[tuple[Growth, Clutter, Visits]]:
    """Half are unchanged, and four in five of those have something that is not growth in one photo."""
    clutters = cycle(get_args(Clutter))
    for index, growth in enumerate(islice(cycle(_GROWTHS), count)):
        rng = np.random.default_rng([seed, index])
        clutter: Clutter = next(clutters) if growth == "none" else "none"
        wall = _wall(rng, read_photo(photos[rng.integers(len(photos))]).pixels)
        yield growth, clutter, render_visits(rng, wall, _SIZE, growth, clutter)


def main(photos: list[Path], count: int, seed: int) -> None:
    model = load_model()
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for growth, clutter, visits in pairs(photos, count, seed):
        comparison = compare(inspect(Photo("", visits.past), model), inspect(Photo("", visits.current), model))
        row = rows[f"Unchanged, clutter: {clutter}" if growth == "none" else growth.capitalize()]
        row.update(["pairs", comparison.verdict])
        error_px = abs(sum(change.new_length_px for change in comparison.changes) - visits.added_px)
        row["length"] += bool(visits.added_px and error_px <= max(15, 0.1 * visits.added_px))
    print("| Change | Pairs | Active | Dormant | Inconclusive | Length within 10% or 15 px |\n" + "|---" * 6 + "|")
    for name, row in sorted(rows.items()):
        cells = [row[each] for each in ("pairs", "active", "dormant", "inconclusive")]
        print(f"| {name} | {' | '.join(map(str, cells))} | {row['length'] or ''} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=240)
    parser.add_argument("--seed", type=int, default=6)
    options = parser.parse_args()
    main(options.photos, options.pairs, options.seed)
