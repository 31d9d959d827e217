"""Ranks texts by likeness without running the network."""

from collections.abc import Sequence

import numpy as np

from agent.reader.encoder import Embeddings, Floats
from agent.reader.words import Vocabulary

# Token ids run from common to rare. A token of this rank counts half as much as the rarest.
_HALF_WEIGHT_RANK = 400
_MOST_KNOWN = 8_192
_COMMON_TOKENS = range(4, 5_000)


class Similarity:
    """Cosine of averaged token vectors. It finds the topic; only the pair heads can judge the meaning."""

    def __init__(self, vocabulary: Vocabulary, embeddings: Embeddings) -> None:
        self._vocabulary, self._embeddings = vocabulary, embeddings
        self._centre = embeddings[_COMMON_TOKENS].mean(axis=0)
        # Keyed by a hash, so that no text stays here after its case is deleted.
        self._known: dict[int, Floats] = {}

    def ranked(self, text: str, others: Sequence[str]) -> list[int]:
        if not others:
            return []
        scores = np.array([self._vector(other) for other in others]) @ self._vector(text)
        return [int(index) for index in np.argsort(-scores, kind="stable")]

    def _vector(self, text: str) -> Floats:
        if (vector := self._known.get(hash(text))) is None:
            if len(self._known) >= _MOST_KNOWN:
                self._known.clear()
            vector = self._known[hash(text)] = self._embed(text)
        return vector

    def _embed(self, text: str) -> Floats:
        ids = self._vocabulary.ids(text.lower())
        ranks = np.array(ids, dtype=np.float32)
        vector: Floats = (ranks / (ranks + _HALF_WEIGHT_RANK)) @ (self._embeddings[ids] - self._centre)
        return vector / np.float32(np.linalg.norm(vector) or 1.0)
