"""A crack's width along its length, branch after branch."""

import flet as ft
import flet.canvas as canvas
import numpy as np

from app.findings import Finding
from app.ui.charts import pens, words
from app.wording import Units

_WIDTH, _HEIGHT, _TEXT = 292, 96, 16
_MOST_POINTS = 200


def width_plot(finding: Finding, limits: tuple[float, ...], units: Units) -> ft.Control:
    size = finding.size
    top = 1.25 * size.max_width

    def y(width: float) -> float:
        return _TEXT + (_HEIGHT - 2 * _TEXT) * (1 - min(width / top, 1.0))

    axis, grid, dashed = pens()
    shapes: list[canvas.Shape] = [
        canvas.Line(0, y(0), _WIDTH, y(0), axis),
        canvas.Line(0, y(size.max_width), _WIDTH, y(size.max_width), grid),
        words(0, y(top), f"Width along it, up to {units.width(size.max_width)}", ft.Alignment.BOTTOM_LEFT),
        words(0, y(0) + 2, "0" if len(size.widths) == 1 else "Branch after branch", ft.Alignment.TOP_LEFT),
        words(_WIDTH, y(0) + 2, units.length(size.length), ft.Alignment.TOP_RIGHT),
    ]
    start, line = 0.0, ft.Paint(color=ft.Colors.PRIMARY, stroke_width=1.5)
    for widths, steps in sorted(zip(size.widths, size.steps, strict=True), key=lambda each: -each[1].sum()):
        along = (start + steps.cumsum()) / max(size.length, 1e-9) * _WIDTH
        parts = np.array_split(
            np.arange(len(widths)), np.clip(round(np.ptp(along) / _WIDTH * _MOST_POINTS), 2, len(widths))
        )
        points: list[ft.OffsetValue] = [
            ft.Offset(float(along[part].mean()), y(float(np.median(widths[part])))) for part in parts
        ]
        shapes.append(canvas.Points(points, canvas.PointMode.POLYGON, line))
        if start and steps.sum() > size.length / 20:
            shapes.append(canvas.Line(float(along[0]), y(0), float(along[0]), y(top), grid))
        start += steps.sum()
    for limit in [limit for limit in limits if limit < top][-1:]:
        shapes.append(canvas.Line(0, y(limit), _WIDTH, y(limit), dashed))
        shapes.append(words(_WIDTH, y(top), "- - limit", ft.Alignment.BOTTOM_RIGHT, ft.Colors.ERROR))
    plot = canvas.Canvas(shapes, width=_WIDTH, height=_HEIGHT)
    return ft.Semantics(content=plot, label="Width along the crack")
