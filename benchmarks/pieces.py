"""Whether a real crack comes out as one crack, or in pieces.

python -m benchmarks.pieces DATA... [--split val] [--model NAME_OR_FILE]
"""

from collections import defaultdict

import cv2
import numpy as np

from benchmarks.labelled import photos_and_model
from hairline.detection.model import Model
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline_training.data.folders import LabelledPhoto

_SHORTEST_PX = 100


def main(photos: list[LabelledPhoto], model: Model) -> None:
    counts: dict[str, list[int]] = defaultdict(list)
    for photo in photos:
        pixels, label = photo.read()
        found = cv2.connectedComponents(inspect(Photo("", pixels), model).mask)[1]
        _, labelled, boxes, _ = cv2.connectedComponentsWithStats(label)
        pairs = np.unique(np.column_stack([labelled[label > 0], found[label > 0]]), axis=0)
        pieces = np.bincount(pairs[pairs[:, 1] > 0, 0], minlength=len(boxes))
        counts[photo.set_name] += pieces[(np.hypot(*boxes[:, 2:4].T) >= _SHORTEST_PX) & (pieces > 0)].tolist()
    print("| Set | Labelled cracks found | In one piece | Mean pieces |\n|---|---|---|---|")
    for name, each in counts.items():
        if each:
            print(f"| {name} | {len(each)} | {each.count(1) / len(each):.0%} | {np.mean(each):.2f} |")


if __name__ == "__main__":
    main(*photos_and_model(__doc__))
