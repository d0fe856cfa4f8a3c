"""An inspection as full-size PNG pictures."""

import io

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from app.arrays import Pixels
from app.drawing import marks
from app.drawing.painter import Painter, Pyramid
from app.drawing.view import View
from app.encoding import as_png
from app.findings import Findings
from app.inspection import Inspection
from app.wording import Units

_CORRECTED = "Corrected by the inspector"


def mask_png(inspection: Inspection) -> bytes:
    """White is crack. A correction is noted in the file's comment, and never in its pixels."""
    if not inspection.corrections:
        # Three times as fast as Pillow, but it cannot write a comment.
        return as_png(inspection.mask)
    notes, file = PngInfo(), io.BytesIO()
    notes.add_text("Comment", _CORRECTED)
    Image.fromarray(inspection.mask).save(file, "PNG", pnginfo=notes, compress_level=1)
    return file.getvalue()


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
    if inspection.corrections:
        view = View.whole(inspection.photo.width_px, inspection.photo.height_px)
        marks.label(picture, view, np.full(2, 10 * view.density), _CORRECTED)
    return as_png(picture)
