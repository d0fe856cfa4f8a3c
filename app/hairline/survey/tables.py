"""A survey's data files: tables, points on a map, and drawings."""

import io
import json
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from hairline.core.errors import HairlineError
from hairline.core.text import storable
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.names import DRAWING_SUFFIX
from hairline.presentation.exports.records import figure
from hairline.presentation.exports.table import area_rows, areas_csv, as_csv, cracks_csv, surface_rows
from hairline.presentation.wording import Unit
from hairline.survey.summary import Summary
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import MISSING, Done, Failed, Survey

CRACKS, AREAS, PHOTOS, PLACES = "cracks.csv", "defects.csv", "photos.csv", "photos.geojson"
_COLUMNS = (
    *("photo", "standing", "borderline", "cracks", "length_mm", "max_width_mm", "width_uncertainty_mm", "length_px"),
    *("max_width_px", "width_in_doubt", "scale_source", "mm_per_px", "checked", "corrected", "taken_at"),
    *("latitude_deg", "longitude_deg", "fault", "suspected", "suspected_max_width_mm", "suspected_max_width_px"),
    "surface",
)


def tables_of(
    survey: Survey, surfaces: SurveyMap, failed: Sequence[Failed], unit: Unit
) -> dict[str, Callable[[], bytes] | None]:
    """What makes each, by its file's name. A table that would have no place or no area is not made."""
    done = sorted(surfaces.done, key=lambda each: each.job.stem)
    return {
        CRACKS: partial(_cracks_csv, survey, surfaces, unit),
        AREAS: partial(_areas_csv, survey, surfaces, unit) if _has_areas(surfaces) else None,
        PHOTOS: partial(_photos_csv, surfaces, failed, unit),
        PLACES: partial(_photos_geojson, done) if any(each.summary.place for each in done) else None,
    }


def write_tables(
    survey: Survey, surfaces: SurveyMap, failed: Sequence[Failed], write: Callable[[str, bytes], object]
) -> None:
    for name, make in tables_of(survey, surfaces, failed, survey.unit).items():
        if make:
            write(name, make())
        else:
            survey.ledger.withdraw(name)


def _cracks_csv(survey: Survey, surfaces: SurveyMap, unit: Unit) -> bytes:
    joined = (row for sheet in surfaces.sheets for row in surface_rows(sheet))
    return cracks_csv(chain(joined, (row for each in surfaces.alone for row in survey.crack_rows(each))), unit)


def _has_areas(surfaces: SurveyMap) -> bool:
    return any(sheet.findings.areas for sheet in surfaces.sheets) or any(map(_shows_areas, surfaces.alone))


def _shows_areas(done: Done) -> bool:
    return bool(done.summary.areas or done.summary.suspected_areas)


def _areas_csv(survey: Survey, surfaces: SurveyMap, unit: Unit) -> bytes:
    joined = (row for sheet in surfaces.sheets for row in area_rows(sheet.name, sheet.findings))
    alone = filter(_shows_areas, surfaces.alone)
    rows = (row for each in alone for row in area_rows(each.job.title, survey.findings(each)))
    return areas_csv(chain(joined, rows), unit)


def _photos_csv(surfaces: SurveyMap, failed: Sequence[Failed], unit: Unit) -> bytes:
    """The worst first. Unlike the table of cracks, it shows that a photo had none."""
    names = {photo.job: each.sheet.name for each in surfaces.joined for photo in each.photos}
    done = sorted(surfaces.done, key=lambda each: (each.summary.order, each.job.stem))
    photos = [_values(each) | {"surface": names.get(each.job)} for each in done]
    photos += [_figures(each.name, Summary.of(each.findings)) | {"surface": each.name} for each in surfaces.orthophotos]
    photos += [{"photo": each.job.title, "standing": "Not inspected", "fault": each.cause} for each in failed]
    cells = ([photo.get(column) for column in _COLUMNS] for photo in photos)
    return as_csv(
        _COLUMNS, ([("no", "yes")[cell] if isinstance(cell, bool) else cell for cell in row] for row in cells), unit
    )


def _photos_geojson(done: Sequence[Done]) -> bytes:
    """Where the camera was, for the photos that say."""
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [round(degrees, 8) for degrees in each.summary.place[::-1]]},
            "properties": _values(each),
        }
        for each in done
        if each.summary.place
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False).encode()


def _values(done: Done) -> dict[str, Any]:
    fault = MISSING if done.is_missing else None
    return _figures(done.job.title, done.summary) | {"checked": done.is_checked, "fault": fault}


def _figures(title: str, summary: Summary) -> dict[str, Any]:
    latitude, longitude = (round(each, 8) for each in summary.place) if summary.place else (None, None)
    sizes = {"length": figure(summary.length), "max_width": figure(summary.widest, 4)}
    suspected_width = figure(summary.suspected_up_to, 4) if summary.suspected else None
    return {
        "photo": storable(title),
        "standing": summary.status,
        "borderline": bool(summary.grade and summary.grade.borderline),
        "cracks": summary.cracks,
        **{f"{name}_mm": size if summary.mm_per_px else None for name, size in sizes.items()},
        "width_uncertainty_mm": summary.mm_per_px and figure(summary.uncertainty, 2),
        **{f"{name}_px": None if summary.mm_per_px else size for name, size in sizes.items()},
        "width_in_doubt": summary.is_in_doubt,
        "scale_source": summary.scale_source,
        "mm_per_px": figure(summary.mm_per_px, 6),
        "checked": False,
        "corrected": summary.is_corrected,
        "taken_at": summary.taken_at,
        "latitude_deg": latitude,
        "longitude_deg": longitude,
        "suspected": summary.suspected,
        "suspected_max_width_mm": suspected_width if summary.mm_per_px else None,
        "suspected_max_width_px": None if summary.mm_per_px else suspected_width,
    }


def drawings_zip(survey: Survey, done: Sequence[Done], unit: Unit) -> bytes:
    if not (drawn := [each for each in done if each.summary.mm_per_px and each.summary.shows_any]):
        raise HairlineError("no photo has both a crack and a scale")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in drawn:
            archive.writestr(storable(each.job.file(DRAWING_SUFFIX)), cracks_dxf(survey.findings(each), unit))
    return file.getvalue()
