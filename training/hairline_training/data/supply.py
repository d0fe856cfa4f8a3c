"""The batches that a recipe asks for."""

from collections.abc import Sequence

from hairline.core.errors import HairlineError
from hairline_training.data.batches import Batches, split_off_sound
from hairline_training.data.crops import CropBatches
from hairline_training.data.folders import LabelledPhoto
from hairline_training.data.shapes import UnpairedBatches
from hairline_training.data.whole_photos import WholePhotoBatches
from hairline_training.recipe import Crops, Recipe


def training_batches(recipe: Recipe, photos: Sequence[LabelledPhoto], rank: int, processes: int) -> Batches:
    if not recipe.painter:
        return _of_photos(recipe, photos, rank, processes)
    cracked, sound = split_off_sound(recipe, photos)
    if not cracked:
        raise HairlineError("--data holds only photos that the recipe calls sound: add photos of cracks")
    walls = _of_photos(recipe, sound, rank, processes) if sound else None
    return UnpairedBatches(recipe, _of_photos(recipe, cracked, rank, processes), walls, rank, processes)


def plain_batches(recipe: Recipe, photos: Sequence[LabelledPhoto]) -> Batches:
    """With nothing rendered onto them: to judge by, and to look at."""
    crops = Crops(method=recipe.crops.method, size_px=recipe.crops.size_px)
    return _of_photos(recipe.model_copy(update={"crops": crops}), photos, 0, 1)


def _of_photos(recipe: Recipe, photos: Sequence[LabelledPhoto], rank: int, processes: int) -> Batches:
    return (CropBatches if recipe.crops.method == "mixed" else WholePhotoBatches)(recipe, photos, rank, processes)
