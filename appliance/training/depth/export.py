"""Writes the network as ONNX, with its weights in half precision to keep the file small."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from appliance.training.depth.network import VotingNetwork
from appliance.vision.depth.crop import PIXELS


def export(network: VotingNetwork, path: Path) -> None:
    inputs = {"square": (2, PIXELS, PIXELS), "distance": (2,), "belief": (2, 3)}
    outputs = ["person", "facing", "joints", "seen", "rough", "weights"]
    file = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        tuple(torch.ones(shape) for shape in inputs.values()),
        file,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={name: {0: "crops"} for name in [*inputs, *outputs]},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    graph = model.graph
    del graph.output[-2:]  # they serve only training
    for tensor in graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.size > 1000:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
    onnx.save(model, path)
