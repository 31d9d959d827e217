"""Findings and a model's suggestions, each with the words that it came from."""

from dataclasses import dataclass

from agent.workspace.scene import Scene
from engine.commitment import PLAIN_WORDS
from engine.records import Finding, Interpretation
from engine.steps import PAGE_BREAK
from engine.vocabulary import Disposition, Firmness, NodeStatus

MOST_SHOWN = 30
CONTEXT = 240

_CAUTIONS: dict[NodeStatus, str] = {
    "contradicted": "Something else noted conflicts with this",
    "weakened": "Something else noted counts against this",
}


@dataclass(frozen=True)
class Excerpt:
    """A quotation inside the message that it was taken from."""

    before: str
    quote: str
    after: str


@dataclass(frozen=True)
class FindingItem:
    id: str
    question: str | None
    words: str
    commitment: Firmness
    firmness: str
    attribution: str | None
    """The file and page, when the words are not the person's."""
    from_file: bool
    """True of a file's finding even once it is corrected."""
    source: Excerpt
    corrected: bool
    caution: str | None
    disposition: Disposition | None
    fresh: bool


@dataclass(frozen=True)
class SuggestionItem:
    id: str
    added: str
    supported: str
    attribution: str | None
    disposition: Disposition | None
    fresh: bool


@dataclass(frozen=True)
class Findings:
    statements: tuple[FindingItem, ...]
    claims: tuple[FindingItem, ...]
    """What their files say."""
    suggestions: tuple[SuggestionItem, ...]
    left_out: tuple[FindingItem, ...]
    dismissed: tuple[SuggestionItem, ...]
    earlier: int
    """How many statements are not shown."""


def findings(scene: Scene) -> Findings:
    """The latest first, since those are the ones still to be checked."""
    case = scene.case
    ordered = sorted(case.findings.values(), key=lambda finding: (-finding.turn, finding.start))
    kept = [finding for finding in ordered if finding.eligible and not finding.attribution]
    shown = kept if scene.view.everything else kept[:MOST_SHOWN]
    added = list(reversed(case.interpretations.values()))
    return Findings(
        statements=tuple(finding_item(scene, finding) for finding in shown),
        claims=tuple(finding_item(scene, finding) for finding in ordered if finding.eligible and finding.attribution),
        suggestions=tuple(suggestion_item(scene, each) for each in added if not case.nodes[each.id].excluded),
        left_out=tuple(finding_item(scene, finding) for finding in ordered if not finding.eligible),
        dismissed=tuple(suggestion_item(scene, each) for each in added if each.disposition == "not_relevant"),
        earlier=len(kept) - len(shown),
    )


def finding_item(scene: Scene, finding: Finding) -> FindingItem:
    text = scene.case.sources[finding.source_id].text
    before, after = text[: finding.start], text[finding.end :]
    if finding.document:
        before, after = before.rpartition(PAGE_BREAK)[2], after.partition(PAGE_BREAK)[0]
    return FindingItem(
        id=finding.id,
        question=finding.question,
        words=finding.proposition,
        commitment=finding.commitment,
        firmness=PLAIN_WORDS[finding.commitment],
        attribution=finding.attribution,
        from_file=finding.document is not None,
        source=Excerpt(
            before if len(before) <= CONTEXT else f"…{before[-CONTEXT:]}",
            finding.quote,
            after if len(after) <= CONTEXT else f"{after[:CONTEXT]}…",
        ),
        corrected=finding.correction_id is not None,
        caution=_CAUTIONS.get(scene.case.nodes[finding.id].status) if finding.eligible else None,
        disposition=finding.disposition,
        fresh=finding.id in scene.fresh or finding.corrected_turn == scene.case.turn,
    )


def suggestion_item(scene: Scene, added: Interpretation) -> SuggestionItem:
    ground = scene.case.findings[added.finding_id]
    file = ground.attribution if added.supported == ground.proposition else ground.document
    return SuggestionItem(added.id, added.added, added.supported, file, added.disposition, added.id in scene.fresh)
