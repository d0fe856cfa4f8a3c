"""A crack's width, or its length, over time."""

from collections.abc import Callable, Sequence
from datetime import datetime

import flet as ft
import flet.canvas as canvas

from app.library.trends import Series, time_shares
from app.ui.charts import pens, words

_WIDTH, _HEIGHT, _LEFT, _TEXT = 292, 130, 62, 18


def trend_chart(
    title: str, dates: Sequence[datetime], series: Series, written: Callable[[float], str], limits: Sequence[float] = ()
) -> ft.Control:
    top, xs = series.axis_top, _LEFT + 8 + (_WIDTH - _LEFT - 16) * time_shares(dates)

    def y(size: float) -> float:
        return (_HEIGHT - _TEXT) * (1 - max(size, 0) / top)

    axis, grid, dashed = pens()
    ink = ft.Paint(color=ft.Colors.PRIMARY, stroke_width=2)
    shapes: list[canvas.Shape] = [
        words(_LEFT, y(0) + 3, str(dates[0].date()), ft.Alignment.TOP_LEFT),
        words(_WIDTH, y(0) + 3, str(dates[-1].date()), ft.Alignment.TOP_RIGHT),
    ]
    for size in (0, max(series.sizes) / 2, max(series.sizes)):
        shapes.append(canvas.Line(_LEFT, y(size), _WIDTH, y(size), grid if size else axis))
        shapes.append(words(_LEFT - 6, y(size), written(size) if size else "0", ft.Alignment.CENTER_RIGHT))
    for limit in [limit for limit in limits if limit < top][-1:]:
        shapes.append(canvas.Line(_LEFT, y(limit), _WIDTH, y(limit), dashed))
        shapes.append(words((_LEFT + _WIDTH) / 2, y(limit) + 1, "limit", ft.Alignment.TOP_CENTER, ft.Colors.ERROR))
    points = list(zip(xs.tolist(), series.sizes, strict=True))
    shapes.append(canvas.Points([ft.Offset(x, y(size)) for x, size in points], canvas.PointMode.POLYGON, ink))
    for x, size in points:
        # Two bars that do not overlap are a change beyond the uncertainty.
        shapes.append(canvas.Line(x, y(size - series.uncertainty / 2), x, y(size + series.uncertainty / 2), axis))
        shapes.append(canvas.Circle(x, y(size), 3.5, ink))
    plot = ft.Semantics(content=canvas.Canvas(shapes, width=_WIDTH, height=_HEIGHT), label="Chart over time")
    return ft.Column([ft.Text(title, size=15, width=_WIDTH), plot], spacing=6, tight=True)
