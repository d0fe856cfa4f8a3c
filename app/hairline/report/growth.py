"""Charts of each crack's width and length over time."""

from collections.abc import Callable, Sequence
from datetime import datetime

from hairline.library.trends import Series, Trend, time_shares
from hairline.library.wording import trend_words
from hairline.presentation.wording import Unit, Units
from hairline.report.document import ACCENT, ALARM, QUIET, Document

_CHARTED = 4
_HEIGHT_MM, _AXIS_MM = 24, 18


def write_growth(document: Document, trends: Sequence[Trend], limits_mm: Sequence[float], unit: Unit) -> None:
    for trend in trends[:_CHARTED]:
        units, half_mm = Units(unit if trend.is_in_mm else "px"), document.epw / 2
        document.need(_HEIGHT_MM + 16)
        for words in trend_words(trend, unit):
            document.words(f"Crack {trend.name}. {words}", half_mm, 8)
        document.ln(7)
        left = document.l_margin
        _chart(document, left, trend.dates, trend.width, units.width, limits_mm if trend.is_in_mm else ())
        _chart(document, left + half_mm, trend.dates, trend.length, units.length, ())
        document.ln(_HEIGHT_MM + 7)
    for trend in trends[_CHARTED:]:
        document.paragraph(f"Crack {trend.name}. {'. '.join(trend_words(trend, unit))}.", 8)


def _chart(
    document: Document,
    left: float,
    dates: Sequence[datetime],
    series: Series,
    written: Callable[[float], str],
    limits: Sequence[float],
) -> None:
    start, end, bottom = left + _AXIS_MM, left + document.epw / 2 - 8, document.y + _HEIGHT_MM

    def y(size: float) -> float:
        return bottom - _HEIGHT_MM * max(size, 0) / series.axis_top

    for size in (0, max(series.sizes) / 2, max(series.sizes)):
        document.stroke((start, y(size)), (end, y(size)))
        document.words_at(left, y(size), written(size) if size else "0", _AXIS_MM - 1.5, "R")
    for limit in [limit for limit in limits if limit < series.axis_top][-1:]:
        with document.local_context(dash_pattern={"dash": 1, "gap": 1}):
            document.stroke((start, y(limit)), (end, y(limit)), colour=ALARM)
        document.words_at(end + 1, y(limit), "limit", 7)
    points = list(zip((start + 2 + (end - start - 4) * time_shares(dates)).tolist(), series.sizes, strict=True))
    document.stroke(*((x, y(size)) for x, size in points), colour=ACCENT, width_mm=0.4)
    for x, size in points:
        document.stroke((x, y(size - series.uncertainty / 2)), (x, y(size + series.uncertainty / 2)), colour=QUIET)
        document.dot(x, y(size), 0.8, ACCENT)
    document.words_at(start, bottom + 2.5, str(dates[0].date()), 25)
    document.words_at(end - 25, bottom + 2.5, str(dates[-1].date()), 25, "R")
