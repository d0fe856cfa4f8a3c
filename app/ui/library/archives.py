"""Export and import, through the device's dialogs."""

import asyncio
import re
from datetime import date

from app.library.archive import SUFFIX, export_archive, import_archive
from app.library.entries import Structure
from app.library.wording import merged_words
from app.ui.desk import Desk
from app.ui.messages import errors_shown, tell


async def export(desk: Desk, structure: Structure | None) -> None:
    stem = re.sub(r"[^\w ()-]", "_", structure.name) if structure else "Library"
    name = f"{stem} {date.today()}{SUFFIX}"
    structure_id = structure.id if structure else None
    with errors_shown(desk.page, "Nothing was exported"):
        if await desk.transfer.save(name, lambda path: export_archive(desk.library, path, structure_id)):
            tell(desk.page, f"Saved {name}")


async def merge(desk: Desk) -> None:
    # Phones offer no file whose suffix they do not know, so any file may be chosen.
    if file := await desk.transfer.choose("Import", suffixes=()):
        with errors_shown(desk.page, f"Cannot import {file.name}"):
            async with desk.transfer.fetch(file) as path:
                tell(desk.page, merged_words(await asyncio.to_thread(import_archive, desk.library, path)))
