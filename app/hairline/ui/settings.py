"""The Settings screen: units, width limits, model, processor, and the scale card to print."""

import asyncio
from functools import partial
from typing import Any

import flet as ft

from hairline import __version__
from hairline.core.errors import HairlineError
from hairline.core.typed import LIMIT_MM, parse_widths_mm
from hairline.detection.description import NON_COMMERCIAL_NOTICE
from hairline.detection.model import SHIPPED_AREAS, shipped_models
from hairline.grading.schemes import SCHEMES
from hairline.presentation.exports.card import card_pdf
from hairline.presentation.wording import Units
from hairline.storage.settings import CRACKS_ONLY, OWN_LIMIT, add_model, own_models
from hairline.ui.messages import errors_shown, sentence, tell
from hairline.ui.theme import TOUCH_PX, heading, named, panel, quiet, reading_column
from hairline.ui.transfer import Transfer, save_file
from hairline.ui.workspace import Workspace


async def save_card(page: ft.Page, transfer: Transfer) -> None:
    await save_file(page, transfer, "hairline-card.pdf", card_pdf)


class SettingsScreen:
    def __init__(self, page: ft.Page, workspace: Workspace, transfer: Transfer) -> None:
        self._page, self._workspace, self._transfer = page, workspace, transfer
        schemes = {name: scheme.title for name, scheme in SCHEMES.items()} | {OWN_LIMIT: "My own limit"}
        self._choices = {
            "unit": self._dropdown("unit", "Units", {"mm": "Millimetres", "in": "Inches"}),
            "scheme_name": self._dropdown("scheme_name", "Grade by", schemes),
            "model": self._dropdown("model", "Model", {}),
            "area_model": self._dropdown("area_model", "Areas", {}),
            "provider": self._dropdown("provider", "Processor", {"auto": "Automatic", "cpu": "CPU", "cuda": "CUDA"}),
        }
        self._limit = ft.TextField(
            label="Width limit", on_submit=self._type_limit, on_blur=self._type_limit, error_max_lines=3
        )
        self._bands = ft.TextField(
            label="Bands for quantities",
            helper_max_lines=2,
            on_submit=self._type_bands,
            on_blur=self._type_bands,
            error_max_lines=3,
        )
        self._limits, self._about_model, self._processor = quiet(), quiet(), quiet()
        card = ft.OutlinedButton(
            "Save the card to print",
            ft.Icons.PRINT,
            height=TOUCH_PX,
            on_click=partial(save_card, page, transfer),
        )
        own = ft.OutlinedButton("Add your own model", ft.Icons.ADD, height=TOUCH_PX, on_click=self._add_model)
        unit, scheme, model, areas, provider = map(named, self._choices.values())
        self.control = reading_column(
            heading("Settings", 26),
            panel(heading("Widths", 16), unit, scheme, self._limit, self._limits, self._bands),
            panel(
                heading("Scale card", 16),
                quiet("Print it at actual size. Hold it beside a crack, and the photo measures itself."),
                ft.Row([card]),
            ),
            panel(heading("Detection", 16), model, self._about_model, areas, ft.Row([own]), provider, self._processor),
            about(),
        )
        self._fill()

    async def show_processor(self) -> None:
        model = await self._workspace.model()
        terms = NON_COMMERCIAL_NOTICE if model.description.non_commercial else ""
        self._about_model.value = f"{model.description.summary}. {terms}".strip()
        if self._workspace.settings.model in shipped_models().keys() - {"default", "research"}:
            self._about_model.value += " It misses more cracks, and makes more up, than the default."
        self._processor.value = f"Running on the {model.processor}. {model.cuda_failure or ''}".strip()

    def _dropdown(self, setting: str, label: str, options: dict[str, str]) -> ft.Dropdown:
        async def choose(event: ft.Event[ft.Dropdown]) -> None:
            await self._change(**{setting: event.control.value})
            self._fill()
            self._page.update()

        choices = [ft.DropdownOption(key, words) for key, words in options.items()]
        return ft.Dropdown(label=label, options=choices, on_select=choose, expand=True, margin=ft.Margin.only(top=6))

    async def _change(self, **changes: Any) -> None:
        with errors_shown(self._page, "This setting cannot be used"):
            await self._workspace.change_settings(**changes)
            await self.show_processor()
            if changes.keys() & {"model", "area_model"} and (shown := self._workspace.shown):
                is_anew = await self._workspace.detect_anew()
                outcome = "has been inspected again with this model" if is_anew else "keeps its stored cracks"
                tell(self._page, f"{shown.photo.name} {outcome}.")

    async def _add_model(self) -> None:
        if file := await self._transfer.choose("Add a model", suffixes=()):
            with errors_shown(self._page, f"Cannot use {file.name}"):
                async with self._transfer.fetch(file) as path:
                    await self._change(**await asyncio.to_thread(add_model, path))
                self._fill()
                self._page.update()

    async def _type_limit(self) -> None:
        try:
            limit_mm = LIMIT_MM.parse(self._limit.value, self._workspace.settings.unit)
        except HairlineError as error:
            self._limit.error = f"{sentence(str(error))} The last limit still holds."
        else:
            self._limit.error = None
            # Leaving the field must not turn the limit into the rounded figure that it shows.
            if self._limit.value != self._written_limit:
                await self._change(own_limit_mm=limit_mm)
        self._say_limits()
        self._page.update()

    async def _type_bands(self) -> None:
        settings = self._workspace.settings
        try:
            bands_mm = settings.scheme.with_bands(parse_widths_mm(self._bands.value, settings.unit)).own_bands
        except HairlineError as error:
            self._bands.error = f"{sentence(str(error))} The last bands still hold."
        else:
            self._bands.error = None
            if self._bands.value != self._written_bands:
                await self._change(bands_mm=bands_mm)
        self._page.update()

    @property
    def _written_bands(self) -> str:
        settings = self._workspace.settings
        return "; ".join(f"{each / Units(settings.unit).step:.4g}" for each in settings.bands_mm)

    @property
    def _written_limit(self) -> str:
        settings = self._workspace.settings
        return f"{settings.own_limit_mm / Units(settings.unit).step:.4g}"

    def _fill(self) -> None:
        settings = self._workspace.settings
        areas = {SHIPPED_AREAS: "Find areas too", CRACKS_ONLY: "Cracks only"}
        for setting, shipped in {"model": {name: name for name in shipped_models()}, "area_model": areas}.items():
            self._choices[setting].options = [
                ft.DropdownOption(*each) for each in (shipped | own_models(setting)).items()
            ]
        for name, dropdown in self._choices.items():
            dropdown.value = getattr(settings, name)
        self._limit.visible = settings.scheme_name == OWN_LIMIT
        self._limit.value = self._written_limit
        self._limit.suffix, self._limit.error = settings.unit, None
        example = "0.01; 0.03" if settings.unit == "in" else "0.2; 0.5; 1"
        self._bands.helper = f"The widths that part them, such as {example}. Empty for the limits."
        self._bands.value, self._bands.suffix, self._bands.error = self._written_bands, settings.unit, None
        self._say_limits()

    def _say_limits(self) -> None:
        settings = self._workspace.settings
        limits = ", ".join(Units(settings.unit).limit(limit) for limit in settings.scheme.limits)
        self._limits.value = f"Cracks are graded by their widest part, against {limits}."


def about() -> ft.Control:
    return panel(
        heading(f"About Hairline {__version__}", 16),
        ft.Text("Hairline finds and measures cracks on this device. Photos and results never leave it."),
        ft.Text(
            "The model can miss a crack, or take a joint or a mark for one: compare the mask with the photo. "
            "The true width lies within the ± beside it about 9 times in 10. "
            "A grade is a prompt for an engineer, never a structural judgement."
        ),
        ft.Text(
            "The program is under the MIT licence. The default model learnt from public crack photos, of no set whose "
            "terms forbid commercial use. Where another model did, the panel above says so."
        ),
    )
