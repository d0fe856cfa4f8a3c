"""How line F1 holds when the same photos are taken in worse conditions.

python -m benchmarks.conditions DATA... [--split val] [--model NAME_OR_FILE]
"""

from collections import defaultdict
from collections.abc import Callable

import cv2
import numpy as np

from benchmarks.labelled import photos_and_model
from hairline.core.arrays import Mask, Pixels
from hairline.detection.mask import find_mask
from hairline.detection.model import Model
from hairline.detection.probability import find_probability
from hairline_training.data.folders import LabelledPhoto
from hairline_training.data.scenes import in_shadow
from hairline_training.evaluation.scores import Tally, tally


def _noisy(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    return cv2.add(pixels, 8 * rng.standard_normal(pixels.shape, np.float32), dtype=cv2.CV_8U)


def _saved_badly(_: np.random.Generator, pixels: Pixels) -> Pixels:
    return np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 50])[1], cv2.IMREAD_COLOR))


CONDITIONS: dict[str, Callable[[np.random.Generator, Pixels], Pixels]] = {
    "As taken": lambda _, pixels: pixels,
    "Dim: 35% of the light": lambda _, pixels: cv2.convertScaleAbs(pixels, alpha=0.35),
    "Hard shadow: 45% of the light": lambda rng, pixels: in_shadow(rng, pixels, 0.55),
    "Colour cast: red +15%, blue -30%": lambda _, pixels: cv2.transform(pixels, np.diag([1.15, 1, 0.7])),
    "Blur of sigma 1.2 px": lambda _, pixels: cv2.GaussianBlur(pixels, (0, 0), 1.2),
    "Noise of 8 levels": _noisy,
    "JPEG quality 50": _saved_badly,
    "Half size": lambda _, pixels: cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    "Double size": lambda _, pixels: cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC),
}


def _found(model: Model, pixels: Pixels, label: Mask) -> Mask:
    """At the label's size, so that every condition is scored with the same tolerance."""
    mask = find_mask(find_probability(model, pixels), model.description.threshold, model.description.mask)
    return cv2.threshold(cv2.resize(mask, label.shape[::-1]), 127, 255, cv2.THRESH_BINARY)[1]


def main(photos: list[LabelledPhoto], model: Model) -> None:
    rng = np.random.default_rng(4)
    tallies: dict[str, dict[str, Tally]] = {name: defaultdict(Tally) for name in CONDITIONS}
    for photo in photos:
        pixels, label = photo.read()
        for name, change in CONDITIONS.items():
            tallies[name][photo.set_name] += tally(_found(model, change(rng, pixels), label), label)
    as_taken = {name: f1 for name, each in tallies.pop("As taken").items() if (f1 := each.scores()["line_f1"])}
    print(f"| Line F1 | {' | '.join(as_taken)} |\n{'|---' * (len(as_taken) + 1)}|")
    print(f"| As taken | {' | '.join(f'{f1:.3f}' for f1 in as_taken.values())} |")
    for condition, sets in tallies.items():
        changes = ((sets[name].scores()["line_f1"] or 0) - f1 for name, f1 in as_taken.items())
        print(f"| {condition} | {' | '.join(f'{change:+.3f}' for change in changes)} |")


if __name__ == "__main__":
    main(*photos_and_model(__doc__))
