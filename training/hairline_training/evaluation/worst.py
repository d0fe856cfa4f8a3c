"""A sheet of the photos that a model gets most wrong."""

import cv2
import numpy as np
from matplotlib.figure import Figure

from hairline.core.arrays import Mask, Pixels
from hairline.detection.model import Model
from hairline.imaging.photo import Photo
from hairline.inspection.pipeline import inspect
from hairline_training.evaluation.results import WORST
from hairline_training.evaluation.scoring import Group
from hairline_training.plots import panels, plain

_SHOWN_PX = 420
_MISSED, _MADE_UP, _RIGHT = (60, 150, 255), (255, 140, 0), (255, 255, 255)


def worst_sheet(name: str, model: Model, whole: Group) -> Figure:
    worst = whole.worst(WORST)
    figure, axes = panels(len(worst), size=(6, 2.9))
    for panel, each in zip(axes, worst, strict=True):
        pixels, label = each.photo.read()
        panel.imshow(_beside(pixels, label, inspect(Photo("", pixels), model).mask))
        scores = each.tally.scores()
        line = "no crack" if scores["line_f1"] is None else f"line F1 {scores['line_f1']:.2f}"
        panel.set_title(plain(f"{each.photo.name[-50:]}\n{line}, CSI {scores['csi']:.2f}"), size="small")
        panel.set_axis_off()
    figure.suptitle(plain(f"{name}: white is found, blue missed, orange made up"))
    return figure


def _beside(pixels: Pixels, label: Mask, found: Mask) -> Pixels:
    size = tuple(max(1, round(side * _SHOWN_PX / max(label.shape))) for side in label.shape[::-1])
    photo, label, found = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (pixels, label, found))
    marked = photo // 3
    for where, colour in ((label, _MISSED), (found, _MADE_UP), (np.minimum(label, found), _RIGHT)):
        marked[where > 0] = colour
    return np.hstack([photo, marked])
