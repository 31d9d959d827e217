"""Runs the shipped network with ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from agent.memory import give_back

Floats = NDArray[np.float32]
PASSES = ThreadPoolExecutor(min(4, os.cpu_count() or 1), "reader")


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
    # One pass is too small to share between cores. Several passes run side by side instead.
    options.intra_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    # Loading frees more than the model keeps.
    give_back()
    return session


class Encoder:
    def __init__(self, path: Path, embeddings: Embeddings) -> None:
        self._session = open_session(path)
        self._embeddings = embeddings

    def __call__(self, inputs: Sequence[Sequence[int]], by_token: bool) -> list[Logits]:
        """Each is run alone: activations are rounded to 8 bits, by a scale that a batch would share."""
        return list((PASSES.map if len(inputs) > 1 else map)(partial(self._run, by_token=by_token), inputs))

    def _run(self, ids: Sequence[int], by_token: bool) -> Logits:
        """The whole input is judged at its first token, so the last layer can leave out the rest."""
        inputs = {"vectors": self._embeddings[ids], "rows": np.array([len(ids) if by_token else 1])}
        return Logits(*self._session.run(None, inputs))
