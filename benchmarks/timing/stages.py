"""One photo's time by stage."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from app.detection.mask import find_mask
from app.detection.model import load_model
from app.detection.probability import find_probability
from app.export.record import inspection_json
from app.findings import findings_of
from app.inspection import inspect
from app.measurement.card import find_cards
from app.measurement.cracks import measure_cracks
from app.measurement.grades import UNSCALED
from app.photo import read_photo
from app.survey.examining import Examined

T = TypeVar("T")


def time_stages(photos: Mapping[str, Path]) -> None:
    print("\n| Seconds | Cracks | Length, px | Read | Model | Mask | Card | Measure | Encode |\n" + "|---" * 9 + "|")
    for name, path in photos.items():
        print(f"| {name} | {_stages(path)} |", flush=True)


def _stages(path: Path) -> str:
    model, cells = load_model(), []

    def timed(work: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = work()
        cells.append(f"{time.perf_counter() - start:.2f}")
        return result

    photo = timed(lambda: read_photo(path))
    probability = timed(lambda: find_probability(model, photo.pixels))
    mask = timed(lambda: find_mask(probability, model.description.threshold))
    timed(lambda: find_cards(photo))
    inspection = inspect(photo, mask)
    _, findings = timed(lambda: (measure_cracks(photo, mask), findings_of(inspection, UNSCALED)))
    timed(lambda: (Examined.of(inspection).miniature.measures(), inspection_json(findings)))
    return f"{len(findings.cracks)} | {findings.total_length:.0f} | {' | '.join(cells)}"
