"""Lengths on rendered cracks: in pixels at any angle, and in millimetres by the card on a tilted wall.

python -m benchmarks.lengths
"""

import cv2
import numpy as np

from hairline.grading.findings import findings_of
from hairline.grading.schemes import SCHEMES
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline.measurement.cracks import measure_cracks
from hairline.measurement.size import size_of
from hairline_training.data.rendering import crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, even_stroke, photograph, seen_through, tilt, with_card

_REPEATS = 30


def _row(name: str, errors: list[float]) -> None:
    print(f"| {name} | {len(errors)} | {np.mean(errors):+.2%} | {np.abs(errors).max():.2%} |")


def shapes(rng: np.random.Generator) -> None:
    wall, x = concrete(rng, 1000, 1000), np.linspace(-400, 400, 800)
    for shape in ("Straight", "Winding", "Jagged"):
        errors = []
        for _ in range(_REPEATS):
            width_px, angle = np.exp(rng.uniform(0, np.log(20))), rng.uniform(0, np.pi)
            y = (shape == "Winding") * rng.uniform(20, 70) * np.sin(x / rng.uniform(40, 120))
            points = crack_stroke(rng, (-400, 0), (400, 0), width_px).points if shape == "Jagged" else np.c_[x, y]
            stroke = even_stroke(
                list(500 + points @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]), width_px
            )
            scene, mask = crack_wall(wall, [stroke])
            crack = measure_cracks(Photo("", photograph(rng, scene)), mask)[0]
            errors.append(size_of(crack, None).length / stroke.length_px - 1)
        _row(f"{shape}, 1 to 20 px wide", errors)


def by_card(rng: np.random.Generator) -> None:
    size = (3000, 2250)
    stroke = even_stroke([(1500, 1900), (2500, 700)], 5)
    scene, mask = crack_wall(concrete(rng, *size), [stroke])
    for mm_per_px in (0.15, 0.4):
        wall = with_card(scene, (700, 700), mm_per_px)
        for degrees in (0, 20, 40):
            errors = []
            for axis in np.arange(0, 360, 36) + rng.uniform(0, 36):
                view = tilt(size, degrees, axis)
                # The crack may run out of the picture; then its part in the picture counts.
                seen = cv2.perspectiveTransform(np.linspace(stroke.points[0], stroke.points[1], 2000)[None], view)[0]
                truth_mm = ((seen >= 0) & (seen < size)).all(axis=1).mean() * stroke.length_px * mm_per_px
                photo = Photo("", photograph(rng, seen_through(wall, view), rng.uniform(0.6, 1.2), 3, 85))
                inspection = inspect(photo, cv2.threshold(seen_through(mask, view), 127, 255, cv2.THRESH_BINARY)[1])
                if inspection.scale:
                    errors.append(findings_of(inspection, SCHEMES["eurocode"]).total_length / truth_mm - 1)
            _row(f"Card {85.6 / mm_per_px:.0f} px long in 3000, tilt {degrees}°", errors)


if __name__ == "__main__":
    print("| Rendered | Measured | Mean error | Worst |\n|---|---|---|---|")
    shapes(np.random.default_rng(1))
    by_card(np.random.default_rng(2))
