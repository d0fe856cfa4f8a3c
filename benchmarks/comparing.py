"""Compares real pairs of photos in which nothing has changed: as they are, and with a known change rendered in.

python -m benchmarks.comparing PAST CURRENT [PAST CURRENT ...]
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hairline.change.changes import Change
from hairline.change.pair import Pair, compare
from hairline.core.arrays import Pixels, Points
from hairline.detection.model import Model, load_model
from hairline.geometry.polyline import Lines, distances_along
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import Inspection, inspect
from hairline_training.data.rendering import Stroke, crack_stroke
from hairline_training.data.scenes import crack_wall, parted, photograph, wetted

_EXTENSION_PX, _JUNCTION_PX = 200, 12
_COLUMNS = (
    *("Past", "Current", "MP", "Seconds", "Unchanged", "Swapped", "Wet"),
    *("Opened 0.3 px, same viewpoint", "Opened 0.8 px", "Slid 1.5 px", f"{_EXTENSION_PX} px longer"),
)


def _change_on(pair: Pair, line: Points) -> Change | None:
    own = Lines({1: [line]})
    return next((change for change in pair.changes if own.beside(np.concatenate(change.lines), 8)), None)


def _moved_words(pair: Pair, line: Points) -> str:
    change = _change_on(pair, line)
    if not (change and (movement := change.movement)):
        return pair.verdict
    return f"{pair.verdict}: {movement.opening_px:.2f}, {movement.sliding_px:.2f} ± {movement.uncertainty_px:.2f}"


def _longer_words(pair: Pair) -> str:
    longest = max(pair.changes, key=lambda change: change.new_length_px)
    return f"{pair.verdict}: {longest.new_length_px:.0f} ± {longest.length_uncertainty_px:.0f}"


def _main_line(branches: Sequence[Points]) -> Points:
    """The longest branch, carried on at each end by the longest that starts there."""
    line, *others = sorted(branches, key=len, reverse=True)
    for _ in range(2):
        while onward := [
            (index, each[::way])
            for index, each in enumerate(others)
            for way in (1, -1)
            if np.linalg.norm(each[::way][0] - line[-1]) < _JUNCTION_PX
        ]:
            line = np.concatenate([line, onward[0][1]])
            del others[onward[0][0]]
        line = line[::-1]
    # Without the part where it has turned back along another strand.
    along = line @ np.linalg.svd(line - line.mean(axis=0), full_matrices=False)[2][0]
    first, last = sorted((along.argmin(), along.argmax()))
    return line[first : last + 1]


def _extension(pair: Pair, rng: np.random.Generator) -> Stroke:
    """Sideways from the middle of the longest line that was compared, so that it lies in the shared area."""
    line = max((line for change in pair.changes for line in change.compared_lines), key=len)
    start, (x, y) = line[len(line) // 2], (line[-1] - line[0]) / np.linalg.norm(line[-1] - line[0])
    stroke = crack_stroke(rng, start, start + 2 * _EXTENSION_PX * np.array([-y, x]), 2.0)
    kept = distances_along(stroke.points) <= _EXTENSION_PX
    return Stroke((stroke.points - stroke.points[0] + start)[kept], stroke.widths_px[kept])


def _row(past: Inspection, current: Inspection, model: Model) -> list[str]:
    def with_current(pixels: Pixels, against: Inspection = past) -> Pair:
        return compare(against, inspect(Photo("", pixels, camera=current.photo.camera), model))

    start, rng, pixels = time.perf_counter(), np.random.default_rng(0), current.photo.pixels
    pair = compare(past, current)
    seconds = time.perf_counter() - start
    line = _main_line(max(pair.changes, key=lambda change: change.compared_px).lines)
    return [
        f"{current.mask.size / 1e6:.0f}",
        f"{seconds:.1f}",
        _moved_words(pair, line),
        compare(current, past).verdict,
        with_current(wetted(pixels, line, 16)).verdict,
        _moved_words(with_current(photograph(rng, parted(pixels, line, 0.3), 0.4), current), line),
        _moved_words(with_current(parted(pixels, line, 0.8)), line),
        _moved_words(with_current(parted(pixels, line, 0, 1.5)), line),
        _longer_words(with_current(crack_wall(pixels, [_extension(pair, rng)])[0])),
    ]


def main(paths: list[Path]) -> None:
    model = load_model()
    print(f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|")
    for first, second in zip(paths[::2], paths[1::2], strict=True):
        cells = _row(inspect(read_photo(first), model), inspect(read_photo(second), model), model)
        print(f"| {' | '.join([first.stem, second.stem, *cells])} |", flush=True)


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
