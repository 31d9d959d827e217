"""Remembers each text's vector under the text's hash, so that no words stay behind when a case is deleted."""

from collections.abc import Callable

from agent.reader.encoder import Floats

_MOST_KNOWN = 8_192


class Memo:
    def __init__(self, embed: Callable[[str], Floats]) -> None:
        self._embed = embed
        self._known: dict[int, Floats] = {}

    def __call__(self, text: str) -> Floats:
        if (vector := self._known.get(hash(text))) is None:
            if len(self._known) >= _MOST_KNOWN:
                self._known.clear()
            vector = self._known[hash(text)] = self._embed(text)
        return vector
