"""The visits that an inspector has corrected or checked, as labelled photos to train on."""

from pathlib import Path

import numpy as np

from app.encoding import as_png
from app.errors import HairlineError
from app.export.files import whole_folder, write_whole
from app.inspection import Inspection
from app.library import lists
from app.library.library import Library
from app.library.results import original_of, stored_inspection, stored_record
from app.photo import read_original

_ONE_SPOT_IN = 5


def export_data_set(library: Library, out: Path) -> dict[str, int]:
    """Gives the number of photos in each split. A spot stays on one side, or `val` would show what was learnt."""
    if out.is_file() or any(out.glob("*")):
        raise HairlineError(f"{out}: the data set needs a new or an empty folder")
    with library.reading() as store:
        spots = [
            [
                each.id
                for each in lists.visits(store, spot.id)
                if each.remarks.is_checked or stored_record(store, each.id)["corrected"]
            ]
            for spot in sorted(lists.spots(store, count=-1), key=lambda spot: spot.id)
        ]
    if not any(spots):
        raise HairlineError("the library has no visit that was corrected or marked as checked")
    with whole_folder(out) as folder:
        return _write_all(library, list(filter(None, spots)), folder)


def _write_all(library: Library, spots: list[list[int]], out: Path) -> dict[str, int]:
    counts = {"train": 0, "val": 0}
    for index, visit_ids in enumerate(spots):
        split = "val" if index % _ONE_SPOT_IN == 1 else "train"
        for visit_id in visit_ids:
            # A transaction each, so that saves need not wait for the whole export.
            with library.reading() as store:
                inspection = stored_inspection(store, visit_id)
                original = original_of(store, visit_id)
            _write(inspection, original, out / split, f"visit-{visit_id}")
        counts[split] += len(visit_ids)
    return counts


def _write(inspection: Inspection, original: Path, folder: Path, stem: str) -> None:
    """Only the region that was kept: outside it, cracks have no label."""
    (left, top), _, (right, bottom), _ = np.ceil(inspection.region).astype(int)
    mask = inspection.mask[top:bottom, left:right]
    if mask.shape == inspection.mask.shape and original.suffix:
        write_whole(folder / "images" / f"{stem}{original.suffix}", read_original(original))
    elif mask.size:
        write_whole(folder / "images" / f"{stem}.png", as_png(inspection.photo.pixels[top:bottom, left:right]))
    if mask.size:
        write_whole(folder / "masks" / f"{stem}.png", as_png(mask))
