"""A long rendered wall, photographed in overlapping parts."""

import json
from functools import cache

import numpy as np

from hairline.cli.main import main
from hairline.geometry.homography import mapped
from hairline_training.data.scenes import concrete, crack_wall
from hairline_training.data.sweeps import sweep
from tests.walls import jagged, save

SIZE = (1500, 1000)
LONG, SHORT = jagged((130, 300), (1380, 420), 4), jagged((600, 700), (900, 840), 2, seed=5)


@cache
def bare(seed=1):
    return concrete(np.random.default_rng(seed), *SIZE, 1.5)


def cracked(strokes=(LONG, SHORT), wall=None):
    return crack_wall(bare() if wall is None else wall, strokes)[0]


def photograph_all(folder, wall, columns=3, rows=2, seed=1, prefix="", **options):
    """By each photo's name, the homography from the wall to it. The names are in no useful order."""
    rng, views = np.random.default_rng(seed), {}
    for number, (pixels, view) in zip(
        rng.permutation(columns * rows), sweep(rng, wall, columns, rows, **options), strict=True
    ):
        views[save(folder / f"{prefix}{number}.jpg", pixels, quality=95).name] = view
    return views


def surfaces_in(out, *arguments):
    assert main(["map", *map(str, arguments), "--out", str(out)]) == 0
    return json.loads((out / "map.json").read_text())["surfaces"]


def on_surface(surface, views, points):
    """Where each of a surface's photos puts these points of the wall."""
    return np.array(
        [mapped(each["to_surface"] @ views[each["file"]], np.array(points, float)) for each in surface["photos"]]
    )
