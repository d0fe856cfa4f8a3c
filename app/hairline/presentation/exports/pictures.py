"""An inspection or a comparison as full-size PNG pictures."""

import io

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hairline.change.pair import Pair
from hairline.core.arrays import Pixels
from hairline.grading.findings import Findings
from hairline.imaging.encoding import as_png
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Inspection
from hairline.inspection.result import Result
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


def overlay_picture(photo: Photo, findings: Findings, units: Units, view: View | None = None) -> Pixels:
    """The photo with its defects and their labels, at full size unless a view is given."""
    view = view or View.whole(photo.width_px, photo.height_px)
    return Painter(Pyramid(photo.pixels), findings, units).labelled(view)


def overlay_png(photo: Photo, findings: Findings, units: Units) -> bytes:
    return labelled_png(overlay_picture(photo, findings, units), findings.result)


def side_by_side_png(inspection: Inspection) -> bytes:
    return labelled_png(
        np.hstack([inspection.photo.pixels, cv2.cvtColor(inspection.mask, cv2.COLOR_GRAY2RGB)]), inspection
    )


def labelled_png(picture: Pixels, result: Result) -> bytes:
    """The picture says so if its result was corrected."""
    if result.correction_count:
        view = View.whole(result.photo.width_px, result.photo.height_px)
        marks.label(picture, view, np.full(2, 10 * view.density), CORRECTED)
    return as_png(picture)


def change_picture(pair: Pair, unit: Unit, view: View | None = None) -> Pixels:
    """The change map with its verdict, at the current photo's size unless a view is given."""
    view = view or View.whole(pair.current.photo.width_px, pair.current.photo.height_px)
    picture = ChangeMap(pair, unit).changes(view)
    marks.label(picture, view, np.multiply((10, 36), view.density), f"Verdict: {pair.verdict}")
    return picture


def change_png(pair: Pair, unit: Unit) -> bytes:
    return labelled_png(change_picture(pair, unit), pair.current)
