"""The photos that an inspector has corrected or checked, in the library and in surveys, as a set to train on."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_folder, atomic_write, clear_leftovers
from hairline.imaging.encoding import as_png, decoded
from hairline.imaging.photo import read_original, read_photo
from hairline.inspection.pipeline import Inspection
from hairline.library import lists
from hairline.library.library import Library
from hairline.library.results import original_of, stored_inspection, stored_record
from hairline.presentation.exports.names import MASK_SUFFIX, RECORD_SUFFIX
from hairline.survey.ledger import Ledger
from hairline.survey.miniature import Miniature
from hairline.survey.photos import holds
from hairline.survey.settings import SurveySettings

_ONE_PLACE_IN = 5
# Round a suspected crack that nobody has answered, so much is neither crack nor sound.
_UNKNOWN_RIM = np.ones((11, 11), np.uint8)

# The photos of one place by their stems in the set, each as what fetches its inspection and its file.
Place = dict[str, Callable[[], tuple[Inspection, Path]]]


def export_data_set(library: Library, surveys: Sequence[Path], out: Path) -> dict[str, int]:
    """Gives the number of photos in each split. A spot stays on one side, or `val` would show what was learnt.

    `surveys` are folders of results. A photo of theirs that the library gives too is taken from the library.
    """
    clear_leftovers(out)
    if out.is_file() or any(out.glob("*")):
        raise HairlineError(f"{out}: the data set needs a new or an empty folder")
    taken: set[str] = set()
    places = [*_spots(library, taken), *(place for folder in surveys for place in _survey_photos(folder, taken))]
    if not places:
        raise HairlineError("no visit and no photo of a survey has been corrected, reviewed or marked as checked")
    counts = {"train": 0, "val": 0}
    with atomic_folder(out) as folder:
        for index, place in enumerate(places):
            split = "val" if index % _ONE_PLACE_IN == 1 else "train"
            for stem, fetch in place.items():
                _write(*fetch(), folder / split, stem)
            counts[split] += len(place)
    return counts


def _spots(library: Library, taken: set[str]) -> Iterator[Place]:
    """Adds the SHA-256 of each photo to `taken`."""

    def fetch(visit_id: int) -> tuple[Inspection, Path]:
        # A transaction each, so that saves need not wait for the whole export.
        with library.reading() as store:
            return stored_inspection(store, visit_id), original_of(store, visit_id)

    with library.reading() as store:
        for spot in sorted(lists.spots(store, count=-1), key=lambda spot: spot.id):
            visits = lists.visits(store, spot.id)
            ids = [each.id for each in visits if each.remarks.is_checked or stored_record(store, each.id)["corrected"]]
            taken.update(original_of(store, visit_id).stem for visit_id in ids)
            if ids:
                yield {f"visit-{visit_id}": partial(fetch, visit_id) for visit_id in ids}


def _survey_photos(folder: Path, taken: set[str]) -> Iterator[Place]:
    """Each photo is a place of its own. One that is gone or has changed is left out."""
    ledger = Ledger(folder)
    if SurveySettings.of(ledger) is None:
        raise HairlineError(f"{folder} holds no survey")

    def fetch(stem: Path, photo: Path) -> tuple[Inspection, Path]:
        row, mask = ledger.row("miniatures", stem), ledger.read(stem.as_posix() + MASK_SUFFIX)
        if row is None or mask is None:
            raise HairlineError(f"the mask of {photo} has been changed or removed; open its survey again")
        return Miniature.from_stored(row["measures"], row["preview"]).restored(read_photo(photo), decoded(mask)), photo

    for edits in ledger.rows("edits"):
        stem, sha256 = Path(json.loads(edits["key"])), edits["sha256"]
        owner = ledger.row("owners", stem, sha256=sha256)
        # A photo that was taken out has no record, and a check may be of another model's cracks.
        record = json.loads(ledger.read(stem.as_posix() + RECORD_SUFFIX) or "{}")
        if owner and sha256 not in taken and (record.get("checked") or record.get("corrected")):
            photo = Path(json.loads(owner["path"]))
            if holds(photo, sha256):
                taken.add(sha256)
                yield {f"survey-{sha256[:12]}": partial(fetch, stem, photo)}


def _write(inspection: Inspection, original: Path, folder: Path, stem: str) -> None:
    """Only the region that was kept: outside it, cracks have no label."""
    (left, top), _, (right, bottom), _ = np.ceil(inspection.region).astype(int)
    region = np.s_[top:bottom, left:right]
    mask = inspection.mask[region]
    if not mask.size:
        return
    if mask.shape == inspection.mask.shape and original.suffix:
        atomic_write(folder / "images" / f"{stem}{original.suffix}", read_original(original))
    else:
        atomic_write(folder / "images" / f"{stem}.png", as_png(inspection.photo.pixels[region]))
    atomic_write(folder / "masks" / f"{stem}.png", as_png(mask))
    if inspection.suspected:
        unknown = cv2.dilate(cv2.subtract(inspection.found_mask()[region], mask), _UNKNOWN_RIM)
        atomic_write(folder / "unknown" / f"{stem}.png", as_png(unknown))
