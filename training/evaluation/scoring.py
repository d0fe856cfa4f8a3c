"""Scores a model through the app's own detection, and chooses its threshold."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from app.arrays import Mask, Probability
from app.detection.mask import find_mask
from app.detection.model import Model
from app.detection.probability import find_probability
from training.data.folders import LabelledPhoto
from training.evaluation.curves import Curve
from training.evaluation.scores import Tally, tally

_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7)


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's answer to one photo."""

    photo: LabelledPhoto
    tally: Tally
    curve: Curve
    wrong_diagonals: float  # the length missed or made up, in the photo's diagonals


@dataclass(frozen=True, eq=False)
class Group:
    """One model's answers to some photos, pooled."""

    photos: list[Scored]

    @property
    def tally(self) -> Tally:
        return sum((each.tally for each in self.photos), Tally())

    @property
    def curve(self) -> Curve:
        return sum((each.curve for each in self.photos), Curve())

    def scores(self) -> dict[str, float | None]:
        return {"photos": len(self.photos), **self.tally.scores(), **self.curve.best()}

    def running_csi(self) -> list[float]:
        """The mean CSI of the first photo, of the first two, and so on."""
        sums = np.cumsum([each.tally.csi_blocks.mean() for each in self.photos])
        return (sums / np.arange(1, len(sums) + 1)).tolist()

    def worst(self, count: int) -> list[Scored]:
        return sorted(self.photos, key=lambda each: -each.wrong_diagonals)[:count]

    def split(self, name_of: Callable[[LabelledPhoto], str]) -> dict[str, "Group"]:
        groups = defaultdict(list)
        for each in self.photos:
            groups[name_of(each.photo)].append(each)
        return {name: Group(groups[name]) for name in sorted(groups)}


def score(model: Model, photos: Sequence[LabelledPhoto]) -> Group:
    """At the model's own threshold."""
    scored = []
    for photo, probability, label in _answers(model, photos):
        counts = tally(find_mask(probability, model.description.threshold), label)
        scored.append(Scored(photo, counts, Curve.of(probability, label), counts.wrong_line / np.hypot(*label.shape)))
    return Group(scored)


def best_threshold(model: Model, photos: Sequence[LabelledPhoto], chosen_by: str) -> float:
    """By that score, averaged over the folders that have cracks. A tie goes to the nearest to the model's own."""
    thresholds = sorted(_THRESHOLDS, key=lambda each: abs(each - model.description.threshold))
    tallies: dict[float, dict[str, Tally]] = {threshold: defaultdict(Tally) for threshold in thresholds}
    for photo, probability, label in _answers(model, photos):
        for threshold, folders in tallies.items():
            folders[photo.folder_name] += tally(find_mask(probability, threshold), label)

    def merit(threshold: float) -> float:
        scores = (each.scores()[chosen_by] for each in tallies[threshold].values())
        return sum(each for each in scores if each is not None)

    return max(thresholds, key=merit)


def _answers(model: Model, photos: Sequence[LabelledPhoto]) -> Iterator[tuple[LabelledPhoto, Probability, Mask]]:
    for photo in tqdm(photos, f"Scoring {model.name}", unit="photo", leave=False, disable=None):
        pixels, label = photo.read()
        yield photo, find_probability(model, pixels), label
