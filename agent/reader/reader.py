"""The reader's public face: texts in, verdicts out."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
from tokenizers import Tokenizer

from agent.reader.encoder import Embeddings, Encoder, Floats, Logits
from agent.reader.heads import COLUMNS
from agent.reader.sentences import Sentences
from agent.reader.similarity import Similarity
from agent.reader.verdicts import Odds, Thresholds, likeliest, odds, opening_kind, spans_of
from agent.reader.words import NO_QUESTION, OPENING_CUE, Vocabulary
from engine.reading import Reading
from engine.vocabulary import Asking, Outcome, Relation, Route, Side, Stance

MODEL = Path(__file__).parent / "model"
# All in tokens. Each window is judged only in its middle, where it has context on both sides.
_QUESTION, _STATEMENT, _WINDOW, _MARGIN = 64, 120, 144, 24
_ALONE = 0.6
_RERANKED, _NEARLY_AS_NEAR = 8, 0.75
_LOADING = threading.Lock()


class Reader:
    """Safe to share between threads. Each list costs one short pass an item."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        embeddings: Embeddings,
        encode: Callable[[Sequence[Sequence[int]], bool], list[Logits]],
        thresholds: Thresholds,
    ) -> None:
        self._vocabulary, self._encode, self._thresholds = vocabulary, encode, thresholds
        self._similarity = Similarity(vocabulary, embeddings)

    @staticmethod
    def shared() -> "Reader":
        """The shipped reader, loaded once."""
        with _LOADING:
            return _shipped()

    def read(self, text: str, question: str | None = None, *, opening: bool = False) -> Reading:
        """Reads a message against the question in hand, if any. An opening is read without one."""
        words = self._vocabulary.words(text)
        if not words:
            return Reading(spans=(), opening="empty" if opening else None)
        first = self._vocabulary.ids(OPENING_CUE if opening else question or "")[-_QUESTION:]
        message, asked = [token for word in words for token in word.ids], bool(first) and not opening
        ends = np.cumsum([len(word.ids) for word in words[:-1]], dtype=int)
        tokens, whole = self._windowed(first, message)
        spans = spans_of(text, words, np.split(tokens, ends), self._thresholds, asked=asked)
        if asked and len(message) <= _WINDOW and any(span.firmness and not span.answers for span in spans):
            # A question that is not being answered distracts from what the words do, so they are read without it too.
            moves = COLUMNS["intent"]
            tokens[:, moves] += _ALONE * (self._windowed([], message)[0][:, moves] - tokens[:, moves])
            spans = spans_of(text, words, np.split(tokens, ends), self._thresholds, asked=asked)
        return Reading(spans=spans, opening=opening_kind(whole, self._thresholds) if opening else None)

    def answered_by(self, statement: str, questions: Sequence[str], *, surely: bool = False) -> list[int]:
        """The questions that a statement clearly answers without having been asked them, best first."""
        second = self._vocabulary.ids(statement)[:_STATEMENT]
        if not second:
            return []
        inputs = [self._vocabulary.frame(self._vocabulary.ids(question)[-_QUESTION:], second) for question in questions]
        pooled = [logits.tokens[-len(second) - 1 : -1].mean(axis=0) for logits in self._encode(inputs, True)]
        chances = [odds(logits, "volunteers")["yes"] for logits in pooled]
        if surely:
            sure = _passing(chances, self._thresholds.surely)
            return [index for index in sure if self.relevant([statement], [questions[index]], 1)]
        return _passing(chances, self._thresholds.volunteers)

    def same_as(self, question: str, others: Sequence[str]) -> int | None:
        """The question or doubt that answering this one would also answer."""
        chances = self._judge("sameness", ((other, question) for other in others))
        likely = _passing([chance["same"] for chance in chances], self._thresholds.same)
        # Sameness holds both ways, and a chance match seldom does.
        back = self._judge("sameness", ((question, others[index]) for index in likely))
        return next(
            (i for i, chance in zip(likely, back, strict=True) if chance["same"] >= self._thresholds.same), None
        )

    def relate(self, earlier: Sequence[str], statement: str) -> list[Relation]:
        """How a statement bears on each earlier one: neutral unless the reader is confident."""
        relations = []
        stricter = dict.fromkeys(("supports", "weakens", "unlike"), self._thresholds.ties)
        stricter["contradicts"] = self._thresholds.contradicts
        for chances in self._judge("relation", ((other, statement) for other in earlier)):
            best = likeliest(chances)
            needed = stricter.get(best, self._thresholds.relation)
            relations.append(cast(Relation, best if chances[best] >= needed else "neutral"))
        return relations

    def corrected(self, earlier: Sequence[str], correction: str) -> int | None:
        """Which statement a known correction aims at. None if none fits, or if two fit about as well."""
        judged = self._judge("relation", ((other, correction) for other in earlier))
        chances = [chance["corrects"] + chance["contradicts"] for chance in judged]
        fitting = _passing(chances, self._thresholds.corrected)
        if len(fitting) > 1 and 1 - chances[fitting[1]] < 2 * (1 - chances[fitting[0]]):
            return None
        return next(iter(fitting), None)

    def route(self, question: str) -> Route:
        """Whether the world can settle a question, or only the person."""
        [logits] = self._encode([self._vocabulary.frame(self._vocabulary.ids(question)[:_STATEMENT])], False)
        return cast(Route, likeliest(odds(logits.whole, "route")))

    def faithful(self, said: str, sentence: str) -> bool:
        """Whether a sentence about the person's words adds nothing and keeps their doubts, conditions and sources."""
        first, second = self._vocabulary.ids(said), self._vocabulary.ids(sentence)
        if not first or not second or len(first) + len(second) > 2 * _STATEMENT:
            return False  # Neither is cut to fit, since the words left unread might be the qualifier.
        [logits] = self._encode([self._vocabulary.frame(first, second)], False)
        return odds(logits.whole, "fidelity")["faithful"] >= self._thresholds.faithful

    def stance(self, question: str | None, statement: str) -> Stance:
        """Whether a statement sets a criterion. A doubtful limit is only a wish."""
        [chances] = self._judge("stance", [(question or NO_QUESTION, statement)])
        for stance in ("limit", "tipping"):
            if chances[stance] >= self._thresholds.limit:
                return stance
        return "wish" if chances["wish"] + chances["limit"] >= 0.5 else "plain"

    def bearings(self, options: Sequence[str], statement: str) -> list[Side | None]:
        """How a statement bears on each option: None if it is not about it, and no side unless that is clear."""
        sides: list[Side | None] = []
        for chances in self._judge("bearing", ((option, statement) for option in options)):
            side = likeliest(chances, ("favours", "counts_against"))
            clear = cast(Side, side) if chances[side] >= self._thresholds.side else "describes"
            sides.append(clear if 1 - chances["apart"] >= self._thresholds.about else None)
        # A point that seems to count the same way for several options has probably been pinned on the wrong one.
        return ["describes" if side and sides.count(side) > 1 else side for side in sides]

    def measured(self, criteria: Sequence[str], statement: str) -> int | None:
        """The criterion that a statement speaks to."""
        chances = self._judge("concern", ((criterion, statement) for criterion in criteria))
        return next(iter(_passing([chance["measures"] for chance in chances], self._thresholds.measures)), None)

    def outcomes(self, conditions: Sequence[str], statement: str) -> list[Outcome]:
        """Whether a statement says that each condition has come about, or has not. Silent unless that is clear."""
        judged = self._judge("outcome", ((condition, statement) for condition in conditions))
        return [
            cast(Outcome, likeliest(c) if max(c.values()) >= self._thresholds.outcome else "silent") for c in judged
        ]

    def asking(self, question: str) -> Asking:
        """Whether a question asks two things, or pushes an answer. Fair unless that is clear."""
        [chances] = self._judge("asking", [(NO_QUESTION, question)])
        return cast(Asking, likeliest(chances)) if max(chances.values()) >= self._thresholds.unfair else "fair"

    def relevant(self, concerns: Sequence[str], passages: Sequence[str], limit: int) -> list[int]:
        """The passages nearest to any of the concerns, among those that are near at all. It suits thousands."""
        rough = sorted({i for concern in concerns for i in self.shortlist(concern, passages, _RERANKED)})
        sentences = Sentences.shared()
        nearness = (
            sentences.vectors([passages[i] for i in rough]) @ sentences.vectors(concerns).T
            if rough
            else np.empty((0, 1))
        )
        best = nearness.max(axis=1).tolist()
        needed = max([self._thresholds.relevant, *(_NEARLY_AS_NEAR * value for value in best)])
        return [rough[i] for i in _passing(best, needed)[:limit]]

    def is_word(self, word: str) -> bool:
        """Whether a lower-case word, less any short ending, is a whole entry of the vocabulary. Names seldom are."""
        stems = [word, *(word[:-cut] + ending for cut in (1, 2, 3) for ending in ("", "e") if len(word) - cut >= 4)]
        return any(len(self._vocabulary.ids(stem)) == 1 for stem in stems)

    def shortlist(self, text: str, others: Sequence[str], limit: int) -> list[int]:
        """The others nearest in topic, nearest first. It runs no network, so it suits thousands."""
        return self._similarity.ranked(text, others)[:limit]

    def _judge(self, head: str, pairs: Iterable[tuple[str, str]]) -> list[Odds]:
        ids = self._vocabulary.ids
        inputs = [self._vocabulary.frame(ids(first)[:_STATEMENT], ids(second)[:_STATEMENT]) for first, second in pairs]
        return [odds(logits.whole, head) for logits in self._encode(inputs, False)]

    def _windowed(self, first: Sequence[int], message: Sequence[int]) -> tuple[Floats, Floats]:
        """Logits for each of the message's tokens, and for the message as a whole."""
        step = _WINDOW - 2 * _MARGIN
        starts = range(0, max(1, len(message) - 2 * _MARGIN), step)
        inputs = [self._vocabulary.frame(first, message[start : start + _WINDOW]) for start in starts]
        windows = self._encode(inputs, True)
        kept = [
            window.tokens[len(first) + 2 : -1][_MARGIN if start else 0 : None if start == starts[-1] else -_MARGIN]
            for start, window in zip(starts, windows, strict=True)
        ]
        # A window from the middle of a long story may look like small talk, so the first and last speak for it.
        return np.concatenate(kept), (windows[0].whole + windows[-1].whole) / 2


def _passing(chances: Sequence[float], threshold: float) -> list[int]:
    return sorted((index for index, chance in enumerate(chances) if chance >= threshold), key=lambda i: -chances[i])


def load_parts(folder: Path) -> tuple[Vocabulary, Embeddings, Encoder]:
    embeddings = Embeddings(folder / "embeddings.npz")
    vocabulary = Vocabulary(Tokenizer.from_file(str(folder / "tokenizer.json")).compile())
    return vocabulary, embeddings, Encoder(folder / "encoder.onnx", embeddings)


@cache
def _shipped() -> Reader:
    return Reader(*load_parts(MODEL), Thresholds())
