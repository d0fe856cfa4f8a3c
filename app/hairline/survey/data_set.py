"""The photos that an inspector has corrected or checked, in the library and in surveys, as a set to train on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_folder, atomic_write, clear_leftovers
from hairline.core.text import folded
from hairline.geometry.homography import similarity
from hairline.geometry.regions import moved
from hairline.imaging.encoding import as_png
from hairline.imaging.photo import PhotoInfo, read_original, read_photo
from hairline.inspection.areas import marks_in
from hairline.inspection.pipeline import Inspection
from hairline.library import lists
from hairline.library.entries import Visit
from hairline.library.library import Library
from hairline.library.results import stored_inspection
from hairline.library.surface_rows import photo_rows, surfaces_of
from hairline.presentation.exports.area_picture import areas_png
from hairline.storage.results import StoredInspection
from hairline.survey.ledger import Entry, Ledger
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
    places = [
        *_spots(library, taken),
        *_surfaces(library, taken),
        *(place for folder in surveys for place in _survey_photos(folder, taken)),
    ]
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

    def fetch(visit: Visit) -> tuple[Inspection, Path]:
        # A transaction each, so that saves need not wait for the whole export.
        with library.reading() as store:
            return stored_inspection(store, visit.id), store.photos.path(visit.photo)

    with library.reading() as store:
        for spot in sorted(lists.spots(store, count=-1), key=lambda spot: spot.id):
            visits = lists.visits(store, spot.id)
            if labelled := [each for each in visits if each.remarks.is_checked or each.result.correction_count]:
                taken.update(Path(visit.photo).stem for visit in labelled)
                yield {f"visit-{visit.id}": partial(fetch, visit) for visit in labelled}


def _surfaces(library: Library, taken: set[str]) -> Iterator[Place]:
    """All surveys of one surface are one place. Adds the SHA-256 of each photo to `taken`."""

    def fetch(name: str, result_id: int) -> tuple[Inspection, Path]:
        with library.reading() as store:
            return StoredInspection.read(store, result_id).inspection(store.photos.read(name)), store.photos.path(name)

    places: dict[tuple[int, str], Place] = {}
    with library.reading() as store:
        for saved in (
            each for structure in lists.structures(store, count=-1) for each in surfaces_of(store, structure.id)
        ):
            for row in photo_rows(store, saved.id):
                sha256 = Path(row["photo"]).stem
                if sha256 not in taken and StoredInspection.read(store, row["result_id"]).result.correction_count:
                    taken.add(sha256)
                    place = places.setdefault((saved.structure_id, folded(saved.name)), {})
                    place[f"surface-{sha256[:12]}"] = partial(fetch, row["photo"], row["result_id"])
    yield from places.values()


def _survey_photos(folder: Path, taken: set[str]) -> Iterator[Place]:
    """Each photo is a place of its own. One that is gone or has changed is left out."""
    ledger = Ledger(folder)
    if (settings := SurveySettings.of(ledger)) is None:
        raise HairlineError(f"{folder} holds no survey")

    def fetch(entry: Entry, photo: Path) -> tuple[Inspection, Path]:
        return ledger.stored(entry).inspection(read_photo(photo)), photo

    for stem, (photo, sha256) in ledger.owners().items():
        entry = ledger.entry(stem, sha256)
        if entry.result_id and entry.has_work and sha256 not in taken and str(photo) not in settings.left_out:
            is_labelled = entry.is_checked or ledger.stored(entry).result.correction_count
            if is_labelled and holds(photo, sha256):
                taken.add(sha256)
                yield {f"survey-{sha256[:12]}": partial(fetch, entry, photo)}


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
    if marks := marks_in(inspection.corrections):
        shift, size = similarity((-left, -top)), PhotoInfo("", width_px=mask.shape[1], height_px=mask.shape[0])
        areas = [replace(area, outlines=moved(area.outlines, shift)) for area in inspection.areas]
        settled, open_ = ([area for area in areas if area.is_suspected == is_open] for is_open in (False, True))
        looked_for = [mark.before.kind for mark in marks if mark.before]
        atomic_write(folder / "defects" / f"{stem}.png", areas_png(size, settled, open_, looked_for))
    if inspection.suspected:
        unknown = cv2.dilate(cv2.subtract(inspection.found_mask()[region], mask), _UNKNOWN_RIM)
        atomic_write(folder / "unknown" / f"{stem}.png", as_png(unknown))
