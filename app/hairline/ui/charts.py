"""The charts on screen: a crack's width along its length, and its size over time."""

from collections.abc import Sequence

import flet as ft
import flet.canvas as canvas
import numpy as np

from hairline.grading.findings import Finding
from hairline.library.charts import Chart
from hairline.presentation.wording import Units

_WIDTH = 292
_PLOT_HEIGHT, _PLOT_TEXT = 96, 16
_MOST_POINTS = 200


_HEIGHT, _LEFT, _TEXT = 130, 68, 18


def words(
    x: float, y: float, text: str, alignment: ft.Alignment, colour: str = ft.Colors.ON_SURFACE_VARIANT
) -> canvas.Text:
    return canvas.Text(x, y, text, ft.TextStyle(size=12, color=colour), alignment=alignment)


def pens() -> tuple[ft.Paint, ft.Paint, ft.Paint]:
    """For an axis, a grid line and a limit."""
    axis, grid = (ft.Paint(color=each, stroke_width=1) for each in (ft.Colors.OUTLINE, ft.Colors.OUTLINE_VARIANT))
    return axis, grid, ft.Paint(color=ft.Colors.ERROR, stroke_width=1, stroke_dash_pattern=[4, 4])


def width_plot(finding: Finding, limits: tuple[float, ...], units: Units) -> ft.Control:
    size = finding.size
    top = 1.25 * size.max_width

    def y(width: float) -> float:
        return _PLOT_TEXT + (_PLOT_HEIGHT - 2 * _PLOT_TEXT) * (1 - min(width / top, 1.0))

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
    plot = canvas.Canvas(shapes, width=_WIDTH, height=_PLOT_HEIGHT)
    return ft.Semantics(content=plot, label="Width along the crack")


def _spot_chart(chart: Chart) -> ft.Control:
    def y(size: float) -> float:
        return (_HEIGHT - _TEXT) * (1 - chart.height(size))

    axis, grid, dashed = pens()
    ink = ft.Paint(color=ft.Colors.PRIMARY, stroke_width=2)
    shapes: list[canvas.Shape] = [
        words(_LEFT, _HEIGHT - _TEXT + 3, chart.ends[0], ft.Alignment.TOP_LEFT),
        words(_WIDTH, _HEIGHT - _TEXT + 3, chart.ends[1], ft.Alignment.TOP_RIGHT),
    ]
    for size, written in chart.grid:
        shapes.append(canvas.Line(_LEFT, y(size), _WIDTH, y(size), grid if size else axis))
        shapes.append(words(_LEFT - 6, y(size), written, ft.Alignment.CENTER_RIGHT))
    if limit := chart.limit:
        shapes.append(canvas.Line(_LEFT, y(limit), _WIDTH, y(limit), dashed))
        shapes.append(words((_LEFT + _WIDTH) / 2, y(limit) + 1, "limit", ft.Alignment.TOP_CENTER, ft.Colors.ERROR))
    points = list(zip((_LEFT + 8 + (_WIDTH - _LEFT - 16) * chart.across).tolist(), chart.sizes, strict=True))
    if chart.is_over_time:
        shapes.append(canvas.Points([ft.Offset(x, y(size)) for x, size in points], canvas.PointMode.POLYGON, ink))
    for x, size in points:
        shapes.append(canvas.Line(x, y(size - chart.uncertainty / 2), x, y(size + chart.uncertainty / 2), axis))
        shapes.append(canvas.Circle(x, y(size), 3.5, ink))
    label = "Chart over time" if chart.is_over_time else "Chart against temperature"
    plot = ft.Semantics(content=canvas.Canvas(shapes, width=_WIDTH, height=_HEIGHT), label=label)
    return ft.Column([ft.Text(chart.title, size=15, width=_WIDTH), plot], spacing=6, tight=True)


def chart_rows(charts: Sequence[Chart]) -> ft.Control:
    return ft.Row(list(map(_spot_chart, charts)), wrap=True, spacing=48, run_spacing=16)
