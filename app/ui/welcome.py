"""The Inspect screen before any photo."""

from collections.abc import Awaitable, Callable

import flet as ft

from app.ui.theme import TOUCH_PX, heading, quiet


def welcome(
    select_image: Callable[[], Awaitable[None]],
    take_photo: Callable[[], Awaitable[None]] | None,
    try_sample: Callable[[], Awaitable[None]],
) -> ft.Control:
    large = ft.ButtonStyle(text_style=ft.TextStyle(size=20, weight=ft.FontWeight.W_500), icon_size=28)
    purpose = quiet("Find the cracks in a photo, with their length and width.", 17)
    tip = quiet("For millimetres, photograph the scale card beside the crack. Nothing leaves this device.")
    purpose.text_align = tip.text_align = ft.TextAlign.CENTER
    icon = ft.Icons.PHOTO_CAMERA_OUTLINED
    camera = [ft.OutlinedButton("Take Photo", icon, width=280, height=56, on_click=take_photo)] if take_photo else []
    column = ft.Column(
        [
            ft.Image("icon.png", width=80, height=80, exclude_from_semantics=True),
            heading("Hairline", 36),
            purpose,
            ft.Container(height=12),
            ft.FilledButton(
                "Select Image",
                ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED,
                style=large,
                width=280,
                height=72,
                on_click=select_image,
            ),
            *camera,
            ft.TextButton("Try a sample", height=TOUCH_PX, on_click=try_sample),
            tip,
        ],
        tight=True,
        width=440,
        horizontal_alignment=ft.CrossAxisAlignment.CENTER,
    )
    return ft.Container(
        ft.ListView([ft.Container(column, padding=24, alignment=ft.Alignment.CENTER)], height=540),
        expand=True,
        alignment=ft.Alignment.CENTER,
    )
