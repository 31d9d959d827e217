"""Finds the situation guide that fits a case. `python -m agent.guides` rewrites the index of their example openings."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import get_args

import numpy as np

from agent.errors import BadSetting
from agent.reader.encoder import Floats
from agent.reader.sentences import Sentences
from agent.resources import PROMPTS
from engine.draft import Draft
from engine.library import Guide, GuideQuestion
from engine.structure import PATTERNS
from engine.vocabulary import Pattern

FOLDER = PROMPTS / "situations"
INDEX = FOLDER / "index.npz"
# A guide is used unasked at any of these scores, given that lead over the next. Set on held-out examples.
CLEAR = ((0.45, 0.04), (0.55, 0.025), (0.65, 0.0))
WORTH_OFFERING, MOST_OFFERED = 0.4, 3
_NEAREST_EXAMPLE = 0.35
LAST_TURN_TO_FIND_ONE = 3


def parse_guide(block: str) -> Guide:
    """docs/questions.md gives the format."""
    head, *lines = block.strip().splitlines()
    try:
        name, pattern, description = head.removeprefix("# ").split(" | ")
        rows = [
            dict(zip(GuideQuestion.model_fields, line.split(" | "), strict=True)) for line in lines if line[0] != ">"
        ]
        return Guide.model_validate(
            {
                "id": name,
                "pattern": pattern,
                "description": description,
                "openings": [line[1:].strip() for line in lines if line[0] == ">"],
                "questions": [row | {"covers": None if row["covers"] == "-" else row["covers"]} for row in rows],
            }
        )
    except ValueError as error:
        raise BadSetting(f"The situation guide {head!r} is malformed: {error}") from None


@dataclass(frozen=True)
class Match:
    guide: Guide
    score: float


def clear_fit(matches: Sequence[Match]) -> Guide | None:
    best, second = (*(match.score for match in matches[:2]), 0.0, 0.0)[:2]
    return matches[0].guide if any(best >= score and best - second >= lead for score, lead in CLEAR) else None


def worth_offering(matches: Sequence[Match]) -> tuple[Guide, ...]:
    return tuple(match.guide for match in matches[:MOST_OFFERED] if match.score >= WORTH_OFFERING)


class Guides:
    def __init__(self, folder: Path = FOLDER) -> None:
        texts = (path.read_text(encoding="utf-8-sig") for path in sorted(folder.glob("*.txt")))
        self.all = [parse_guide(block) for text in texts for block in text.split("\n\n") if block.strip()]

    @staticmethod
    @cache
    def shared() -> "Guides":
        return Guides()

    def named(self, name: str | None) -> Guide | None:
        return next((guide for guide in self.all if guide.id == name), None)

    def matches(self, draft: Draft) -> list[Match]:
        """For an opening. Failing that, for the opening with its first answers, or for the worry that is put first."""
        assert draft.source and draft.reading
        case, text = draft.before, draft.source.text
        if draft.reading.opening:
            pattern = PATTERNS.get(draft.reading.opening)
            return self.ranked(text, [pattern]) if pattern else []
        stated = any(span.firmness not in (None, "unsure") for span in draft.spans)
        if case.frame.guide or case.frame.pattern is None or case.turn > LAST_TURN_TO_FIND_ONE or not stated:
            return []
        said = [finding.proposition for finding in case.eligible_findings()]
        if case.frame.pattern != "prioritisation":
            return self.ranked(" ".join([*said, text]), [case.frame.pattern])
        if draft.asked is None or draft.asked.angle != "most_pressing":
            return []
        worry = [said[index] for index in draft.judge.relevant([text], said, 1)]
        return self.ranked(" ".join([*worry, text]), ["decision", "diagnosis"])

    def reranked(self, matches: Sequence[Match], gist: str) -> list[Match]:
        """With a line that states the situation in general terms, which counts as much as their own words."""
        scores = {match.guide.id: match.score for match in self.ranked(gist, list(get_args(Pattern)))}
        averaged = (Match(match.guide, (match.score + scores[match.guide.id]) / 2) for match in matches)
        return sorted(averaged, key=lambda match: -match.score)

    def ranked(self, text: str, patterns: Sequence[Pattern]) -> list[Match]:
        """A guide's score mixes the cosine of its nearest example with that of their centre."""
        [vector] = Sentences.shared().vectors([text])
        examples, starts, centres = self._vectors
        scores = _NEAREST_EXAMPLE * np.maximum.reduceat(examples @ vector, starts) + (1 - _NEAREST_EXAMPLE) * (
            centres @ vector
        )
        order = np.argsort(-scores, kind="stable")
        return [Match(self.all[i], float(scores[i])) for i in order if self.all[i].pattern in patterns]

    @cached_property
    def _vectors(self) -> tuple[Floats, list[int], Floats]:
        examples = self._indexed().astype(np.float32)
        examples /= np.linalg.norm(examples, axis=1, keepdims=True)
        starts = np.cumsum([0, *(len(guide.openings) + 1 for guide in self.all[:-1])]).tolist()
        centres = np.add.reduceat(examples, starts)
        return examples, starts, centres / np.linalg.norm(centres, axis=1, keepdims=True)

    def _examples(self) -> list[str]:
        return [text for guide in self.all for text in (guide.description, *guide.openings)]

    def _indexed(self) -> Floats:
        """The index only saves time: a text that it lacks is embedded here."""
        with np.load(INDEX) as index:
            known = dict(zip(index["keys"].tolist(), index["vectors"], strict=True))
        vectors = (known.get(_key(text)) for text in self._examples())
        pairs = zip(vectors, self._examples(), strict=True)
        return np.stack([_in_8_bits(text) if vector is None else vector for vector, text in pairs])

    def write_index(self) -> None:
        np.savez_compressed(INDEX, keys=np.array(list(map(_key, self._examples()))), vectors=self._indexed())


def _key(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7])


def _in_8_bits(text: str) -> Floats:
    [vector] = Sentences.shared().vectors([text])
    steps: Floats = np.round(127 * vector / np.abs(vector).max()).astype(np.int8)
    return steps


if __name__ == "__main__":
    Guides().write_index()
