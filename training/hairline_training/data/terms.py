"""Which of the public sets forbid commercial use. A set is known by its folder's name."""

from collections.abc import Sequence
from itertools import filterfalse

from hairline.core.errors import HairlineError
from hairline.detection.area_model import AreaDescription
from hairline.detection.description import Description
from hairline_training.data.folders import LabelledPhoto

_NON_COMMERCIAL = {"deepcrack", "cfd", "spalls", "conglomerate"}
# The subsets of `conglomerate` for which no terms were found. A photo's name starts with its subset's.
_SUBSETS_WITHOUT_TERMS = ("Rissbilder", "Volker", "Eugen", "Sylvie", "noncrack")


def origin_of(photo: LabelledPhoto) -> str:
    """The name under which a photo's terms are listed: its set's, or its subset's where that has terms of its own."""
    if photo.set_name.casefold() == "conglomerate":
        for subset in _SUBSETS_WITHOUT_TERMS:
            if photo.name.startswith(subset):
                return f"{photo.set_name}/{subset}"
    return photo.set_name


def forbids_commercial_use(photo: LabelledPhoto) -> bool:
    return origin_of(photo).casefold() in _NON_COMMERCIAL


def allowing_commercial_use(
    photos: list[LabelledPhoto], validation: list[LabelledPhoto]
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    if barred := sorted({photo.set_name for photo in photos + validation if forbids_commercial_use(photo)}):
        reason = f"the terms forbid commercial use of photos in {', '.join(barred)}"
        if photos and all(map(forbids_commercial_use, photos)):
            raise HairlineError(f"this recipe may learn from none of --data: {reason}. The recipe research takes them")
        print(f"Leaving some out: {reason}")
    return list(filterfalse(forbids_commercial_use, photos)), list(filterfalse(forbids_commercial_use, validation))


def learnt_from(
    photos: Sequence[LabelledPhoto], earlier: Description | AreaDescription | None
) -> tuple[list[str], bool]:
    """A model's sets, and whether any forbids commercial use. It inherits those of the one that it goes on from."""
    sets = sorted(set(map(origin_of, photos)).union(earlier.data if earlier else ()))
    return sets, any(map(forbids_commercial_use, photos)) or bool(earlier and earlier.non_commercial)
