"""An inspection as full-size PNG pictures."""

import cv2
import numpy as np

from app.arrays import Pixels
from app.drawing import marks
from app.drawing.painter import Painter
from app.drawing.view import View
from app.encoding import as_png
from app.export.mask_file import CORRECTED
from app.findings import Findings
from app.inspection import Inspection
from app.pyramid import Pyramid
from app.wording import Units


def overlay_png(findings: Findings, units: Units) -> bytes:
    photo = findings.inspection.photo
    view = View.whole(photo.width_px, photo.height_px)
    painter = Painter(Pyramid(photo.pixels), findings, units)
    picture = painter.overlay(view)
    painter.label_overlay(picture, view)
    return labelled_png(picture, findings.inspection)


def side_by_side_png(inspection: Inspection) -> bytes:
    return labelled_png(
        np.hstack([inspection.photo.pixels, cv2.cvtColor(inspection.mask, cv2.COLOR_GRAY2RGB)]), inspection
    )


def labelled_png(picture: Pixels, inspection: Inspection) -> bytes:
    if inspection.correction_count:
        view = View.whole(inspection.photo.width_px, inspection.photo.height_px)
        marks.label(picture, view, np.full(2, 10 * view.density), CORRECTED)
    return as_png(picture)
