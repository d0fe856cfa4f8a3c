"""A comparison as a full-size PNG picture."""

from collections.abc import Mapping

import numpy as np

from app.comparison.comparison import Comparison
from app.drawing import marks
from app.drawing.change_map import ChangeMap
from app.drawing.view import View
from app.export.pictures import labelled_png
from app.wording import Unit


def change_png(comparison: Comparison, unit: Unit, names: Mapping[int, str] | None = None) -> bytes:
    photo = comparison.current.photo
    view = View.whole(photo.width_px, photo.height_px)
    picture = ChangeMap(comparison, unit, names).changes(view)
    marks.label(picture, view, np.multiply((10, 36), view.density), f"Verdict: {comparison.verdict}")
    return labelled_png(picture, comparison.current)
