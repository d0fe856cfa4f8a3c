"""Exports, imports and mends the library."""

import asyncio
import re
from datetime import date
from pathlib import Path

from hairline.library.archive import SUFFIX, export_archive, import_archive
from hairline.library.entries import Structure
from hairline.library.mending import mend
from hairline.library.wording import SOUND, lost_words, mended_words, merged_words
from hairline.ui.context import AppContext
from hairline.ui.messages import errors_shown, inform, tell


async def export(context: AppContext, structure: Structure | None) -> None:
    stem = re.sub(r"[^\w ()-]", "_", structure.name) if structure else "Library"
    name = f"{stem} {date.today()}{SUFFIX}"
    structure_id = structure.id if structure else None
    lost: list[str] = []

    def write(path: Path) -> None:
        lost.extend(export_archive(context.library, path, structure_id).lost_photos)

    with errors_shown(context.page, "Nothing was exported"):
        if not await context.transfer.save(name, write):
            return
        if lost:
            inform(context.page, f"Saved {name}, without some photos", lost_words(lost))
        else:
            tell(context.page, f"Saved {name}")


async def merge(context: AppContext) -> None:
    # Phones offer no file whose suffix they do not know, so any file may be chosen.
    if file := await context.transfer.choose("Import", suffixes=()):
        with errors_shown(context.page, f"Cannot import {file.name}"):
            async with context.transfer.fetch(file) as path:
                merged, mended = await asyncio.to_thread(import_archive, context.library, path)
            counts, *more = *merged_words(merged), *mended_words(mended)
            if more:
                inform(context.page, f"Imported {file.name}", [counts, *more])
            else:
                tell(context.page, counts)


async def check_and_mend(context: AppContext) -> None:
    tell(context.page, "Checking the library…")
    with errors_shown(context.page, "The library was not mended"):
        sentences = mended_words(await asyncio.to_thread(mend, context.library))
        inform(context.page, "The library is checked", sentences or [SOUND])
