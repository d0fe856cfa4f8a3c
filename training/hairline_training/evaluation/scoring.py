"""Scores a model through the app's own inspection."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from hairline.core.arrays import Probability
from hairline.detection.description import Description
from hairline.detection.model import Model
from hairline.detection.probability import find_probability
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import Detection, Inspection, inspect_detected
from hairline_training.data.folders import LabelledPhoto
from hairline_training.evaluation.crack_scores import CrackTally, Truth
from hairline_training.evaluation.curves import Curve
from hairline_training.evaluation.scores import Tally, tally


@dataclass(frozen=True, eq=False)
class Answer:
    """A model's probability for a labelled photo."""

    labelled: LabelledPhoto
    photo: Photo
    probability: Probability
    truth: Truth

    def inspected(self, description: Description) -> Inspection:
        return inspect_detected(self.photo, Detection.of(self.probability, description), description.recipe)


@dataclass(frozen=True, eq=False)
class Scored:
    """The scores of one answer."""

    photo: LabelledPhoto
    tally: Tally
    cracks: CrackTally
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
        cracks = sum((each.cracks for each in self.photos), CrackTally())
        return {"photos": len(self.photos), **self.tally.scores(), **cracks.scores(), **self.curve.best()}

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
    """At the model's own threshold. What it finds where the label is unknown counts neither way."""
    return Group([score_answer(answer, model.description) for answer in answers(model, photos)])


def score_answer(answer: Answer, description: Description) -> Scored:
    inspection, truth = answer.inspected(description), answer.truth
    counts = tally(inspection.mask & ~truth.unknown, truth.label)
    return Scored(
        photo=answer.labelled,
        tally=counts,
        cracks=CrackTally.of(inspection, truth),
        curve=Curve.of(answer.probability & ~truth.unknown, truth.label),
        wrong_diagonals=counts.wrong_line / np.hypot(*truth.label.shape),
    )


def answers(model: Model, photos: Sequence[LabelledPhoto]) -> Iterator[Answer]:
    for photo in tqdm(photos, f"Scoring {model.name}", unit="photo", leave=False, disable=None):
        pixels, label, unknown = photo.read_with_unknown()
        yield Answer(photo, Photo(photo.name, pixels), find_probability(model, pixels), Truth(label, unknown))
