"""Whether a crack's confidence is the share of such cracks that lie on a label.

python -m benchmarks.confidence DATA... [--split val] [--model NAME_OR_FILE]
"""

from itertools import pairwise

import numpy as np

from benchmarks.labelled import photos_and_model
from hairline.detection.model import Model
from hairline_training.data.folders import LabelledPhoto
from hairline_training.evaluation.scoring import answers


def main(photos: list[LabelledPhoto], model: Model) -> None:
    judged = []
    for answer in answers(model, photos):
        inspection = answer.inspected(model.description)
        for crack in inspection.cracks + inspection.suspected:
            if (is_crack := answer.truth.is_crack(crack)) is not None:
                judged.append((crack.confidence, is_crack))
    confidence, on_label = np.array(judged, float).T
    print("| Confidence | Cracks | Mean confidence | On a label |\n|---|---|---|---|")
    for low, high in pairwise((0, 0.25, 0.5, 0.75, 0.9, 1)):
        if (within := (low <= confidence) & (confidence < high)).any():
            means = f"{confidence[within].mean():.2f} | {on_label[within].mean():.0%}"
            print(f"| {low} to {high} | {within.sum()} | {means} |")


if __name__ == "__main__":
    main(*photos_and_model(__doc__))
