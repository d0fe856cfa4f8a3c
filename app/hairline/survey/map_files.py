"""The files of a survey's map."""

import io
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from hairline.presentation.exports.names import (
    AREA_OUTLINES,
    CRACK_LINES,
    MAP,
    SURFACE_COMPARISON,
    SURFACE_DRAWING,
    SURFACE_PICTURE,
)
from hairline.presentation.exports.surfaces import (
    area_features,
    as_geojson,
    crack_features,
    map_json,
    surface_drawing,
    surface_picture,
    surface_record,
)
from hairline.presentation.sheet import Sheet
from hairline.presentation.wording import Unit
from hairline.survey.arranging import Report
from hairline.survey.ledger import Ledger
from hairline.survey.mapping import Mapper
from hairline.survey.surfaces import SurveyMap

# Writes a file, and gives the name that it got.
Writer = Callable[[str, bytes], str]


def write_map(mapper: Mapper, surfaces: SurveyMap, write: Writer, report: Report, unit: Unit) -> None:
    records: list[dict[str, Any]] = []
    features: list[dict[str, Any]] = []
    count = len(surfaces.sheets) + len(surfaces.alone)
    for sheet in _all_sheets(mapper, surfaces):
        report("Drawing the surfaces", (sheet.number - 1) / count)
        records.append(surface_record(sheet, *_write_sheet(sheet, write, unit)))
        features += crack_features(sheet)
    write(MAP, map_json(records))
    if any(sheet.georeference and sheet.georeference.is_on_earth for sheet in surfaces.sheets):
        write(CRACK_LINES, as_geojson(features))
    if areas := [each for sheet in surfaces.sheets for each in area_features(sheet)]:
        write(AREA_OUTLINES, as_geojson(areas))


def sheet_zip(sheet: Sheet, unit: Unit) -> bytes:
    """The files of one surface, which belong in one folder."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def write(name: str, content: bytes) -> str:
            archive.writestr(name, content)
            return name

        write(MAP, map_json([surface_record(sheet, *_write_sheet(sheet, write, unit))]))
    return file.getvalue()


def _write_sheet(sheet: Sheet, write: Writer, unit: Unit) -> tuple[str, str]:
    """Gives the names of its picture and of the drawing that lies on it."""
    picture = write(SURFACE_PICTURE.format(sheet.number), surface_picture(sheet))
    return picture, write(SURFACE_DRAWING.format(sheet.number), surface_drawing(sheet, picture, unit))


def withdraw_map(ledger: Ledger) -> None:
    """Before a new one is written, so that no file of the last is taken for one of it."""
    for name in _file_names(ledger, SURFACE_PICTURE, SURFACE_DRAWING, SURFACE_COMPARISON):
        ledger.withdraw(name)


def set_map_aside(ledger: Ledger) -> None:
    """The files whose figures a correction has outdated. Drawing them anew would hold up the next one."""
    for name in _file_names(ledger, SURFACE_DRAWING):
        ledger.set_aside(name)


def _file_names(ledger: Ledger, *patterns: str) -> list[str]:
    paths = (path for pattern in patterns for path in ledger.folder.glob(pattern.format("[0-9]*")))
    return [MAP, CRACK_LINES, AREA_OUTLINES, *(path.name for path in paths if not ledger.owner(Path(path.stem)))]


def _all_sheets(mapper: Mapper, surfaces: SurveyMap) -> Iterator[Sheet]:
    alone = (mapper.alone(surfaces, done).sheet for done in surfaces.alone)
    return chain((each.sheet for each in surfaces.joined), alone, surfaces.orthophotos)
