"""Charts of a spot's cracks and gauges."""

from collections.abc import Sequence
from functools import partial
from itertools import batched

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
from hairline.report.document import ACCENT, ALARM, QUIET, Document
from hairline.storage.photos import PhotoStore

_CHARTED = 4
_PICTURE_MM, _PICTURE_BYTES = (90, 60), 100_000
_HEIGHT_MM, _AXIS_MM = 24, 18


def write_growth(document: Document, visits: Sequence[Visit], limits_mm: Sequence[float], unit: Unit) -> None:
    trends = followed(visits)
    for trend in trends[:_CHARTED]:
        _write_charts(document, f"Crack {trend.name}", trend_charts(trend, unit, limits_mm))
    for trend in trends[_CHARTED:]:
        document.paragraph(f"Crack {trend.name}. {'. '.join(trend_words(trend, unit))}.", 8)
    _write_charts(document, "Area", [area_chart(trend, unit) for trend in area_trends(visits)])


def write_gauges(document: Document, visits: Sequence[Visit], photos: PhotoStore, unit: Unit) -> None:
    for visit in visits:
        if visit.remarks.gauges and photos.whole(visit.photo):
            photo = photos.read(visit.photo)
            size_mm = pictures.fitted(photo, *_PICTURE_MM)
            draw = partial(with_gauges, Pyramid(photo.pixels), visit.remarks.gauges)
            document.need(size_mm[1] + 8)
            document.paragraph(f"The gauges, as drawn on the photo of {visit.remarks.taken_at.date()}:", 8)
            document.picture(pictures.whole(photo, size_mm, draw, _PICTURE_BYTES), document.x, *size_mm)
            document.ln(size_mm[1] + 3)
    for history in gauge_histories(visits):
        if len(history.movements.visits) > 1:
            units = Units(unit if history.is_in_mm else "px")
            _write_charts(document, history.gauge.name, movement_charts(history.movements, units))
        else:
            document.paragraph(f"{history.gauge.name}. {gauge_words(history, unit)}", 8)


def _write_charts(document: Document, name: str, charts: Sequence[Chart]) -> None:
    half_mm = document.epw / 2
    for row in batched(charts, 2, strict=False):
        document.need(_HEIGHT_MM + 16)
        for chart in row:
            document.words(f"{name}. {chart.title}", half_mm, 8)
        document.ln(7)
        for column, chart in enumerate(row):
            _chart(document, document.l_margin + column * half_mm, chart)
        document.ln(_HEIGHT_MM + 7)


def _chart(document: Document, left: float, chart: Chart) -> None:
    start, end, bottom = left + _AXIS_MM, left + document.epw / 2 - 8, document.y + _HEIGHT_MM

    def y(size: float) -> float:
        return bottom - _HEIGHT_MM * chart.height(size)

    for size, words in chart.grid:
        document.stroke((start, y(size)), (end, y(size)))
        document.words_at(left, y(size), words, _AXIS_MM - 1.5, "R")
    if limit := chart.limit:
        with document.local_context(dash_pattern={"dash": 1, "gap": 1}):
            document.stroke((start, y(limit)), (end, y(limit)), colour=ALARM)
        document.words_at(end + 1, y(limit), "limit", 7)
    points = list(zip((start + 2 + (end - start - 4) * chart.across).tolist(), chart.sizes, strict=True))
    if chart.is_over_time:
        document.stroke(*((x, y(size)) for x, size in points), colour=ACCENT, width_mm=0.4)
    for x, size in points:
        document.stroke((x, y(size - chart.uncertainty / 2)), (x, y(size + chart.uncertainty / 2)), colour=QUIET)
        document.dot(x, y(size), 0.8, ACCENT)
    document.words_at(start, bottom + 2.5, chart.ends[0], 25)
    document.words_at(end - 25, bottom + 2.5, chart.ends[1], 25, "R")
