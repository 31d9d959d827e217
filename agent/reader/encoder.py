"""Runs the shipped network with ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Floats = NDArray[np.float32]
_TOKENS_A_BATCH = 512


class Logits(NamedTuple):
    """The network's output for one input. heads.py names the columns."""

    tokens: Floats
    whole: Floats


class Embeddings:
    """Each token's vector, held in 8 bits."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as arrays:
            self._steps: NDArray[np.int8] = arrays["steps"]
            self._scales: Floats = arrays["scales"]

    def __getitem__(self, ids: Sequence[int]) -> Floats:
        return self._steps[list(ids)].astype(np.float32) * self._scales[list(ids)]


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(4, os.cpu_count() or 1)
    # A spinning thread would starve the generative model, which shares these cores.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class Encoder:
    def __init__(self, path: Path, embeddings: Embeddings) -> None:
        self._session = open_session(path)
        self._embeddings = embeddings

    def __call__(self, inputs: Sequence[Sequence[int]]) -> list[Logits]:
        """Runs inputs of like length together, and returns their logits in the order given."""
        batches: list[list[int]] = []
        for index in sorted(range(len(inputs)), key=lambda index: len(inputs[index])):
            if not batches or (len(batches[-1]) + 1) * len(inputs[index]) > _TOKENS_A_BATCH:
                batches.append([])
            batches[-1].append(index)
        results: dict[int, Logits] = {}
        for batch in batches:
            results.update(zip(batch, self._run([inputs[index] for index in batch]), strict=True))
        return [results[index] for index in range(len(inputs))]

    def _run(self, batch: Sequence[Sequence[int]]) -> list[Logits]:
        longest = len(batch[-1])
        vectors = np.stack([self._embeddings[[*ids, *[0] * (longest - len(ids))]] for ids in batch])
        padding = np.array([np.arange(longest) >= len(ids) for ids in batch])
        tokens, whole = self._session.run(None, {"vectors": vectors, "padding": padding})
        return [Logits(tokens[row, : len(ids)], whole[row]) for row, ids in enumerate(batch)]
