"""What every supply of training batches is."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from torch.utils.data import Dataset

from hairline.core.errors import HairlineError
from hairline_training.data.folders import LabelledPhoto
from hairline_training.recipe import Recipe, Source

Batch = tuple[np.ndarray[Any, Any], ...]


class Batches(Dataset[Batch]):
    """Item `step` is one process's share of that step's batch, the same in a resumed run."""

    def __init__(self, recipe: Recipe, rank: int, processes: int) -> None:
        self._recipe = recipe
        self._rank = rank
        self._processes = processes
        self._count = max(1, recipe.schedule.batch // processes)

    def _rng(self, step: int, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self._recipe.seed, self._rank, step, *stream])


def group_by_source(recipe: Recipe, photos: Sequence[LabelledPhoto]) -> dict[Source, list[LabelledPhoto]]:
    """Each photo goes to the first source that matches it."""
    groups = defaultdict(list)
    for photo in photos:
        name = f"{photo.set_name}/{photo.name}"
        for source in recipe.sources:
            if any(fnmatchcase(name, pattern) for pattern in source.match):
                groups[source].append(photo)
                break
        else:
            raise HairlineError(f"{name} matches none of the recipe's sources")
    return dict(groups)


def split_off_sound(recipe: Recipe, photos: Sequence[LabelledPhoto]) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """The photos that may show cracks, and those that the recipe calls sound."""
    sound = {photo for source, group in group_by_source(recipe, photos).items() if source.sound for photo in group}
    return [photo for photo in photos if photo not in sound], [photo for photo in photos if photo in sound]
