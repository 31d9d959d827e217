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
from evals.reader.train import ZERO, build, resume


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
    """Multiplies in 8 bits. The position tables are constant, so they are projected once, at full width, on loading."""
    graph = model.graph
    matrices = {t.name: t for t in graph.initializer if ".layers." in t.name and len(t.dims) == 2}
    turned = {n.output[0]: n.input[0] for n in graph.node if n.op_type == "Transpose" and n.input[0] in matrices}
    constant = {n.output[0] for n in graph.node if n.input and n.input[0].endswith(("rising", "falling"))}
    nodes = []
    for node in graph.node:
        name = turned.get(node.input[1]) if node.op_type == "MatMul" else None
        if name and node.input[0] in constant:
            wide, centred, weights = (f"{node.output[0]}.{stage}" for stage in ("wide", "centred", "weights"))
            nodes += [
                helper.make_node("Cast", [f"{name}.steps"], [wide], to=onnx.TensorProto.FLOAT),
                helper.make_node("Sub", [wide, "zero"], [centred]),
                helper.make_node("Mul", [centred, f"{name}.scales"], [weights]),
                helper.make_node("MatMul", [node.input[0], weights], node.output),
            ]
        elif name:
            inputs = [node.input[0], f"{name}.steps", f"{name}.scales", "zero.byte"]
            nodes.append(helper.make_node("DynamicQuantizeMatMul", inputs, node.output, domain="com.microsoft"))
        elif node.output[0] not in turned:
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)
    stored = {"zero": np.array(ZERO, np.float32), "zero.byte": np.array(ZERO, np.uint8)}
    for name, tensor in matrices.items():
        steps, scales = in_8_bits(numpy_helper.to_array(tensor))
        # Unsigned bytes, since signed ones can saturate on processors without VNNI.
        stored |= {f"{name}.steps": (steps.T.astype(int) + ZERO).astype(np.uint8), f"{name}.scales": scales[:, 0]}
        graph.initializer.remove(tensor)
    graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in stored.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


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
    resume(network, options.checkpoint)
    options.to.mkdir(exist_ok=True)
    tokenizer.save(str(options.to / "tokenizer.json"), pretty=False)
    steps, scales = in_8_bits(network.backbone.tokens.numpy())
    np.savez_compressed(options.to / "embeddings.npz", steps=steps, scales=scales)
    model = traced(network)
    quantise(model)
    onnx.save(model, options.to / "encoder.onnx")


if __name__ == "__main__":
    main()
