"""What the inspector can do with a surface, once any taps for it are made."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

import flet as ft
import numpy as np

from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.core.text import checked_name, storable
from hairline.core.typed import KNOWN_LENGTH_MM, parse_date
from hairline.grading.findings import Finding
from hairline.inspection.corrections import answer_on
from hairline.library import lists
from hairline.library.surface_rows import latest_surfaces
from hairline.library.wording import surface_words
from hairline.survey.keeping import keep_surface
from hairline.survey.map_files import sheet_zip
from hairline.survey.surfaces import Mapped
from hairline.survey.tapping import taps_on, ties_between
from hairline.ui.context import AppContext
from hairline.ui.forms import ask
from hairline.ui.messages import confirmed, inform
from hairline.ui.survey.state import OpenSurvey
from hairline.ui.theme import quiet
from hairline.ui.transfer import save_file

_NAMED = 12


class MapActions:
    def __init__(self, context: AppContext, now: OpenSurvey) -> None:
        self._context, self._page, self._now = context, context.page, now

    async def rename(self, mapped: Mapped) -> None:
        field = ft.TextField(storable(mapped.sheet.name), label="Name", autofocus=True)

        async def work() -> None:
            name = checked_name("surface", field.value)
            await self._now.edit_map(lambda edits: edits.named(mapped.files, name))

        await ask(self._page, "Name the surface", [field], "Save", work)

    async def scale(self, mapped: Mapped, points: Sequence[Points], pt_px: float) -> None:
        """From the two ends of a known length, or the four corners of a rectangle, whose sides need not be known."""
        unit, is_rectangle, taps = self._context.unit, len(points) > 2, taps_on(mapped, np.array(points), pt_px)
        labels = ["From 1 to 2", "From 2 to 3"] if is_rectangle else ["Length between the points"]
        fields = [ft.TextField(label=label, suffix=unit, autofocus=not is_rectangle) for label in labels]

        async def work() -> None:
            typed = [each.value for each in fields]
            lengths_mm = [
                KNOWN_LENGTH_MM.parse(each, unit) if each.strip() or not is_rectangle else None for each in typed
            ]
            await self._now.edit_map(lambda edits: edits.tapped(replace(taps, lengths_mm=lengths_mm), mapped.files))

        note = [quiet("Type the sides that you know. Both give the truest shape, and either gives the scale.")]
        title, action = ("Square the surface up", "Square up") if is_rectangle else ("Set the scale", "Set scale")
        await ask(self._page, title, [*note * is_rectangle, *fields], action, work)

    async def take_out(self, mapped: Mapped, index: int) -> None:
        done, detail = mapped.photos[index], "It stays in the survey, as a surface of its own."
        if await confirmed(self._page, f"Take {storable(done.job.title)} out of this surface?", detail, "Take out"):
            await self._now.edit_map(lambda edits: edits.parted(done.sha256, mapped.files))

    async def join(self, first: Mapped, second: Mapped, points: tuple[Points, Points]) -> None:
        ties = ties_between(first, second, *points)
        await self._now.edit_map(lambda edits: edits.tied(ties))
        if not any({ties.first, ties.second} <= set(each.files) for each in (await self._now.mapped()).joined):
            await self._now.edit_map(lambda edits: edits.untied(ties))
            raise HairlineError("by these points the two would not lie in one plane; check each pair")

    async def start_afresh(self, mapped: Mapped) -> None:
        detail = "Its known length, rectangle and tie points go, and all photos that were taken out may join again."
        if await confirmed(self._page, "Undo your changes to this surface?", detail, "Undo them"):
            await self._now.edit_map(lambda edits: edits.without_those_of(mapped.files))

    async def answer(self, mapped: Mapped, finding: Finding, is_crack: bool) -> None:
        """A rejection is made in every photo that shows the crack, and an acceptance in the one that shows most."""
        sources = mapped.sheet.surface.joined[finding.crack.id].sources
        for photo in dict.fromkeys(source.photo for source in (sources[:1] if is_crack else sources)):
            numbers = [source.crack.id for source in sources if source.photo == photo]
            inspection, _ = await self._now.with_file(mapped.photos[photo])
            for crack in [each for each in inspection.cracks + inspection.suspected if each.id in numbers]:
                answer = answer_on(crack, inspection.mask, is_crack=is_crack)
                inspection = await asyncio.to_thread(inspection.corrected_by, answer)
            await self._now.keep(mapped.photos[photo], inspection, has_new_scale=False)

    async def save_drawing(self, mapped: Mapped) -> None:
        name = f"surface-{mapped.sheet.number}.zip"
        await save_file(self._page, self._context.transfer, name, partial(sheet_zip, mapped.sheet, self._context.unit))

    async def save_to_library(self, mapped: Mapped) -> None:
        context, taken_at = self._context, mapped.sheet.findings.result.photo.origin.taken_at or datetime.now()
        known = await context.read(partial(lists.structures, count=2))
        structure = ft.TextField(known[0].name if len(known) == 1 else "", label="Structure", hint_text="Mill bridge")
        name = ft.TextField(storable(mapped.sheet.name), label="Name of the surface", hint_text="North abutment")
        earlier = await context.read(partial(latest_surfaces, structure_id=known[0].id)) if len(known) == 1 else []
        date = ft.TextField(f"{taken_at:%Y-%m-%d %H:%M}", label="Taken on")
        note = quiet("Its photos are copied. Under the names of an earlier survey, it is compared with that one.")
        if earlier:
            note.value += f" {known[0].name} has: {', '.join(each.name for each in earlier[:_NAMED])}."

        async def work() -> str:
            loop, names = asyncio.get_running_loop(), (structure.value, name.value)

            def show(share: float) -> None:
                note.value = f"Comparing with the last survey: {share:.0%}"
                loop.call_soon_threadsafe(self._page.update)

            given = context.library, self._now.survey, mapped, names, parse_date(date.value), show
            return surface_words((await asyncio.to_thread(keep_surface, *given)).saved, context.unit)

        if words := await ask(
            self._page, "Save the surface to the library", [structure, name, date, note], "Save", work
        ):
            inform(self._page, "Saved to the library", [words, "The Library shows the surface under its structure."])
