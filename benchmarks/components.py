"""Times the connected components and the union-find on a photo's way beside OpenCV's and SciPy's.

python -m benchmarks.components PHOTO...
"""

import subprocess
import sys
import timeit
from pathlib import Path

import cv2
import numpy as np

from hairline.core.arrays import Mask
from hairline.detection.model import load_model
from hairline.detection.probability import find_probability
from hairline.geometry.components import component_labels
from hairline.imaging.photo import read_photo


def _milliseconds(mask: Mask) -> list[float]:
    """To the label of each white pixel, as `find_mask` needs them."""
    from scipy import ndimage

    area = np.flatnonzero(mask)
    ways = (
        lambda: component_labels(area, mask.shape[1]),
        lambda: cv2.connectedComponents(mask)[1].take(area),
        lambda: ndimage.label(mask, np.ones((3, 3)))[0].take(area),
    )
    return [1000 * min(timeit.repeat(way, number=1, repeat=5)) for way in ways]


def _import_milliseconds(module: str) -> float:
    code = f"import numpy, time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return 1000 * min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))


def main(paths: list[Path]) -> None:
    model = load_model()
    faint = 255 * model.description.threshold * model.description.mask.faint_share
    print("| Milliseconds | MP | Ours | OpenCV | SciPy |\n" + "|---" * 5 + "|")
    for path in paths:
        mask = (find_probability(model, read_photo(path).pixels) > faint).view(np.uint8)
        print(f"| {path.name} | {mask.size / 1e6:.0f} | {' | '.join(f'{each:.0f}' for each in _milliseconds(mask))} |")
    print(f"\nImporting SciPy's union-find takes {_import_milliseconds('scipy.cluster.hierarchy'):.0f} ms.")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
