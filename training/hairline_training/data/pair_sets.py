"""Labelled sets, written again as pair images."""

from pathlib import Path

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.imaging.encoding import as_png
from hairline_training.data.folders import SPLITS, Data, check_labelled
from hairline_training.data.pairs import as_pair


def write_pair_sets(data: Data, out: Path) -> int:
    """Keeps each set's name and splits. Gives the count of pairs."""
    photos = list(dict.fromkeys(photo for split in SPLITS for photo in data.labelled(split)))
    targets = {(out / photo.folder_name / "pairs" / photo.name).with_suffix(".png"): photo for photo in photos}
    if not photos:
        raise HairlineError("--data holds no labelled photos: it needs images/ and masks/")
    if len(targets) < len(photos):
        raise HairlineError("two sets in --data have one name: write each to its own --out")
    if taken := next((path for path in targets if path.exists()), None):
        raise HairlineError(f"{taken} exists already: give a new --out folder")
    check_labelled(photos)
    for path, photo in targets.items():
        atomic_write(path, as_png(as_pair(*photo.read())))
    return len(photos)
