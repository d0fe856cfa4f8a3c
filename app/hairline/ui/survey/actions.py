"""What can be done with a survey and its chosen photos."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

import flet as ft

from hairline.core.errors import HairlineError
from hairline.core.text import counted
from hairline.core.typed import DISTANCE_M, MM_PER_PX
from hairline.imaging.photo import read_original
from hairline.inspection.pipeline import Inspection
from hairline.library import lists
from hairline.library.chain import aligned_groups
from hairline.library.places import ensure_spot, spot_id_of, take_over_job
from hairline.library.saving import move_visit, save_visit, visit_with_photo, with_what_is_known
from hairline.measurement.scale import GivenScale
from hairline.presentation.wording import long_unit
from hairline.storage.database import Store
from hairline.storage.photos import stored_name
from hairline.survey.settings import job_details_of
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Done
from hairline.survey.tables import AREAS, CRACKS, PHOTOS, PLACES, drawings_zip, tables_of
from hairline.ui.context import AppContext
from hairline.ui.forms import ask
from hairline.ui.library.fields import SpotFields
from hairline.ui.messages import confirmed, tell
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import caution, quiet
from hairline.ui.transfer import save_file

_NAME_LETTERS = 55


async def set_scale(context: AppContext, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    far_unit = long_unit(context.unit)
    distance = ft.TextField(label="Distance to the surface", suffix=far_unit)
    pixel = ft.TextField(label="Size of one pixel", suffix=context.unit)
    fields: list[ft.Control] = [distance, quiet("or"), pixel]
    if scaled := sum(bool(each.summary.mm_per_px) for each in photos):
        fields.insert(
            0,
            caution(f"This replaces the scale of {counted(scaled, 'photo')}. Leave both empty for the one before."),
        )

    async def work() -> bool:
        far, small = distance.value.strip(), pixel.value.strip()
        if (far and small) or not (far or small or scaled):
            raise HairlineError("fill in one of the two")
        given = GivenScale(
            MM_PER_PX.parse(small, context.unit) if small else None, DISTANCE_M.parse(far, far_unit) if far else None
        )
        await survey.set_scale(photos, given if far or small else None)
        return True

    return bool(await ask(context.page, f"Set the scale of {counted(len(photos), 'photo')}", fields, "Set scale", work))


async def save_to_library(context: AppContext, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    place, left = SpotFields(context, None), list(photos)
    await place.suggest()

    apart: list[Done] = []  # they were meant for the one spot that was typed, and show other places
    saved: set[int] = set()
    job = job_details_of(survey.survey.ledger)

    def save(store: Store, done: Done, inspection: Inspection) -> None:
        own = f"{survey.settings.title[:_NAME_LETTERS]}, {done.job.title[-_NAME_LETTERS:]}"
        structure, typed = place.names_or(own)
        original, spot_id = read_original(done.job.photo), ensure_spot(store, structure, typed)
        structure_id = lists.spot(store, spot_id).structure_id
        take_over_job(store, structure_id, job)
        own_id = spot_id_of(store, structure_id, own)
        if own_id and visit_with_photo(store, own_id, stored_name(original, done.job.photo.name)):
            spot_id = own_id
        inspection, remarks = with_what_is_known(store, spot_id, inspection, survey.survey.scheme, original)
        remarks = replace(remarks, is_checked=remarks.is_checked or done.is_checked)
        visit = save_visit(store, spot_id, inspection, survey.survey.scheme, original, remarks)
        groups = aligned_groups(lists.visits(store, spot_id))
        if any(visit.id not in ids and ids & saved for ids in ({each.id for each in group} for group in groups)):
            move_visit(store, visit.id, ensure_spot(store, structure, own))
            apart.append(done)
        saved.add(visit.id)

    async def work() -> bool:
        place.names_or("-")
        # After a fault, a second try goes on from there.
        while left:
            try:
                inspection, _ = await survey.with_file(left[0])
                await context.write(partial(save, done=left[0], inspection=inspection))
            except HairlineError as error:
                raise HairlineError(f"{left[0].job.title}: {error}") from error
            left.pop(0)
        return True

    fields = [*place.controls, quiet("Leave the spot empty, and each photo gets a spot of its own.")]
    if is_saved := await ask(
        context.page, f"Save {counted(len(photos), 'photo')} to the library", fields, "Save", work
    ):
        note = f". {len(apart)} of them showed another place, and got a spot of its own" if apart else ""
        tell(context.page, f"Saved {counted(len(photos), 'photo')} to the library{note}")
    return bool(is_saved)


async def mark(_: AppContext, survey: OpenSurvey, photos: Sequence[Done], *, is_checked: bool) -> bool:
    await survey.mark(photos, is_checked=is_checked)
    return True


async def detect_anew(context: AppContext, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    question = f"Detect the cracks of {counted(len(photos), 'photo')} anew?"
    detail = "The model's cracks replace the present ones. Corrections and scales stay, and checks go."
    if is_confirmed := await confirmed(context.page, question, detail, "Detect anew"):
        await survey.detect_anew(photos)
    return is_confirmed


async def take_out(_: AppContext, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    await survey.take_out([each.job for each in photos])
    return True


def data_exports(context: AppContext, now: OpenSurvey) -> dict[str, Callable[[], Awaitable[bool]]]:
    def table(name: str, surfaces: SurveyMap) -> bytes:
        if make := tables_of(now.survey, surfaces, now.failed + now.waiting, context.unit)[name]:
            return make()
        raise HairlineError("no photo holds a GPS position" if name == PLACES else "no photo has an area")

    async def save(name: str, make: Callable[[SurveyMap], bytes]) -> bool:
        return await save_file(context.page, context.transfer, name, partial(make, await now.mapped()))

    files: dict[str, tuple[str, Callable[[SurveyMap], bytes]]] = {
        "Crack table (CSV)": (CRACKS, partial(table, CRACKS)),
        "Area table (CSV)": (AREAS, partial(table, AREAS)),
        "Photo table (CSV)": (PHOTOS, partial(table, PHOTOS)),
        "Places for a map (GeoJSON)": (PLACES, partial(table, PLACES)),
        "Centre lines for CAD (DXF)": (
            "centre-lines.zip",
            lambda surfaces: drawings_zip(now.survey, surfaces.done, context.unit),
        ),
    }
    return {words: partial(save, *file) for words, file in files.items()}
