"""Finds labelled photos under the folders given as `--data`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from app.arrays import Mask, Pixels
from app.errors import HairlineError
from app.photo import PHOTO_SUFFIXES, read_photo
from training.data.mask_files import Colour, background_of, read_label

SPLITS = ("train", "val", "test")
_MASK_ENDING = re.compile(r"[._ -](mask|label|gt)$")
_NAMED = 5


@dataclass(frozen=True)
class LabelledPhoto:
    set_name: str
    folder_name: str  # the set's name and, where it has splits, this one: "deepcrack/val"
    photo: Path
    label: Path
    background: Colour

    def read(self) -> tuple[Pixels, Mask]:
        try:
            pixels, label = read_photo(self.photo).pixels, read_label(self.label, self.background)
        except HairlineError as error:
            raise HairlineError(f"{self.photo} or its mask: {error}") from error
        if label.shape != pixels.shape[:2]:
            sizes = (f"{each.shape[1]} x {each.shape[0]} px" for each in (label, pixels))
            raise HairlineError(f"{self.label} is {next(sizes)}, but its upright photo is {next(sizes)}")
        return pixels, label


def find_labelled(roots: Sequence[Path], split: str, *, or_unsplit: bool = True) -> list[LabelledPhoto]:
    """Every photo of one split. A root that itself holds `images/` is unsplit, whatever its name."""
    found = []
    for root in roots:
        if not root.is_dir():
            raise HairlineError(f"{root}: no such folder")
        for masks in sorted({*root.glob("masks"), *root.glob("*/masks"), *root.glob("*/*/masks")}):
            folder = masks.parent
            unsplit = folder == root or folder.name not in SPLITS
            if (folder / "images").is_dir() and (or_unsplit if unsplit else folder.name == split):
                found += _pair_up(folder.absolute())
    return found


def check_labelled(photos: Sequence[LabelledPhoto]) -> bool:
    """Reads them all, so that no fault waits for the end of a run. Says whether any holds a crack."""
    faults, has_cracks = [], False
    for photo in photos:
        try:
            has_cracks |= bool(photo.read()[1].any())
        except HairlineError as error:
            faults.append(str(error))
    if faults:
        raise HairlineError(_some(faults, "; "))
    return has_cracks


def _pair_up(folder: Path) -> list[LabelledPhoto]:
    set_name = folder.parent.name if folder.name in SPLITS else folder.name
    folder_name = f"{set_name}/{folder.name}" if folder.name in SPLITS else set_name
    photos, masks = _images_in(folder / "images"), _images_in(folder / "masks")
    counts = Counter(map(_key, photos))
    keys = [key if (key := _key(path)) in counts else _MASK_ENDING.sub("", key) for path in masks]
    labels, mask_counts = dict(zip(keys, masks, strict=True)), Counter(keys)
    faults = {
        "photos with no mask": [path for path in photos if _key(path) not in labels],
        "masks with no photo": [path for key, path in labels.items() if key not in counts],
        "names that several files share": [
            path for key, path in labels.items() if max(counts[key], mask_counts[key]) > 1
        ],
    }
    if named := [f"{kind}: {_some([path.name for path in paths], ', ')}" for kind, paths in faults.items() if paths]:
        raise HairlineError(f"{folder} has {'; '.join(named)}")
    if not photos:
        raise HairlineError(f"{folder / 'images'} holds no photos")
    background = background_of(masks)
    return [LabelledPhoto(set_name, folder_name, path, labels[_key(path)], background) for path in photos]


def _key(path: Path) -> str:
    return normalize("NFC", path.stem).casefold()


def _some(words: Sequence[str], between: str) -> str:
    return between.join(words[:_NAMED]) + (f" and {len(words) - _NAMED} more" if words[_NAMED:] else "")


def _images_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in PHOTO_SUFFIXES)
