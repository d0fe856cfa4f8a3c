"""Whether comparisons call real growth active, and nothing else.

python -m benchmarks.growth WALL_PHOTO... [--pairs N] [--seed N]      cracks are rendered onto these photos
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import get_args

import cv2
import numpy as np

from hairline.change.pair import Pair, compare
from hairline.core.arrays import Pixels
from hairline.detection.model import load_model
from hairline.geometry.polyline import Lines
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.visits import Clutter, Growth, Visits, render_visits

_SIZE = (1200, 900)
_WALL = (2040, 1530)
_SAME_CRACK_PX = 8


@dataclass(frozen=True)
class Case:
    title: str
    growth: Growth = "none"
    clutter: Clutter = "none"
    moved_px: float = 0
    tolerance_px: float = 0
    unlikeness: float = 1


_CASES = (
    Case("Extension of 60 to 200 px", "extension"),
    Case("New crack of 60 to 200 px", "new crack"),
    Case(
        "Opening of 0.3 px, from nearly the same viewpoint", "opening", moved_px=0.3, tolerance_px=0.1, unlikeness=0.1
    ),
    Case("Opening of 0.8 px", "opening", moved_px=0.8, tolerance_px=0.25),
    Case("Sliding of 1.5 px", "sliding", moved_px=1.5, tolerance_px=0.3),
    *(Case(f"Unchanged, clutter: {clutter}", clutter=clutter) for clutter in get_args(Clutter)),
)
_COLUMNS = ("Pairs", "Active", "Dormant", "Inconclusive", "Measured", "Close", "Within its uncertainty")


def _wall(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """A part of the photo, with its own cracks and stains. The calmest of a few, so that its middle is no gauge."""
    beside, above = _WALL[0] // 3, _WALL[1] // 3
    pixels = cv2.copyMakeBorder(pixels, above, above, beside, beside, cv2.BORDER_REFLECT)
    corners = rng.integers(np.subtract(pixels.shape[1::-1], _WALL) + 1, size=(8, 2))
    parts = [pixels[top : top + _WALL[1], left : left + _WALL[0]] for left, top in corners]
    return min(parts, key=lambda part: part[400:-400:8, 650:-650:8, 1].std())


def pairs(photos: list[Path], count: int, seed: int) -> Iterator[tuple[Case, Visits]]:
    for index, case in enumerate(islice(cycle(_CASES), count)):
        rng = np.random.default_rng([seed, index])
        wall = _wall(rng, read_photo(photos[rng.integers(len(photos))]).pixels)
        yield case, render_visits(rng, wall, _SIZE, case.growth, case.clutter, case.moved_px, case.unlikeness)


def outcomes(case: Case, visits: Visits, pair: Pair) -> list[str]:
    """The columns in which this pair counts. A length is close within 10% or 15 px."""
    found = ["Pairs", pair.verdict.capitalize()]
    if visits.added_px:
        if not (longer := [change for change in pair.changes if change.new_runs]):
            return found
        error_px = abs(sum(change.new_length_px for change in longer) - visits.added_px)
        tolerance_px = max(15, 0.1 * visits.added_px)
        uncertainty_px = float(np.linalg.norm([change.length_uncertainty_px for change in longer]))
    else:
        rendered = Lines({1: [visits.line]})
        own = (change for change in pair.changes if rendered.beside(np.concatenate(change.lines), _SAME_CRACK_PX))
        if not (movement := next((change.movement for change in own if change.movement), None)):
            return found
        opening_px, sliding_px = (case.moved_px * (case.growth == each) for each in ("opening", "sliding"))
        error_px = max(abs(movement.opening_px - opening_px), abs(movement.sliding_px - sliding_px))
        tolerance_px, uncertainty_px = case.tolerance_px or 0.25, movement.uncertainty_px
    limits_px = {"Measured": np.inf, "Close": tolerance_px, "Within its uncertainty": uncertainty_px}
    return found + [name for name, limit_px in limits_px.items() if error_px <= limit_px]


def table(rows: dict[Case, Counter[str]]) -> str:
    lines = [" | ".join([case.title, *(str(row[each]) for each in _COLUMNS)]) for case, row in rows.items()]
    head = [" | ".join(["Change", *_COLUMNS]), " | ".join(["---"] * (len(_COLUMNS) + 1))]
    return "\n".join(f"| {line} |" for line in head + lines)


def main(photos: list[Path], count: int, seed: int) -> None:
    model = load_model()
    rows: dict[Case, Counter[str]] = defaultdict(Counter)
    for case, visits in pairs(photos, count, seed):
        pair = compare(inspect(Photo("", visits.past), model), inspect(Photo("", visits.current), model))
        rows[case].update(outcomes(case, visits, pair))
    print(table(rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=330)
    parser.add_argument("--seed", type=int, default=6)
    options = parser.parse_args()
    main(options.photos, options.pairs, options.seed)
