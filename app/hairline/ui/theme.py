"""The look that all screens share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import fields, replace
from functools import partial

import flet as ft

from hairline.core.folders import ASSETS, CJK_FONT
from hairline.grading.schemes import Status

TOUCH_PX = 48
GAP = 12
RADIUS = 12
# A press that follows this soon is the second half of a double click.
DOUBLE_CLICK_SECONDS = 0.35
# Whether each key says that it is a crack.
ANSWER_KEYS = {"A": True, "R": False}

_SEED = "#0B6E8A"
_FALLBACK = "Droid Sans Fallback"


def apply_theme(page: ft.Page) -> None:
    # Offline, a browser has only Roboto. A window falls back to the system's own fonts.
    page.fonts = {_FALLBACK: CJK_FONT.relative_to(ASSETS).as_posix()} if page.web else None
    text = ft.TextStyle(font_family_fallback=[_FALLBACK] if page.web else None)
    button = ft.ButtonStyle(
        padding=ft.Padding.symmetric(horizontal=18),
        shape=ft.RoundedRectangleBorder(radius=RADIUS),
        text_style=replace(text, size=15, weight=ft.FontWeight.W_500),
        # Fading every button in and out would be a dozen frames for each photo.
        animation_duration=0,
    )
    page.theme, page.dark_theme = (
        ft.Theme(
            color_scheme_seed=_SEED,
            text_theme=ft.TextTheme(**{each.name: text for each in fields(ft.TextTheme)}),
            visual_density=ft.VisualDensity.STANDARD,
            chip_theme=ft.ChipTheme(padding=ft.Padding.symmetric(horizontal=8, vertical=13)),
            filled_button_theme=ft.FilledButtonTheme(button),
            outlined_button_theme=ft.OutlinedButtonTheme(button),
            text_button_theme=ft.TextButtonTheme(button),
            icon_button_theme=ft.IconButtonTheme(ft.ButtonStyle(animation_duration=0)),
        )
        for _ in range(2)
    )


def heading(words: str, size: int = 20) -> ft.Text:
    return ft.Text(words, size=size, weight=ft.FontWeight.W_600)


def quiet(words: str = "", size: int = 14) -> ft.Text:
    return ft.Text(words, size=size, color=ft.Colors.ON_SURFACE_VARIANT)


def caution(words: str) -> ft.Control:
    icon = ft.Icon(ft.Icons.INFO_OUTLINE, size=18, color=ft.Colors.TERTIARY)
    return ft.Row(
        [icon, ft.Text(words, size=14, expand=True)], spacing=8, vertical_alignment=ft.CrossAxisAlignment.START
    )


def panel(*controls: ft.Control) -> ft.Container:
    column = ft.Column(list(controls), spacing=8, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
    return ft.Container(column, padding=16, border_radius=RADIUS, bgcolor=ft.Colors.SURFACE_CONTAINER)


def reading_column(*controls: ft.Control, width_px: int = 640) -> ft.Control:
    """A page of panels that scrolls, and is never too wide to read."""
    column = ft.Column(list(controls), spacing=GAP, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
    centred = ft.Container(ft.Container(column, width=width_px), padding=16, alignment=ft.Alignment.TOP_CENTER)
    return ft.ListView([centred], expand=True)


def icon_button(name: str, icon: ft.IconData, action: ft.ControlEventHandler[ft.IconButton]) -> ft.IconButton:
    return ft.IconButton(
        ft.Icon(icon, semantics_label=name), tooltip=name, width=TOUCH_PX, height=TOUCH_PX, on_click=action
    )


def tick(words: str, is_on: bool = False, on_change: Callable[[bool], Awaitable[None]] | None = None) -> ft.Chip:
    """In place of a Checkbox, which is too small to touch on a desktop."""

    def icon(is_ticked: bool) -> ft.Icon:
        return ft.Icon(ft.Icons.CHECK_BOX if is_ticked else ft.Icons.CHECK_BOX_OUTLINE_BLANK)

    async def toggle() -> None:
        chip.leading = icon(chip.selected)
        chip.update()
        if on_change:
            await on_change(chip.selected)

    chip = ft.Chip(ft.Text(words), leading=icon(is_on), selected=is_on, show_checkmark=False, on_select=toggle)
    return chip


def badge(words: str, icon: ft.IconData, colour: ft.Colors, *, may_wrap: bool = False) -> ft.Control:
    """Told by an icon and words as well as by colour."""
    text = ft.Text(words, size=14, color=colour, expand=may_wrap)
    return ft.Row([ft.Icon(icon, size=16, color=colour), text], spacing=4, tight=not may_wrap)


def status_badge(words: str, status: Status, *, may_wrap: bool = False) -> ft.Control:
    looks = {
        "over": (ft.Icons.WARNING_AMBER, ft.Colors.ERROR),
        "open": (ft.Icons.HELP_OUTLINE, ft.Colors.TERTIARY),
        "within": (ft.Icons.CHECK, ft.Colors.PRIMARY),
    }
    return badge(words, *looks[status], may_wrap=may_wrap)


def card(
    *lines: ft.Control, on_click: ft.ControlEventHandler[ft.Container] | None = None, is_open: bool = False
) -> ft.Control:
    """A row of a list."""
    colour = ft.Colors.SECONDARY_CONTAINER if is_open else ft.Colors.SURFACE_CONTAINER
    column = ft.Column(list(lines), spacing=4, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)
    row = ft.Container(column, padding=12, border_radius=RADIUS, bgcolor=colour, on_click=on_click)
    # Or a screen reader takes a list's only row for a part of the page.
    return ft.Semantics(content=row, container=True)


def answer_buttons(on_answer: Callable[[bool], Awaitable[None]]) -> ft.Row:
    """To accept a crack or to reject it."""
    narrow = ft.ButtonStyle(padding=ft.Padding.symmetric(horizontal=4))
    buttons: list[ft.Control] = [
        kind(words, icon, height=TOUCH_PX, style=narrow, expand=True, on_click=partial(on_answer, is_crack))
        for kind, words, icon, is_crack in (
            (ft.OutlinedButton, "Reject", ft.Icons.CLOSE, False),
            (ft.FilledButton, "Accept", ft.Icons.CHECK, True),
        )
    ]
    return ft.Row(buttons, spacing=8)


def menu(name: str, actions: Mapping[str, ft.ControlEventHandler[ft.PopupMenuItem]]) -> ft.Control:
    items = [ft.PopupMenuItem(words, on_click=action) for words, action in actions.items()]
    icon = ft.Icon(ft.Icons.MORE_VERT)
    button = ft.PopupMenuButton(icon, items, tooltip=name, width=TOUCH_PX, height=TOUCH_PX)
    # Or a screen reader takes it and the rest of its row for one button.
    return ft.Semantics(content=button, container=True)


def named(dropdown: ft.Dropdown) -> ft.Control:
    """Flet gives a dropdown no name for screen readers."""
    return ft.Semantics(content=ft.Row([dropdown]), label=f"{dropdown.label}", container=True)
