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
from engine.records import Finding
from engine.structure import PATTERNS
from engine.vocabulary import Pattern

FOLDER = PROMPTS / "situations"
INDEX = FOLDER / "index.npz"
# Cosines, set on the dev dossiers. A fit needs one of these scores, with that lead over the next guide.
CLEAR = ((0.55, 0.035), (0.47, 0.05))
FAIR = ((0.46, 0.0), (0.38, 0.05))
WORTH_OFFERING, MOST_OFFERED, CLOSE_BEHIND = 0.35, 3, 0.05
# The lead by which a puzzle's guide overrules the reader's view that an opening is a decision, or the other way round.
OVERRULES = 0.1
LAST_TURN_TO_FIND_ONE = 3
MOST_WORRIES = 12
_OF_ONE_MATTER: tuple[Pattern, ...] = ("decision", "diagnosis")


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


def fit(matches: Sequence[Match], standard: Sequence[tuple[float, float]]) -> Guide | None:
    best, second = (*(match.score for match in matches[:2]), 0.0, 0.0)[:2]
    return matches[0].guide if any(best >= score and best - second >= lead for score, lead in standard) else None


def worth_offering(matches: Sequence[Match]) -> tuple[Guide, ...]:
    """The nearest, or if one is being used, its close rivals."""
    if fit(matches, FAIR):
        return tuple(m.guide for m in matches[1:MOST_OFFERED] if matches[0].score - m.score < CLOSE_BEHIND)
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
            if pattern not in _OF_ONE_MATTER:
                return []
            either = self.ranked(text, _OF_ONE_MATTER)
            own = [match for match in either if match.guide.pattern == pattern]
            return either if fit([*either[:1], *own[:1]], [(CLEAR[0][0], OVERRULES)]) else own
        stated = any(span.firmness not in (None, "unsure") for span in draft.spans)
        if case.frame.guide or case.frame.pattern is None or case.turn > LAST_TURN_TO_FIND_ONE:
            return []
        said = [finding.proposition for finding in case.eligible_findings()]
        if case.frame.pattern != "prioritisation":
            told = [*said, text] if stated else said
            return self.ranked(" ".join(told), [case.frame.pattern]) if stated or draft.intent == "answer" else []
        if not stated or draft.asked is None or draft.asked.angle != "most_pressing":
            return []
        worry = [said[index] for index in draft.judge.relevant([text], said, 1)]
        return self.ranked(" ".join([*worry, text]), _OF_ONE_MATTER)

    def first_worry(self, draft: Draft) -> tuple[Finding, Guide] | None:
        """For someone who has twice been unable to put one first: the earliest worry that a guide fits."""
        asked, case = draft.asked, draft.before
        unable = draft.intent == "answer" and all(span.firmness in (None, "unsure") for span in draft.spans)
        if asked and asked.angle == "most_pressing" and asked.misses and unable and not case.frame.guide:
            for worry in [f for f in case.eligible_findings() if f.target_id != asked.id][:MOST_WORRIES]:
                if guide := fit(self.ranked(worry.proposition, _OF_ONE_MATTER), FAIR):
                    return worry, guide
        return None

    def reranked(self, matches: Sequence[Match], gist: str) -> list[Match]:
        """With a line that states the situation in general terms, which counts as much as their own words."""
        scores = {match.guide.id: match.score for match in self.ranked(gist, list(get_args(Pattern)))}
        averaged = (Match(match.guide, (match.score + scores[match.guide.id]) / 2) for match in matches)
        return sorted(averaged, key=lambda match: -match.score)

    def ranked(self, text: str, patterns: Sequence[Pattern]) -> list[Match]:
        """By the cosine of the text with the centre of each guide's examples."""
        [vector] = Sentences.shared().vectors([text])
        scores = self._centres @ vector
        order = np.argsort(-scores, kind="stable")
        return [Match(self.all[i], float(scores[i])) for i in order if self.all[i].pattern in patterns]

    @cached_property
    def _centres(self) -> Floats:
        """The index only saves time: a guide that it lacks is embedded here."""
        with np.load(INDEX) as index:
            known = dict(zip(index["keys"].tolist(), index["vectors"], strict=True))
        keyed = ((key(guide), guide) for guide in self.all)
        return np.stack([known[name] if name in known else _centre(guide) for name, guide in keyed], dtype=np.float32)

    def write_index(self) -> None:
        centres = np.stack(list(map(_centre, self.all))).astype(np.float16)
        np.savez_compressed(INDEX, keys=np.array(list(map(key, self.all))), vectors=centres)


def key(guide: Guide) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(guide.examples).encode()).digest()[:7])


def _centre(guide: Guide) -> Floats:
    total: Floats = Sentences.shared().vectors(guide.examples).sum(axis=0)
    return total / np.linalg.norm(total)


if __name__ == "__main__":
    Guides().write_index()
