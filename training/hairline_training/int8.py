"""A model's graph in whole numbers, for CPUs, and the same graph in floating point for CUDA."""

import copy
import tempfile
from base64 import b64encode
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quant_pre_process, quantize_static

from hairline.detection.description import FLOAT_GRAPH_KEY
from hairline_training.data.batches import Batches

_CALIBRATION_BATCHES = 8
_IN_INT8 = ["Conv", "Add", "Relu", "MaxPool", "Resize", "DepthToSpace", "Transpose", "Reshape", "Gather"]


def in_int8(model: onnx.ModelProto, batches: Batches) -> onnx.ModelProto:
    """With ranges taken from the first batches of crops."""
    feeds = ({"photo": crop[None]} for step in range(_CALIBRATION_BATCHES) for crop in batches[step][0])
    with tempfile.TemporaryDirectory() as folder:
        exact, quantised = Path(folder, "exact.onnx"), Path(folder, "int8.onnx")
        quant_pre_process(model, exact, skip_optimization=True, skip_symbolic_shape=True)
        quantize_static(
            exact,
            quantised,
            SimpleNamespace(get_next=lambda: next(feeds, None)),
            op_types_to_quantize=_IN_INT8,
            # The filter works on differences too small for 8 bits.
            nodes_to_exclude=[node.name for node in model.graph.node if node.name.startswith("/refine/")],
            per_channel=True,
            # Full 8-bit weights overflow on x86 processors without VNNI.
            reduce_range=True,
            activation_type=QuantType.QUInt8,
        )
        return onnx.load(quantised)


def with_float_graph(model: onnx.ModelProto) -> onnx.ModelProto:
    """In its metadata. CUDA has no int8 convolution, and would convert at every layer.

    That graph holds the same small weights, which onnxruntime turns to floating point once, as it starts.
    """
    in_float = copy.deepcopy(model)
    graph, nodes = in_float.graph, []
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    makers = {output: node.op_type for node in graph.node for output in node.output}
    for node in graph.node:
        source = node.input[0] if node.input else ""
        if node.op_type == "QuantizeLinear":
            # The quantiser leaves a ReLU to the clipping of its bytes.
            is_rectified = makers[source] in ("Conv", "Add") and not constants[node.input[2]]
            nodes.append(helper.make_node("Relu" if is_rectified else "Identity", [source], node.output))
        elif node.op_type == "DequantizeLinear" and makers.get(source) == "QuantizeLinear":
            nodes.append(helper.make_node("Identity", [source], node.output))
        elif node.op_type == "DequantizeLinear":
            nodes += _dequantising(node, constants)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = [each for each in graph.initializer if each.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    del in_float.metadata_props[:]
    model.metadata_props.add(key=FLOAT_GRAPH_KEY, value=b64encode(in_float.SerializeToString()).decode())
    return model


def _dequantising(node: onnx.NodeProto, constants: dict[str, np.ndarray]) -> list[onnx.NodeProto]:
    """The same as plain arithmetic, which onnxruntime folds where it is on weights."""
    source, (output,) = node.input[0], node.output
    per_filter = (-1, *[1] * (constants[source].ndim - 1)) if source in constants else ()
    scale, zero = (
        numpy_helper.from_array(constants[name].astype(np.float32).reshape(per_filter)) for name in node.input[1:]
    )
    return [
        helper.make_node("Constant", [], [f"{output}_scale"], value=scale),
        helper.make_node("Constant", [], [f"{output}_zero"], value=zero),
        helper.make_node("Cast", [source], [f"{output}_whole"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Sub", [f"{output}_whole", f"{output}_zero"], [f"{output}_centred"]),
        helper.make_node("Mul", [f"{output}_centred", f"{output}_scale"], [output]),
    ]
