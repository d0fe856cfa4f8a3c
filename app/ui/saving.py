"""Save PNG, and the other exports beside it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePath

import flet as ft

from app.export.drawing import cracks_dxf
from app.export.pictures import mask_png, overlay_png, side_by_side_png
from app.export.record import inspection_json
from app.export.table import crack_rows, cracks_csv
from app.findings import Findings
from app.survey.photos import BESIDE_SUFFIX, MASK_SUFFIX, OVERLAY_SUFFIX
from app.ui.messages import errors_shown, tell
from app.ui.reporting import save_photo_report
from app.ui.theme import TOUCH_PX, menu
from app.ui.transfer import Transfer
from app.ui.workspace import Workspace
from app.wording import Units

Export = Callable[[Findings, Units], bytes]

_OTHERS: dict[str, tuple[str, Export]] = {
    "Overlay picture": (OVERLAY_SUFFIX, overlay_png),
    "Side-by-side picture": (BESIDE_SUFFIX, lambda findings, _: side_by_side_png(findings.inspection)),
    "Crack table (CSV)": (".csv", lambda findings, _: cracks_csv(crack_rows(findings.inspection.photo.name, findings))),
    "Centre lines for CAD (DXF)": (".dxf", lambda findings, _: cracks_dxf(findings)),
    "All measures (JSON)": (".json", lambda findings, _: inspection_json(findings)),
}


def save_buttons(page: ft.Page, workspace: Workspace, transfer: Transfer, to_spot: ft.Control) -> ft.Row:
    def saver(suffix: str, export: Export) -> Callable[[], Awaitable[None]]:
        async def save() -> None:
            shown = workspace.shown
            if shown is None or shown.findings is None:
                return
            name = PurePath(shown.photo.name).stem + suffix
            with errors_shown(page, f"{name} was not saved"):
                if await transfer.save(name, await asyncio.to_thread(export, shown.findings, shown.units)):
                    if suffix == MASK_SUFFIX:
                        workspace.note_saved(shown.findings.inspection)
                    tell(page, f"Saved {name}")

        return save

    save_mask = saver(MASK_SUFFIX, lambda findings, _: mask_png(findings.inspection))
    others = {words: saver(*export) for words, export in _OTHERS.items()}
    buttons: list[ft.Control] = [
        ft.FilledButton("Save PNG", ft.Icons.SAVE_ALT, height=TOUCH_PX, on_click=save_mask),
        to_spot,
        menu("More exports", {"Report (PDF)": partial(save_photo_report, page, workspace, transfer)} | others),
    ]
    return ft.Row(buttons, spacing=0, tight=True)
