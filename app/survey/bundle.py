"""A survey's drawings, as one file to hand over."""

import io
import zipfile
from collections.abc import Sequence

from app.errors import HairlineError
from app.export.drawing import cracks_dxf
from app.export.names import DRAWING_SUFFIX
from app.survey.survey import Done, Survey
from app.text import storable


def drawings_zip(survey: Survey, done: Sequence[Done]) -> bytes:
    if not (drawn := [each for each in done if each.summary.mm_per_px and each.summary.shows_any]):
        raise HairlineError("no photo has both a crack and a scale")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in drawn:
            archive.writestr(storable(each.job.file(DRAWING_SUFFIX)), cracks_dxf(survey.in_miniature(each)[0]))
    return file.getvalue()
