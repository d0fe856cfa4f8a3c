"""Finds labelled photos under the folders given as `--data`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from unicodedata import normalize

import cv2
import numpy as np

from hairline.core.arrays import Mask, Pixels
from hairline.core.errors import HairlineError
from hairline.imaging.given_mask import Colour, MaskCode, by_contrast
from hairline.imaging.photo import PHOTO_SUFFIXES, read_photo, read_pixels
from hairline_training.data.mask_files import code_of
from hairline_training.data.pairs import halves

SPLITS = ("train", "val", "test")
_MASK_ENDING = re.compile(r"[._ -](mask|label|gt)$")
_NAMED = 5


@dataclass(frozen=True)
class LabelledPhoto:
    set_name: str
    folder_name: str  # the set's name and, where it has splits, this one: "deepcrack/val"
    name: str  # the photo's path below its `images/` or `pairs/`
    photo: Path
    label: Path | None  # the photo's own path if it is a pair image; with none, the label is empty
    code: MaskCode = field(default_factory=MaskCode)
    unknown: Path | None = None  # a mask that is white where nobody looked for cracks

    def read(self) -> tuple[Pixels, Mask]:
        return self.read_with_unknown()[:2]

    def read_with_unknown(self) -> tuple[Pixels, Mask, Mask]:
        """The last is white where the label says nothing: neither crack nor sound."""
        try:
            photo = read_photo(self.photo)
            pixels = photo.pixels
            if self.label is None:
                return pixels, np.zeros(pixels.shape[:2], np.uint8), np.zeros(pixels.shape[:2], np.uint8)
            pixels, mask = halves(pixels) if self.label == self.photo else (pixels, read_pixels(self.label))
            label, ignored = self.code.decode(mask, self.label)
            marked = by_contrast(read_pixels(self.unknown), (0, 0, 0)) if self.unknown else None
        except HairlineError as error:
            raise HairlineError(f"{self.photo} or its mask: {error}") from error
        _check_size(self.label, label, pixels)
        unknown = np.zeros_like(label)
        for path, part in ((self.label, ignored), (self.unknown, marked), (self.photo, photo.no_data)):
            if path and part is not None:
                _check_size(path, part, pixels)
                unknown |= part
        return pixels, label, unknown & ~label


def _check_size(path: Path, mask: Pixels, photo: Pixels) -> None:
    if mask.shape[:2] != photo.shape[:2]:
        sizes = (f"{each.shape[1]} x {each.shape[0]} px" for each in (mask, photo))
        raise HairlineError(f"{path} is {next(sizes)}, but its upright photo is {next(sizes)}")


@dataclass(frozen=True)
class Data:
    """What the command line says of the labelled photos."""

    roots: Sequence[Path]
    crack_values: Sequence[Colour]

    def labelled(self, split: str, *, or_unsplit: bool = True) -> list[LabelledPhoto]:
        return find_labelled(self.roots, split, or_unsplit=or_unsplit, crack_values=self.crack_values)


def find_labelled(
    roots: Sequence[Path], split: str, *, or_unsplit: bool = True, crack_values: Sequence[Colour] = ()
) -> list[LabelledPhoto]:
    """Every labelled photo of one split."""
    found = []
    for folder in _folders(roots, split, or_unsplit):
        if (folder / "masks").is_dir() and (folder / "images").is_dir():
            found += _match_up(folder, crack_values)
        elif (folder / "pairs").is_dir():
            pairs = _photos_in(folder, "pairs")
            code = code_of([each.photo for each in pairs], lambda path: halves(read_pixels(path))[1], crack_values)
            found += [replace(each, label=each.photo, code=code) for each in pairs]
    return found


def find_unlabelled(roots: Sequence[Path], split: str = "train", *, or_unsplit: bool = True) -> list[LabelledPhoto]:
    """Every photo of one split, as if it had no mask."""
    folders = [folder for folder in _folders(roots, split, or_unsplit) if (folder / "images").is_dir()]
    return [photo for folder in folders for photo in _photos_in(folder, "images")]


def _folders(roots: Sequence[Path], split: str, or_unsplit: bool) -> Iterator[Path]:
    """A root that itself holds photos is unsplit, whatever its name."""
    for root in roots:
        if not root.is_dir():
            raise HairlineError(f"{root}: no such folder")
        places = (f"{depth}{kind}/" for depth in ("", "*/", "*/*/") for kind in ("images", "pairs"))
        for folder in sorted({each.parent for place in places for each in root.glob(place)}):
            if or_unsplit if folder == root or folder.name not in SPLITS else folder.name == split:
                yield folder.resolve() if folder.name in ("", "..") else folder.absolute()


def check_labelled(photos: Sequence[LabelledPhoto]) -> bool:
    """Reads them all, so that no fault waits for the end of a run. Says whether any holds a crack."""
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        reads = [pool.submit(lambda photo: bool(photo.read()[1].any()), photo) for photo in photos]
    if faults := [str(fault) for read in reads if isinstance(fault := read.exception(), HairlineError)]:
        raise HairlineError(_some(faults, "; "))
    return sum(read.result() for read in reads) > 0


def _photos_in(folder: Path, kind: str) -> list[LabelledPhoto]:
    set_name = folder.parent.name if folder.name in SPLITS else folder.name
    folder_name = f"{set_name}/{folder.name}" if folder.name in SPLITS else set_name
    if not (names := _images_in(folder / kind)):
        raise HairlineError(f"{folder / kind} holds no photos")
    return [LabelledPhoto(set_name, folder_name, name, folder / kind / name, None) for name in names]


def _match_up(folder: Path, crack_values: Sequence[Colour]) -> list[LabelledPhoto]:
    photos, masks = _images_in(folder / "images"), _images_in(folder / "masks")
    counts = Counter(map(_key, photos))
    keys = [key if (key := _key(name)) in counts else _MASK_ENDING.sub("", key) for name in masks]
    labels, mask_counts = dict(zip(keys, masks, strict=True)), Counter(keys)
    faults = {
        "photos with no mask": [name for name in photos if _key(name) not in labels],
        "masks with no photo": [name for key, name in labels.items() if key not in counts],
        "names that several files share": [
            name for key, name in labels.items() if max(counts[key], mask_counts[key]) > 1
        ],
    }
    if named := [f"{kind}: {_some(names, ', ')}" for kind, names in faults.items() if names]:
        raise HairlineError(f"{folder} has {'; '.join(named)}")
    code = code_of([folder / "masks" / name for name in masks], read_pixels, crack_values)
    unknown = {_MASK_ENDING.sub("", _key(name)): folder / "unknown" / name for name in _images_in(folder / "unknown")}
    return [
        replace(
            photo,
            label=folder / "masks" / labels[_key(photo.name)],
            code=code,
            unknown=unknown.get(_MASK_ENDING.sub("", _key(photo.name))),
        )
        for photo in _photos_in(folder, "images")
    ]


def _key(name: str) -> str:
    return normalize("NFC", name.rpartition(".")[0]).casefold()


def _some(words: Sequence[str], between: str) -> str:
    return between.join(words[:_NAMED]) + (f" and {len(words) - _NAMED} more" if words[_NAMED:] else "")


def _images_in(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in PHOTO_SUFFIXES)
    return sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))
