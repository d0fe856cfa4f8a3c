"""A model's masks as the labels of photos that have none."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from hairline.core.files import atomic_write
from hairline.detection.mask import find_mask
from hairline.detection.model import Model
from hairline.detection.probability import find_probability
from hairline.imaging.encoding import as_png
from hairline_training.data.folders import LabelledPhoto


def with_labels_in(folder: Path, photos: Sequence[LabelledPhoto]) -> list[LabelledPhoto]:
    """Numbered, because two sets may have one name."""
    return [replace(photo, label=folder / f"{number:05}-{photo.photo.stem}.png") for number, photo in enumerate(photos)]


def write_labels(model: Model, photos: Sequence[LabelledPhoto]) -> None:
    for photo in tqdm(photos, "Labelling", unit="photo", leave=False, disable=None):
        assert photo.label
        pixels, _ = replace(photo, label=None).read()
        atomic_write(
            photo.label,
            as_png(find_mask(find_probability(model, pixels), model.description.threshold, model.description.mask)),
        )
