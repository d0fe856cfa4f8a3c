"""What the screens' charts are drawn with."""

import flet as ft
import flet.canvas as canvas


def words(
    x: float, y: float, text: str, alignment: ft.Alignment, colour: str = ft.Colors.ON_SURFACE_VARIANT
) -> canvas.Text:
    return canvas.Text(x, y, text, ft.TextStyle(size=12, color=colour), alignment=alignment)


def pens() -> tuple[ft.Paint, ft.Paint, ft.Paint]:
    """For an axis, a grid line and a limit."""
    axis, grid = (ft.Paint(color=each, stroke_width=1) for each in (ft.Colors.OUTLINE, ft.Colors.OUTLINE_VARIANT))
    return axis, grid, ft.Paint(color=ft.Colors.ERROR, stroke_width=1, stroke_dash_pattern=[4, 4])
