"""Finds what the generator takes for cracks in its own training photos, to crop there next."""

from onnx import ModelProto

from hairline.detection.description import Description
from hairline.detection.probability import find_probability
from hairline_training.data.crops import CropBatches
from hairline_training.export import as_model

# Below the threshold, so that near misses are learnt from too.
_SUSPECT = 0.25


def mine(graph: ModelProto, description: Description, crops: CropBatches) -> None:
    model = as_model(graph, description)
    crops.aim_at(lambda pixels: find_probability(model, pixels) > 255 * _SUSPECT)
