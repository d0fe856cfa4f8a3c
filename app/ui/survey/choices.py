"""What can be done with the chosen photos."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import flet as ft

from app.errors import HairlineError
from app.findings import Findings
from app.library.library import Store
from app.library.places import ensure_spot
from app.library.saving import first_remarks, save_visit
from app.measurement.scale import GivenScale
from app.photo import read_original
from app.survey.survey import Done
from app.typed import DISTANCE_M, MM_PER_PX
from app.ui.desk import Desk
from app.ui.forms import ask
from app.ui.library.fields import SpotFields
from app.ui.messages import confirmed, tell
from app.ui.survey.state import OpenSurvey
from app.ui.theme import caution, quiet
from app.wording import counted

_NAME_LETTERS = 55


async def set_scale(desk: Desk, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    far_unit = "ft" if desk.unit == "in" else "m"
    distance = ft.TextField(label="Distance to the surface", suffix=far_unit)
    pixel = ft.TextField(label="Size of one pixel", suffix=desk.unit)
    fields: list[ft.Control] = [distance, quiet("or"), pixel]
    if scaled := sum(bool(each.summary.mm_per_px) for each in photos):
        fields.insert(
            0, caution(f"This replaces the scale of {counted(scaled, 'photo')}. Leave both empty to take it back.")
        )

    async def work() -> bool:
        far, small = distance.value.strip(), pixel.value.strip()
        if (far and small) or not (far or small or scaled):
            raise HairlineError("fill in one of the two")
        given = GivenScale(
            MM_PER_PX.parse(small, desk.unit) if small else None, DISTANCE_M.parse(far, far_unit) if far else None
        )
        await survey.set_scale(photos, given if far or small else None)
        return True

    return bool(await ask(desk.page, f"Set the scale of {counted(len(photos), 'photo')}", fields, "Set scale", work))


async def save_to_library(desk: Desk, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    place, left = SpotFields(desk, None), list(photos)
    await place.suggest()

    def save(store: Store, done: Done, findings: Findings) -> None:
        own = f"{survey.brief.title[:_NAME_LETTERS]}, {done.job.title[-_NAME_LETTERS:]}"
        remarks = replace(first_remarks(findings.inspection.photo), is_checked=done.is_checked)
        save_visit(store, ensure_spot(store, *place.names_or(own)), findings, read_original(done.job.photo), remarks)

    async def work() -> bool:
        place.names_or("-")
        # After a fault, a second try goes on from there.
        while left:
            try:
                findings = await asyncio.to_thread(survey.survey.in_full, left[0])
                await desk.write(partial(save, done=left[0], findings=findings))
            except HairlineError as error:
                raise HairlineError(f"{left[0].job.title}: {error}") from error
            left.pop(0)
        return True

    fields = [*place.controls, quiet("Leave the spot empty, and each photo gets a spot of its own.")]
    if is_saved := await ask(desk.page, f"Save {counted(len(photos), 'photo')} to the library", fields, "Save", work):
        tell(desk.page, f"Saved {counted(len(photos), 'photo')} to the library")
    return bool(is_saved)


async def mark(_: Desk, survey: OpenSurvey, photos: Sequence[Done], *, is_checked: bool) -> bool:
    await survey.mark(photos, is_checked=is_checked)
    return True


async def detect_anew(desk: Desk, survey: OpenSurvey, photos: Sequence[Done]) -> bool:
    question = f"Detect the cracks of {counted(len(photos), 'photo')} anew?"
    detail = "The model's cracks replace the present ones. Corrections and scales stay, and checks go."
    if is_confirmed := await confirmed(desk.page, question, detail, "Detect anew"):
        await survey.detect_anew(photos)
    return is_confirmed
