"""Save PNG, and the other exports beside it."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePath

import flet as ft

from hairline.grading.findings import Findings
from hairline.inspection.pipeline import Inspection
from hairline.presentation.exports.area_picture import areas_png
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.names import (
    AREAS_SUFFIX,
    BESIDE_SUFFIX,
    DRAWING_SUFFIX,
    MASK_SUFFIX,
    OVERLAY_SUFFIX,
    RECORD_SUFFIX,
)
from hairline.presentation.exports.pictures import mask_png, overlay_png, side_by_side_png
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.exports.table import area_rows, areas_csv, crack_rows, cracks_csv
from hairline.presentation.wording import Unit, Units
from hairline.ui.job.subjects import save_photo_report
from hairline.ui.theme import TOUCH_PX, menu
from hairline.ui.transfer import Transfer, save_file
from hairline.ui.workspace import Workspace

Export = Callable[[Inspection, Findings, Unit], bytes]

_OTHERS: dict[str, tuple[str, Export]] = {
    "Overlay picture": (
        OVERLAY_SUFFIX,
        lambda now, findings, unit: overlay_png(now.photo, findings, Units.of(findings, unit)),
    ),
    "Side-by-side picture": (BESIDE_SUFFIX, lambda now, *_: side_by_side_png(now)),
    "Crack table (CSV)": (".csv", lambda now, findings, unit: cracks_csv(crack_rows(now.photo.name, findings), unit)),
    "Centre lines for CAD (DXF)": (DRAWING_SUFFIX, lambda _, findings, unit: cracks_dxf(findings, unit)),
    "All measures (JSON)": (RECORD_SUFFIX, lambda _, findings, __: inspection_json(findings)),
}
_OF_AREAS: dict[str, tuple[str, Export]] = {
    "Picture of the areas": (AREAS_SUFFIX, lambda now, *_: areas_png(now.photo, now.areas)),
    "Area table (CSV)": (
        ".defects.csv",
        lambda now, findings, unit: areas_csv(area_rows(now.photo.name, findings), unit),
    ),
}


class Saving:
    def __init__(self, page: ft.Page, workspace: Workspace, transfer: Transfer, to_spot: ft.Control) -> None:
        self._page, self._workspace, self._transfer = page, workspace, transfer
        others: dict[str, Callable[[], Awaitable[object]]] = {
            "Report": partial(save_photo_report, page, workspace, transfer),
            **{words: partial(self._export, *export) for words, export in _OTHERS.items()},
            "The photo itself": self._save_photo,
        }
        of_areas = {words: partial(self._export, *export) for words, export in _OF_AREAS.items()}
        plain, full = menu("More exports", others), menu("More exports", others | of_areas)

        def follow() -> None:
            full.visible = bool(workspace.inspection and workspace.inspection.areas)
            plain.visible = not full.visible

        follow()
        workspace.listeners.append(follow)
        png = ft.FilledButton("Save PNG", ft.Icons.SAVE_ALT, height=TOUCH_PX, on_click=self.save_mask)
        self.control = ft.Row([png, to_spot, plain, full], spacing=0, tight=True)

    async def save_mask(self) -> None:
        inspection = self._workspace.inspection
        if inspection and await self._export(MASK_SUFFIX, lambda now, *_: mask_png(now)):
            self._workspace.note_exported(inspection)

    async def _save_photo(self) -> None:
        if (shown := self._workspace.shown) and await save_file(
            self._page, self._transfer, shown.photo.name, lambda: shown.original
        ):
            self._workspace.note_saved(photo=shown.photo)

    async def _export(self, suffix: str, export: Export) -> bool:
        shown = self._workspace.shown
        if shown is None or shown.inspection is None or shown.findings is None:
            return False
        name = PurePath(shown.photo.name).stem + suffix
        make = partial(export, shown.inspection, shown.findings, self._workspace.settings.unit)
        return await save_file(self._page, self._transfer, name, make)
