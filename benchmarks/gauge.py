"""Measures the printed lines of the crack gauge in mlacarrasco/crack_width's photo of a slab.

python -m benchmarks.gauge DATA/field/slab-90s-later-with-gauge.jpg
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from hairline.measurement.scale import scale_from_points

# Pixels of the upright photo, model-labelled: the ruler's 0 and 5 cm, and the ends of the first and last line.
_RULER = ((1895.0, 2952.0), (2313.0, 2943.0))
_FIRST, _LAST = np.array([(1887, 2357), (1923, 2357)]), np.array([(1883, 2866), (1919, 2866)])
_PRINTED_MM = (2.5, 2.0, 1.5, 1.25, 1.0, 0.75, 0.5, 0.4, 0.3, 0.2, 0.1)


def main(path: Path) -> None:
    photo, scale = read_photo(path), scale_from_points(*_RULER, 50)
    print(f"{scale.mm_per_px:.4f} mm/px\n\n| Printed, mm | Measured, mm | Doubt |\n|---|---|---|")
    for printed, ends in zip(_PRINTED_MM, np.linspace(_FIRST, _LAST, len(_PRINTED_MM)), strict=True):
        mask = np.zeros(photo.pixels.shape[:2], np.uint8)
        cv2.polylines(mask, [ends.round().astype(np.int32)], False, 255, 5)
        (line,) = findings_of(inspect(photo, mask).with_scale(scale), SCHEMES["eurocode"]).cracks
        print(
            f"| {printed:.2f} | {line.size.mean_width:.2f} ± {line.size.uncertainty:.2f} | {line.crack.doubt or '-'} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
