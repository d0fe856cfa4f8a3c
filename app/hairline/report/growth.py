"""Charts of a spot's cracks and gauges."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched

import numpy as np

from hairline.imaging.resampling import Pyramid
from hairline.library.area_trends import area_trends
from hairline.library.charts import Chart, area_chart, movement_charts, trend_charts
from hairline.library.entries import Visit
from hairline.library.gauges import gauge_histories
from hairline.library.pins import with_gauges
from hairline.library.trends import followed
from hairline.library.wording import gauge_words, trend_words
from hairline.presentation.wording import Unit, Units
from hairline.report import pictures
from hairline.report.content import (
    ACCENT,
    ALARM,
    NOTE,
    QUIET,
    SMALL,
    WIDTH_MM,
    Block,
    Dot,
    Drawing,
    Label,
    Paragraph,
    Picture,
    Stroke,
)
from hairline.storage.photos import PhotoStore

_CHARTING = (
    "A chart has the crack's size as last measured, and at other visits that size with the change that the photos "
    "show between them. One photo's own widest place can differ by more."
)
_CHARTED = 4
_PICTURE_MM, _PICTURE_BYTES = (90, 60), 100_000
_TOP_MM, _HEIGHT_MM, _AXIS_MM = 7, 24, 18


def growth_blocks(visits: Sequence[Visit], limits_mm: Sequence[float], unit: Unit) -> Iterator[Block]:
    trends = followed(visits)
    for trend in trends[:_CHARTED]:
        yield from _charts(f"Crack {trend.name}", trend_charts(trend, unit, limits_mm))
    if trends:
        yield Paragraph(_CHARTING, NOTE)
    for trend in trends[_CHARTED:]:
        yield Paragraph(f"Crack {trend.name}. {'. '.join(trend_words(trend, unit))}.", SMALL)
    yield from _charts("Area", [area_chart(trend, unit) for trend in area_trends(visits)])


def gauge_blocks(visits: Sequence[Visit], photos: PhotoStore, unit: Unit) -> Iterator[Block]:
    for visit in visits:
        if visit.remarks.gauges and photos.whole(visit.photo):
            photo = photos.read(visit.photo)
            size_mm = pictures.fitted(photo, *_PICTURE_MM)
            draw = partial(with_gauges, Pyramid(photo.pixels), visit.remarks.gauges)
            caption = f"The gauges, as drawn on the photo of {visit.remarks.taken_at.date()}."
            yield Picture(pictures.whole(photo, size_mm, draw, _PICTURE_BYTES), size_mm, caption)
    for history in gauge_histories(visits):
        if len(history.movements.visits) > 1:
            units = Units(unit if history.is_in_mm else "px")
            yield from _charts(history.gauge.name, movement_charts(history.movements, units))
        else:
            yield Paragraph(f"{history.gauge.name}. {gauge_words(history, unit)}", SMALL)


def _charts(name: str, charts: Sequence[Chart]) -> Iterator[Drawing]:
    """Two to a line."""
    for row in batched(charts, 2, strict=False):
        titles, marks = [f"{name}. {chart.title}" for chart in row], list[Stroke | Dot | Label]()
        for left, title, chart in zip((0, WIDTH_MM / 2), titles, row, strict=False):
            marks += [Label((left, 2.5), title), *_chart(left, chart)]
        yield Drawing(_TOP_MM + _HEIGHT_MM + 6, ". ".join(titles), marks)


def _chart(left: float, chart: Chart) -> Iterator[Stroke | Dot | Label]:
    start, end, bottom = left + _AXIS_MM, left + WIDTH_MM / 2 - 8, _TOP_MM + _HEIGHT_MM

    def y(size: float) -> float:
        return bottom - _HEIGHT_MM * chart.height(size)

    for size, words in chart.grid:
        yield from (Stroke([(start, y(size)), (end, y(size))]), Label((start - 1.5, y(size)), words, "R"))
    if limit := chart.limit:
        yield from (Stroke([(x, y(limit)), (x + 1, y(limit))], ALARM) for x in np.arange(start, end - 1, 2).tolist())
        yield Label((end + 1, y(limit)), "limit")
    points = list(zip((start + 2 + (end - start - 4) * chart.across).tolist(), chart.sizes, strict=True))
    if chart.is_over_time:
        yield Stroke([(x, y(size)) for x, size in points], ACCENT, 0.4)
    for x, size in points:
        yield Stroke([(x, y(size - chart.uncertainty / 2)), (x, y(size + chart.uncertainty / 2))], QUIET)
        yield Dot((x, y(size)), 0.8, ACCENT)
    yield from (Label((start, bottom + 2.5), chart.ends[0]), Label((end, bottom + 2.5), chart.ends[1], "R"))
