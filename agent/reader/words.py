"""Turns text into words, each with its offsets and its token ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.reader.memo import Memo

# Training runs on the older tokenizers that transformers pins, which encodes alike without this class.
if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

# An opening answers no question, yet reads differently from a remark made later, so it has a cue of its own.
OPENING_CUE = "Start:"
NO_QUESTION = "-"
LINE_BREAK = "|"
# Unspaced scripts and pasted junk are taken in pieces, so that no word outgrows a window.
_WORD = re.compile(r"\S{1,32}")
_MOST_TOKENS_A_WORD = 24
_MOST_KNOWN = 20_000
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    ids: tuple[int, ...]


class Vocabulary:
    """Tokenises word by word, so that offsets never pass through the tokeniser's normalisation."""

    def __init__(self, tokenizer: "CompiledTokenizer") -> None:
        self._tokenizer = tokenizer
        self._first, self._separator, self._unknown = tokenizer.encode("[CLS][SEP][UNK]", add_special_tokens=False).ids
        self._word_ids = Memo(self._encode, _MOST_KNOWN)

    def words(self, text: str) -> list[Word]:
        words: list[Word] = []
        shouted = text.isupper()
        for match in _WORD.finditer(text):
            ids = self._word_ids(match[0].lower() if shouted else match[0])
            if words and "\n" in text[words[-1].end : match.start()]:
                ids = self._word_ids(LINE_BREAK) + ids
            words.append(Word(match.start(), match.end(), ids))
        return words

    def ids(self, text: str) -> list[int]:
        return [token for word in self.words(text) for token in word.ids]

    def frame(self, first: Sequence[int], second: Sequence[int] | None = None) -> list[int]:
        """The network's input. The second text begins at `len(first) + 2`."""
        return [self._first, *first, self._separator, *([] if second is None else [*second, self._separator])]

    def _encode(self, word: str) -> tuple[int, ...]:
        # Lone surrogates cannot cross into the tokeniser, and brackets could spell its control tokens.
        plain = word.translate(_PLAIN_QUOTES).encode(errors="replace").decode().replace("[", "(").replace("]", ")")
        ids = self._tokenizer.encode(plain, add_special_tokens=False).ids
        return tuple(ids[:_MOST_TOKENS_A_WORD]) or (self._unknown,)
