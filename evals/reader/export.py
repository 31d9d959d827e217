"""Turns a checkpoint into the 8-bit files that ship in agent/reader/model."""

import argparse
import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from agent.reader.reader import MODEL
from evals.reader.examples import read_split
from evals.reader.network import WIDTH, Network
from evals.reader.train import build


class FromVectors(nn.Module):
    """The network after its embeddings, which ship apart because the shortlist uses them too."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, vectors: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.heads(self.network.backbone.encode(vectors, padding))


def in_8_bits(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(values).max(axis=-1, keepdims=True).clip(1e-8) / 127
    return np.round(values / scales).astype(np.int8), scales.astype(np.float32)


def quantise(model: onnx.ModelProto) -> None:
    """Stores the weights in 8 bits. ONNX Runtime widens them as it loads, so the activations are never rounded."""
    graph = model.graph
    for tensor in [tensor for tensor in graph.initializer if ".layers." in tensor.name and len(tensor.dims) == 2]:
        name, (steps, scales) = tensor.name, in_8_bits(numpy_helper.to_array(tensor))
        graph.initializer.remove(tensor)
        graph.initializer.append(numpy_helper.from_array(steps, f"{name}.steps"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.wide", f"{name}.scales"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.steps"], [f"{name}.wide"], to=onnx.TensorProto.FLOAT))


def traced(network: Network) -> onnx.ModelProto:
    for name in ("rising", "falling"):  # Or the trace would copy each table into every layer.
        network.backbone.register_buffer(name, getattr(network.backbone, name), persistent=True)
    buffer, free = io.BytesIO(), {0: "batch", 1: "length"}
    torch.onnx.export(
        FromVectors(network).eval(),
        (torch.randn(2, 9, WIDTH), torch.zeros(2, 9, dtype=torch.bool)),
        buffer,
        input_names=["vectors", "padding"],
        output_names=["tokens", "whole"],
        dynamic_axes={"vectors": free, "padding": free, "tokens": free, "whole": {0: "batch"}},
        opset_version=20,
        dynamo=False,
        do_constant_folding=False,
    )
    return onnx.load_from_string(buffer.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--to", type=Path, default=MODEL)
    options = parser.parse_args()
    network, tokenizer = build("deberta", read_split("train"))
    network.load_state_dict(torch.load(options.checkpoint))
    options.to.mkdir(exist_ok=True)
    tokenizer.save(str(options.to / "tokenizer.json"), pretty=False)
    steps, scales = in_8_bits(network.backbone.tokens.numpy())
    np.savez_compressed(options.to / "embeddings.npz", steps=steps, scales=scales)
    model = traced(network)
    quantise(model)
    onnx.save(model, options.to / "encoder.onnx")


if __name__ == "__main__":
    main()
