"""A generator as an ONNX file that describes itself."""

import copy
import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from hairline.core.files import atomic_write
from hairline.detection.area_model import AreaDescription
from hairline.detection.description import Description
from hairline.detection.model import Model, model_from
from hairline_training.networks.compact_unet import CompactUNet
from hairline_training.networks.guided_filter import GuidedFilter
from hairline_training.networks.layers import Generator, as_network_input
from hairline_training.networks.quick_forms import quicken
from hairline_training.networks.resnet_unet import ResNetUNet
from hairline_training.recipe import Detection

# The newest that onnxruntime on phones is known to take.
_OPSET = 17


class BytesToBytes(nn.Module):
    """What the app sees: RGB bytes in, probability in 255ths out."""

    def __init__(self, generator: Generator, resize_px: int | None = None, refine: GuidedFilter | None = None) -> None:
        super().__init__()
        self.generator = copy.deepcopy(generator).cpu()
        self.resize_px = resize_px
        self.refine = refine
        self.eval()

    def forward(self, photo: Tensor) -> Tensor:
        given = as_network_input(photo)
        if self.resize_px:
            given = functional.interpolate(given, self.resize_px, mode="bilinear")
        logits = self.generator(given)
        if isinstance(self.generator, ResNetUNet):
            return (logits.sigmoid() * 255).to(torch.uint8)
        probability = self.refine(logits[:, :2].sigmoid()) if self.refine else logits[:, :1].sigmoid()
        if self.resize_px:
            probability = functional.interpolate(probability, photo.shape[1:3], mode="bilinear")
        return (probability * 255).to(torch.uint8).squeeze(1)


def as_onnx(generator: Generator, detection: Detection, refine: GuidedFilter | None = None) -> onnx.ModelProto:
    example = torch.zeros(1, 2 * generator.size_multiple, 2 * generator.size_multiple, 3, dtype=torch.uint8)
    sizes = {1: "height", 2: "width"}
    answer = {2: "rows", 3: "columns"} if isinstance(generator, ResNetUNet) else sizes
    network, graph = BytesToBytes(generator, detection.resize_px, refine), io.BytesIO()
    if isinstance(network.generator, CompactUNet):
        quicken(network.generator)
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter starts at opset 18, and writes source paths into the file.
        torch.onnx.export(
            network,
            (example,),
            graph,  # type: ignore[arg-type]
            input_names=["photo"],
            output_names=["probability"],
            dynamic_axes={"photo": sizes, "probability": answer},
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(graph.getvalue())


def save(model: onnx.ModelProto, description: Description | AreaDescription, path: Path) -> None:
    atomic_write(path, described(model, description))


def as_model(graph: onnx.ModelProto, description: Description) -> Model:
    """As the app would load it."""
    return model_from(described(graph, description), description.recipe, "auto")


def described(graph: onnx.ModelProto, description: Description | AreaDescription) -> bytes:
    onnx.helper.set_model_props(
        graph, {each.key: each.value for each in graph.metadata_props} | description.to_metadata()
    )
    return graph.SerializeToString()
