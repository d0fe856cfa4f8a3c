"""A wall with one counted crack and two suspected ones, and a model that doubts short cracks."""

from dataclasses import replace

import onnx

from hairline.detection.confidence import Calibration
from hairline.detection.model import load_model, shipped_models
from tests.walls import jagged, wall

SIZE = (900, 700)
LONG, WIDE, FINE = (
    jagged((30, 120), (870, 190), 2, 1),
    jagged((120, 430), (360, 520), 7, 2),
    jagged((560, 560), (800, 440), 2, 4),
)


def doubted_wall(strokes=(LONG, WIDE, FINE)):
    return wall(strokes, SIZE)[0]


def save_doubting_model(path, summary="Doubts short cracks"):
    """The default, but with a confidence that goes by length alone: a crack is counted from about 440 px."""
    description = replace(load_model().description, summary=summary, calibration=Calibration((-3.2, 0, 4), 0.5))
    graph = onnx.load(shipped_models()["default"])
    onnx.helper.set_model_props(graph, description.to_metadata())
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(graph, path)
    return path
