"""Whether one crack's greatest width agrees between two photos of it, within their uncertainties.

python -m benchmarks.overlaps DATA/cracksight [MODEL]
"""

import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from hairline.core.arrays import Floats
from hairline.detection.model import load_model
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import Lines
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import Inspection, inspect
from hairline.measurement.cracks import measure_cracks
from hairline.measurement.defects import Crack
from hairline.measurement.scale import Scale
from hairline.measurement.size import Size, size_of
from hairline.registration.features import from_features

# Photos that share features, by the number that ends their names.
_SCENES = (
    (395, 402, 432),
    (390, 422, 473),
    (626, 639, 644, 650, 654),
    (640, 641, 648, 659, 662),
    (638, 661),
    (651, 652),
    (632, 653),
)
_SHORTEST_PX = 200
_SAME_CRACK_PX = 15
# Of each one's line: two cracks are compared only if both photos show much the same stretch.
_LEAST_SHARED = 0.7


def _cracks_seen_by_both(own: Inspection, other: Inspection, to_own: Floats) -> list[Crack]:
    seen = cv2.warpPerspective(np.full_like(other.mask, 255), to_own, own.mask.shape[::-1], flags=cv2.INTER_NEAREST)
    cracks = measure_cracks(own.photo, own.mask & seen)
    return [crack for crack in cracks if size_of(crack, None).length > _SHORTEST_PX]


def _same_cracks(first: Inspection, second: Inspection) -> Iterator[tuple[Size, Size]]:
    """Both sizes are in the second photo's pixels."""
    if (found := from_features(first.photo.grey, second.photo.grey, [], [])) is None:
        return
    to_second, support = found
    x, y = mapped(np.linalg.inv(to_second), support).mean(axis=0)
    others = _cracks_seen_by_both(second, first, to_second)
    for one in _cracks_seen_by_both(first, second, np.linalg.inv(to_second)):
        line = mapped(to_second, np.concatenate([branch.points for branch in one.branches]))
        for other in others:
            other_line = np.concatenate([branch.points for branch in other.branches])
            pairs = (line, other_line), (other_line, line)
            if all(Lines({1: [there]}).nearest(here, _SAME_CRACK_PX).mean() > _LEAST_SHARED for here, there in pairs):
                yield size_of(one, Scale("typed", to_second, 0, (x, y))), size_of(other, None)


def main(folder: Path, model_name: str) -> None:
    model, agreements, ratios = load_model(model_name), [], []
    print("| Photos | Length, px | Greatest width in each, px | Agree |\n|---|---|---|---|")
    for scene in _SCENES:
        inspections = {name: inspect(read_photo(next(folder.glob(f"*/images/*{name}.jpg"))), model) for name in scene}
        for first, second in combinations(scene, 2):
            for one, other in _same_cracks(inspections[first], inspections[second]):
                agreements.append(abs(one.max_width - other.max_width) <= np.hypot(one.uncertainty, other.uncertainty))
                ratios.append(max(one.max_width / other.max_width, other.max_width / one.max_width))
                widths = " and ".join(f"{each.max_width:.1f} ± {each.uncertainty:.1f}" for each in (one, other))
                print(f"| {first}, {second} | {other.length:.0f} | {widths} | {'yes' if agreements[-1] else 'no'} |")
    print(f"\n{sum(agreements)} of {len(agreements)} agree. The median ratio of the two is {np.median(ratios):.2f}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "default")
