"""Turns a checkpoint into the 8-bit files that ship in agent/reader/model.

The graph is written out, since a traced one spends a third of a short pass on shapes. It reads one input at a time.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from agent.reader.reader import MODEL
from evals.reader.examples import read_split
from evals.reader.network import ATTENTION_HEADS, LONGEST, WIDTH, Network
from evals.reader.train import ZERO, build, resume

_OF_THE_RUNTIME = ("DynamicQuantizeMatMul", "FusedMatMul")


def in_8_bits(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(values).max(axis=-1, keepdims=True).clip(1e-8) / 127
    return np.round(values / scales).astype(np.int8), scales.astype(np.float32)


class Graph:
    """`Network`'s forward pass after its embeddings, which ship apart because the shortlist uses them too."""

    def __init__(self, network: Network) -> None:
        self._network, self._nodes = network, []
        self._stored = {name: values.numpy() for name, values in network.state_dict().items()}
        for name in [name for name, values in self._stored.items() if ".layers." in name and values.ndim == 2]:
            steps, scales = in_8_bits(self._stored.pop(name))
            # Unsigned bytes, since signed ones can saturate on processors without VNNI.
            self._stored[f"{name}.steps"] = (steps.T.astype(int) + ZERO).astype(np.uint8)
            self._stored[f"{name}.scales"] = scales[:, 0]
        self._stored["rising"] = network.backbone.rising.numpy()

    def model(self) -> onnx.ModelProto:
        op, number = self._op, self._number
        length = op("Shape", "vectors", end=1)
        self._window = (op("Sub", number([LONGEST + 1]), length), op("Add", number([LONGEST + 1]), length), number([1]))
        self._falling = op("Gather", "rising", number(np.arange(2 * LONGEST, -1, -1)))
        # For each pair of positions, the column of the window that holds their distance.
        places = op("Range", number(0), op("Squeeze", length), number(1))
        columns = op("Add", op("Sub", places, op("Unsqueeze", places, number([1]))), op("Sub", length, number([1])))
        self._columns = op("Expand", columns, number([ATTENTION_HEADS, 1, 1]))
        states, layers = "vectors", self._network.backbone.layers
        for index, layer in enumerate(layers):
            name, epsilon = f"backbone.layers.{index}", layer.output.LayerNorm.eps
            mixed = self._attend(states, f"{name}.attention.self")
            if index == len(layers) - 1:
                mixed, states = (op("Slice", rows, number([0]), "rows") for rows in (mixed, states))
            states = self._merge(mixed, states, f"{name}.attention.output", epsilon)
            grown = op("Gelu", self._dense(states, f"{name}.intermediate.dense"))
            states = self._merge(grown, states, f"{name}.output", epsilon)
        pooled = op("Gelu", self._exact(op("Slice", states, number([0]), number([1])), "backbone.pooler"))
        self._nodes.append(helper.make_node("Identity", [self._exact(states, "token_head")], ["tokens"]))
        self._nodes.append(helper.make_node("Squeeze", [self._exact(pooled, "whole_head")], ["whole"]))
        port = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes,
            "reader",
            [port("vectors", TensorProto.FLOAT, ["length", WIDTH]), port("rows", TensorProto.INT64, [1])],
            [port("tokens", TensorProto.FLOAT, None), port("whole", TensorProto.FLOAT, None)],
            [numpy_helper.from_array(values, name) for name, values in self._stored.items()],
        )
        sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=9)

    def _attend(self, states: str, name: str) -> str:
        op = self._op
        query, key, value = (self._by_head(self._dense(states, f"{name}.{p}_proj")) for p in ("query", "key", "value"))
        onward = self._by_distance(query, self._falling, f"{name}.key_proj")
        back = op("Transpose", self._by_distance(key, "rising", f"{name}.query_proj"), perm=[0, 2, 1])
        scores = op("Sum", op("FusedMatMul", query, key, transB=1), onward, back)
        weights = op("Softmax", op("Mul", scores, self._number(np.float32((3 * WIDTH // ATTENTION_HEADS) ** -0.5))))
        return op("Reshape", op("Transpose", op("MatMul", weights, value), perm=[1, 0, 2]), self._number([0, WIDTH]))

    def _by_distance(self, heads: str, distances: str, name: str) -> str:
        """The table is constant, so ONNX Runtime projects it once as it loads, at full width."""
        op = self._op
        steps = op("Sub", op("Cast", f"{name}.weight.steps", to=TensorProto.FLOAT), self._number(np.float32(ZERO)))
        table = op("Add", op("MatMul", distances, op("Mul", steps, f"{name}.weight.scales")), f"{name}.bias")
        near = op("Slice", self._by_head(table), *self._window)
        return op("GatherElements", op("FusedMatMul", heads, near, transB=1), self._columns, axis=2)

    def _by_head(self, states: str) -> str:
        return self._op(
            "Transpose", self._op("Reshape", states, self._number([0, ATTENTION_HEADS, -1])), perm=[1, 0, 2]
        )

    def _dense(self, states: str, name: str) -> str:
        weights = (f"{name}.weight.steps", f"{name}.weight.scales", self._number(np.uint8(ZERO)))
        return self._op("DynamicQuantizeMatMul", states, *weights, f"{name}.bias")

    def _exact(self, states: str, name: str) -> str:
        return self._op("Gemm", states, f"{name}.weight", f"{name}.bias", transB=1)

    def _merge(self, new: str, states: str, name: str, epsilon: float) -> str:
        total = self._op("Add", self._dense(new, f"{name}.dense"), states)
        norm = (f"{name}.LayerNorm.weight", f"{name}.LayerNorm.bias")
        return self._op("LayerNormalization", total, *norm, epsilon=epsilon)

    def _number(self, value: object) -> str:
        self._stored[name := f"number.{len(self._stored)}"] = np.array(value)
        return name

    def _op(self, kind: str, *inputs: str, **attributes: object) -> str:
        output, domain = f"{kind}.{len(self._nodes)}", "com.microsoft" if kind in _OF_THE_RUNTIME else None
        self._nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output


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
    onnx.save(Graph(network).model(), options.to / "encoder.onnx")


if __name__ == "__main__":
    main()
