"""Ranks texts by likeness without running the network."""

from collections.abc import Sequence

import numpy as np

from agent.reader.encoder import Embeddings, Floats
from agent.reader.memo import Memo
from agent.reader.words import Vocabulary

# Token ids run from common to rare. A token of this rank counts half as much as the rarest.
_HALF_WEIGHT_RANK = 400
_COMMON_TOKENS = range(4, 5_000)


class Similarity:
    """Cosine of averaged token vectors. It finds the topic; only the pair heads can judge the meaning."""

    def __init__(self, vocabulary: Vocabulary, embeddings: Embeddings) -> None:
        self._vocabulary, self._embeddings = vocabulary, embeddings
        self._centre = embeddings[_COMMON_TOKENS].mean(axis=0)
        self._vector = Memo(self._embed)

    def ranked(self, text: str, others: Sequence[str]) -> list[int]:
        if not others:
            return []
        scores = np.array([self._vector(other) for other in others]) @ self._vector(text)
        return [int(index) for index in np.argsort(-scores, kind="stable")]

    def _embed(self, text: str) -> Floats:
        ids = self._vocabulary.ids(text.lower())
        ranks = np.array(ids, dtype=np.float32)
        vector: Floats = (ranks / (ranks + _HALF_WEIGHT_RANK)) @ (self._embeddings[ids] - self._centre)
        return vector / np.float32(np.linalg.norm(vector) or 1.0)
