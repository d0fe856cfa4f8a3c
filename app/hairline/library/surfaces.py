"""Saves a survey's surface with all its photos, opens it again, and compares it with the last survey of it."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

from hairline.change.comparison import comparison_values
from hairline.change.surface_pairs import Surveyed
from hairline.change.surfaces import SurfaceChanges, compare_surfaces
from hairline.core.errors import HairlineError
from hairline.core.text import storable
from hairline.grading.findings import findings_of
from hairline.grading.schemes import scheme_from, scheme_values
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Inspection
from hairline.inspection.serialiser import packed, scale_from, scale_values, unpacked
from hairline.library.library import Library
from hairline.library.places import ensure_structure, named
from hairline.library.surface_rows import SavedSurface, photo_rows, saved_surface
from hairline.mapping.placed import Placed
from hairline.mapping.surface import surface_of
from hairline.presentation.drawing.mosaic import Mosaic
from hairline.presentation.sheet import Sheet
from hairline.storage.database import Store
from hairline.storage.photos import PhotoStore
from hairline.storage.results import StoredInspection


def save_surface(
    store: Store,
    structure: str,
    name: str,
    sheet: Sheet,
    photos: Iterable[tuple[bytes, StoredInspection]],
    taken_at: datetime | None = None,
    *,
    is_checked: bool = False,
) -> SavedSurface:
    """`photos` gives each one's file and result, in the sheet's order. A save of mostly the same goes to the bin."""
    result, now = sheet.surface.result, time.time()
    columns: dict[str, object] = {"structure_id": ensure_structure(store, structure), **named("surface", name)}
    plane = {
        "size_px": (result.photo.width_px, result.photo.height_px),
        "scale": scale_values(result.scale),
        "scheme": scheme_values(sheet.findings.scheme),
        "is_squared": sheet.is_squared,
        "is_checked": is_checked,
        "remarks": sheet.remarks,
        "photos": [
            {"title": storable(title), "to_surface": placed.to_surface, "seam_px": float(placed.seam_px)}
            for title, placed in zip(sheet.titles, sheet.surface.photos, strict=True)
        ],
    }
    taken_at = taken_at or result.photo.origin.taken_at or datetime.now().replace(microsecond=0)
    digest, rows = hashlib.sha256(packed(plane) + taken_at.isoformat().encode()), []
    for title, (original, stored) in zip(sheet.titles, photos, strict=True):
        rows.append({"photo": store.photos.add(original, Path(title).name), "result_id": stored.write(store)})
        digest.update(stored.measures)
    columns["photos"] = hashlib.sha256(json.dumps(sorted(str(row["photo"]) for row in rows)).encode()).hexdigest()
    query = "SELECT id FROM surfaces WHERE deleted_at IS NULL AND structure_id = ? AND folded = ?"
    for (earlier_id,) in store.rows(query, columns["structure_id"], columns["folded"]):
        own, earlier = {row["photo"] for row in rows}, {row["photo"] for row in photo_rows(store, earlier_id)}
        if 2 * len(own & earlier) > max(len(own), len(earlier)):
            store.update("surfaces", earlier_id, deleted_at=now)
    columns |= {"key": digest.hexdigest(), "taken_at": taken_at.isoformat(), "saved_at": now, "plane": packed(plane)}
    surface_id = store.insert("surfaces", columns)
    for place, row in enumerate(rows):
        store.insert("surface_photos", {"surface_id": surface_id, "place": place, **row})
    return saved_surface(store, surface_id)


class OpenedSurface:
    """Its photos are fetched as they are needed, each in a transaction of its own."""

    def __init__(self, library: Library, surface_id: int) -> None:
        self._library = library
        with library.reading() as store:
            self.saved, row = saved_surface(store, surface_id), store.live("surfaces", surface_id)
            past_id = self.saved.past_id
            self.past_taken_at = saved_surface(store, past_id).taken_at if past_id else None
            self._photos = photo_rows(store, surface_id)
            results = [StoredInspection.read(store, each["result_id"]).result for each in self._photos]
        plane, changes = unpacked(row["plane"]), self.saved.comparison and unpacked(row["changes"])
        placed = [
            Placed(result, each["to_surface"], each["seam_px"])
            for result, each in zip(results, plane["photos"], strict=True)
        ]
        surface = surface_of(
            row["name"], placed, tuple(plane["size_px"]), plane["scale"] and scale_from(plane["scale"])
        )
        self.sheet = Sheet(
            number=1,
            name=row["name"],
            surface=surface,
            findings=findings_of(surface.result, scheme_from(plane["scheme"])),
            mosaic=Mosaic(surface, lambda index: self._stored(index).pyramid(), self._original),
            titles=[each["title"] for each in plane["photos"]],
            is_squared=plane["is_squared"],
            remarks=plane["remarks"],
        )
        self.is_checked: bool = plane.get("is_checked", False)  # every photo of it, when it was saved
        comparison = self.saved.comparison
        self.changes = SurfaceChanges(comparison, changes["lines"]) if comparison and changes else None

    def compare(self, progress: Callable[[float], None] = lambda share: None) -> None:
        """With the last survey of it, if there is one. The library stays free for others meanwhile."""
        if self.saved.past_id is None:
            return
        past = OpenedSurface(self._library, self.saved.past_id)
        changes = compare_surfaces(past._surveyed, self._surveyed, progress)
        values = {"past": past.saved.key, "comparison": comparison_values(changes.comparison), "lines": changes.lines}
        with self._library.writing() as store:
            store.update("surfaces", self.saved.id, changes=packed(values))
            self.saved, self.changes = saved_surface(store, self.saved.id), changes

    @property
    def _surveyed(self) -> Surveyed:
        files = [row["photo"] for row in self._photos]
        return Surveyed(self.sheet.surface, files, lambda index: self._stored(index).preview, self._inspection)

    def _stored(self, index: int) -> StoredInspection:
        with self._library.reading() as store:
            return StoredInspection.read(store, self._photos[index]["result_id"])

    def _inspection(self, index: int) -> Inspection:
        return self._stored(index).inspection(PhotoStore(self._library.folder).read(self._photos[index]["photo"]))

    def _original(self, index: int) -> Pyramid | None:
        try:
            return Pyramid(PhotoStore(self._library.folder).read(self._photos[index]["photo"]).pixels)
        except HairlineError:
            return None
