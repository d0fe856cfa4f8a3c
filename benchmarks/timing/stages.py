"""One photo's time by stage."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from hairline.detection.mask import find_mask
from hairline.detection.model import load_model
from hairline.detection.probability import find_probability
from hairline.grading.findings import findings_of
from hairline.grading.schemes import UNSCALED
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from hairline.measurement.card import find_cards
from hairline.measurement.cracks import measure_cracks
from hairline.presentation.exports.records import inspection_json
from hairline.storage.results import LARGEST_PREVIEW_PX, StoredInspection


def time_stages(photos: Mapping[str, Path]) -> None:
    print("\n| Seconds | Cracks | Length, px | Read | Model | Mask | Card | Measure | Encode |\n" + "|---" * 9 + "|")
    for name, path in photos.items():
        print(f"| {name} | {_stages(path)} |", flush=True)


def _stages(path: Path) -> str:
    model, cells = load_model(), []

    def timed[T](work: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = work()
        cells.append(f"{time.perf_counter() - start:.2f}")
        return result

    photo = timed(lambda: read_photo(path))
    probability = timed(lambda: find_probability(model, photo.pixels))
    mask = timed(lambda: find_mask(probability, model.description.threshold, model.description.mask))
    timed(lambda: find_cards(photo))
    inspection = inspect(photo, mask)
    _, findings = timed(lambda: (measure_cracks(photo, mask), findings_of(inspection, UNSCALED)))
    timed(lambda: (StoredInspection.of(inspection, LARGEST_PREVIEW_PX), inspection_json(findings)))
    return f"{len(findings.cracks)} | {findings.total_length:.0f} | {' | '.join(cells)}"
