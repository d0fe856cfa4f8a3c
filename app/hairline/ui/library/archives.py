"""Export and import, through the device's dialogs."""

import asyncio
import re
from datetime import date

from hairline.library.archive import SUFFIX, export_archive, import_archive
from hairline.library.entries import Structure
from hairline.library.wording import merged_words
from hairline.ui.context import AppContext
from hairline.ui.messages import errors_shown, tell


async def export(context: AppContext, structure: Structure | None) -> None:
    stem = re.sub(r"[^\w ()-]", "_", structure.name) if structure else "Library"
    name = f"{stem} {date.today()}{SUFFIX}"
    structure_id = structure.id if structure else None
    with errors_shown(context.page, "Nothing was exported"):
        if await context.transfer.save(name, lambda path: export_archive(context.library, path, structure_id)):
            tell(context.page, f"Saved {name}")


async def merge(context: AppContext) -> None:
    # Phones offer no file whose suffix they do not know, so any file may be chosen.
    if file := await context.transfer.choose("Import", suffixes=()):
        with errors_shown(context.page, f"Cannot import {file.name}"):
            async with context.transfer.fetch(file) as path:
                tell(context.page, merged_words(await asyncio.to_thread(import_archive, context.library, path)))
