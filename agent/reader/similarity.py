"""Ranks texts by likeness without running the network."""

from collections.abc import Sequence

import numpy as np

from agent.reader.encoder import Embeddings, Floats
from agent.reader.memo import Memo
from agent.reader.words import Vocabulary

# Token ids run from common to rare. A token of this rank counts half as much as the rarest.
_HALF_WEIGHT_RANK = 400
_COMMON_TOKENS = range(4, 5_000)
# Enough for all the statements and questions of a case of several thousand turns.
_MOST_KNOWN = 8_192


class Similarity:
    """Cosine of averaged token vectors. It finds the topic; only the pair heads can judge the meaning."""

    def __init__(self, vocabulary: Vocabulary, embeddings: Embeddings) -> None:
        self._vocabulary, self._embeddings = vocabulary, embeddings
        self._centre = embeddings[_COMMON_TOKENS].mean(axis=0)
        self._vector = Memo(self._embed, _MOST_KNOWN)

    def ranked(self, text: str, others: Sequence[str]) -> list[int]:
        if not others:
            return []
        steps = np.frombuffer(b"".join(map(self._vector, [text, *others])), np.int8).reshape(len(others) + 1, -1)
        vectors = steps.astype(np.float32)
        scores = vectors[1:] @ vectors[0] / np.sqrt(np.einsum("ij,ij->i", vectors[1:], vectors[1:])).clip(1)
        return [int(index) for index in np.argsort(-scores, kind="stable")]

    def _embed(self, text: str) -> bytes:
        """In 8 bits."""
        ids = self._vocabulary.ids(text.lower())
        ranks = np.array(ids, dtype=np.float32)
        vector: Floats = (ranks / (ranks + _HALF_WEIGHT_RANK)) @ (self._embeddings[ids] - self._centre)
        return np.round(127 * vector / (np.abs(vector).max() or 1.0)).astype(np.int8).tobytes()
