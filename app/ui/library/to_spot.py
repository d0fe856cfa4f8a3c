"""Saves the inspection on screen to a spot."""

from app.library import lists
from app.library.entries import Visit
from app.library.library import Store
from app.library.photos import stored_name
from app.library.places import ensure_spot
from app.library.saving import first_remarks, save_visit
from app.ui.desk import Desk
from app.ui.forms import ask
from app.ui.library.fields import RemarkFields, SpotFields
from app.ui.messages import errors_shown
from app.ui.theme import caution


async def save_to_spot(desk: Desk) -> Visit | None:
    shown = desk.workspace.shown
    if shown is None or shown.findings is None:
        return None
    findings, photo = shown.findings, shown.photo
    likely_id = desk.last_spot.id if desk.last_spot else None
    with errors_shown(desk.page, "The library cannot be used"):
        known = await desk.read(
            lambda store: lists.visit_of_photo(store, stored_name(shown.original, photo.name), likely_id)
        )
        # Read again, since it may have been renamed or deleted since it was last used.
        spot = await desk.read(lambda store: lists.spot_if_there(store, known.spot_id if known else likely_id))
        place = SpotFields(desk, spot)
        remarks = RemarkFields(known.remarks if known else first_remarks(photo), desk.unit)
        await place.suggest()
        notes = []
        if known and spot:
            notes = [caution(f"{spot.title} has this photo. Saving it there again puts the earlier result in the bin.")]
        elif photo.origin.taken_at is None:
            notes = [caution("The photo holds no date. Change the one below if it was not taken today.")]

        def save(store: Store) -> Visit:
            visit = save_visit(store, ensure_spot(store, *place.names), findings, shown.original, remarks.remarks)
            desk.last_spot = lists.spot(store, visit.spot_id)
            return visit

        fields = [*place.controls, *notes, *remarks.controls]
        if visit := await ask(desk.page, "Save to a spot", fields, "Save and compare", lambda: desk.write(save)):
            desk.workspace.note_saved(findings.inspection, photo)
        return visit
    return None
