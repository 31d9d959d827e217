"""Sentence vectors from a tuned all-MiniLM-L6-v2, for finding a situation's guide and a file's relevant passages."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from agent.reader.encoder import PASSES, Floats, open_session
from agent.reader.memo import Memo

MODEL = Path(__file__).parent / "minilm"
WIDTH = 384
_FEW, _MOST_KNOWN = 8, 512
_LOADING = threading.Lock()
MOST_TOKENS, _MOST_CHARACTERS = 192, 2_000


class Sentences:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(MODEL / "tokenizer.json")).compile()
        self._session = open_session(MODEL / "encoder.onnx")
        self._vector = Memo(self._embed, _MOST_KNOWN)

    @staticmethod
    def shared() -> "Sentences":
        """Loaded once, however many turns want it at the same moment."""
        with _LOADING:
            return _shipped()

    def vectors(self, texts: Sequence[str]) -> Floats:
        """One row of unit length for each text. They are run singly, since 8-bit activations vary with the batch."""
        return np.array(
            list((PASSES.map if len(texts) > _FEW else map)(self._vector, texts)), dtype=np.float32
        ).reshape(-1, WIDTH)

    def _embed(self, text: str) -> Floats:
        *start, end = self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids
        ids = np.array([[*start[:MOST_TOKENS], end]], dtype=np.int64)
        vector: Floats = self._session.run(None, {"ids": ids})[0][0].copy()
        return vector


@cache
def _shipped() -> Sentences:
    return Sentences()
