"""How long the library's lists take to read, with 100 inspections and with 10,000.

python -m benchmarks.library
"""

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

from hairline.core.folders import SAMPLE_PHOTO
from hairline.detection.model import load_model
from hairline.grading.schemes import DEFAULT_SCHEME, SCHEMES
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import inspect
from hairline.library import lists
from hairline.library.library import Library
from hairline.library.links import sum_up
from hairline.library.places import ensure_spot
from hairline.library.saving import first_remarks, save_visit
from hairline.storage.database import Store

_VISITS_A_SPOT, _SPOTS_A_STRUCTURE = 5, 10
_LISTS: dict[str, Callable[[Store], object]] = {
    "The first page": lambda store: (lists.spots(store), lists.structures(store)),
    "A structure's spots": lambda store: lists.spots(store, structure_id=2),
    "A spot's visits": lambda store: [lists.thumbnail(store, visit.id) for visit in lists.visits(store, 2)],
    "A search that finds much": lambda store: (lists.spots(store, "pier"), lists.structures(store, "pier")),
    "A search that finds nothing": lambda store: (lists.spots(store, "zebra"), lists.structures(store, "zebra")),
}


def _filled(folder: Path, count: int) -> Library:
    """With copies of one real save, less the masks, which no list reads."""
    library, photo = Library(folder), read_photo(SAMPLE_PHOTO)
    inspection, scheme = inspect(photo, load_model()), SCHEMES[DEFAULT_SCHEME]
    with library.writing() as store:
        spot_id = ensure_spot(store, "Bridge 0", "Pier 0")
        first = save_visit(store, spot_id, inspection, scheme, SAMPLE_PHOTO.read_bytes(), first_remarks(photo))
        visit = dict(store.live("visits", first.id)) | {"id": None}
        result = dict(store.rows("SELECT measures, preview FROM results")[0]) | {"mask": b""}
        for index in range(1, count):
            structure, spot = divmod(index // _VISITS_A_SPOT, _SPOTS_A_STRUCTURE)
            spot_id = ensure_spot(store, f"Bridge {structure}", f"Pier {spot}")
            store.insert("visits", visit | {"spot_id": spot_id, "result_id": store.insert("results", result)})
            if (index + 1) % _VISITS_A_SPOT == 0:
                sum_up(store, spot_id)
    return library


def _milliseconds(library: Library, read: Callable[[Store], object]) -> float:
    def run() -> None:
        with library.reading() as store:
            read(store)

    return 1000 * sorted(timeit.repeat(run, number=1, repeat=21))[10]


def main(folder: Path) -> None:
    libraries = [_filled(folder / str(count), count) for count in (100, 10_000)]
    print("| Milliseconds | 100 | 10,000 | Ratio |\n|---|---|---|---|")
    for name, read in _LISTS.items():
        small, large = (_milliseconds(library, read) for library in libraries)
        print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
