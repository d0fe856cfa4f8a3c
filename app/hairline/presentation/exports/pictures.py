"""An inspection or a comparison as full-size PNG pictures."""

import io
from collections.abc import Mapping

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hairline.change.pair import Comparison
from hairline.core.arrays import Pixels
from hairline.grading.findings import Findings
from hairline.imaging.encoding import as_png
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Inspection
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.change_map import ChangeMap
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Unit, Units

CORRECTED = "Corrected by the inspector"


def mask_png(inspection: Inspection) -> bytes:
    """White is crack. A correction is noted in the file's comment, and never in its pixels."""
    if not inspection.correction_count:
        # Three times as fast as Pillow, but it cannot write a comment.
        return as_png(inspection.mask)
    notes, file = PngInfo(), io.BytesIO()
    notes.add_text("Comment", CORRECTED)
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
    if inspection.correction_count:
        view = View.whole(inspection.photo.width_px, inspection.photo.height_px)
        marks.label(picture, view, np.full(2, 10 * view.density), CORRECTED)
    return as_png(picture)


def change_png(comparison: Comparison, unit: Unit, names: Mapping[int, str] | None = None) -> bytes:
    photo = comparison.current.photo
    view = View.whole(photo.width_px, photo.height_px)
    picture = ChangeMap(comparison, unit, names).changes(view)
    marks.label(picture, view, np.multiply((10, 36), view.density), f"Verdict: {comparison.verdict}")
    return labelled_png(picture, comparison.current)
