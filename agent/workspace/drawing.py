"""Lays the graph out as an outline, with its cross-links as arcs in the margin. That stays readable on a phone."""

import math
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from agent.workspace.connections import Connection, connection, is_structural, name_of
from agent.workspace.questions import STATE_WORDS
from engine.case import Case
from engine.commitment import PLAIN_WORDS
from engine.records import Finding

WIDTH, INDENT, MARGIN, GAP = 380, 24, 52, 10
LINE, PADDING, LETTER = 17, 10, 7.0
MOST_LINES, MOST_LINKS, LANES = 4, 12, 3
LONGEST_NAME = 16


@dataclass(frozen=True)
class Branch:
    """A node, and the one that it hangs from."""

    id: str
    parent: str | None = None


@dataclass(frozen=True)
class Box:
    id: str
    x: int
    y: int
    width: int
    height: int
    style: str
    caption: str
    lines: tuple[str, ...]
    whole: str

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def middle(self) -> int:
        return self.y + self.height // 2


@dataclass(frozen=True)
class Arc:
    number: int
    path: str
    x: int
    y: int
    """Where its number goes."""
    says: Connection


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: tuple[Box, ...]
    ties: tuple[str, ...]
    """The paths from each box to those that hang from it."""
    arcs: tuple[Arc, ...]
    more_links: int


def lay_out(case: Case, branches: Sequence[Branch]) -> Drawing:
    """`branches` is in reading order. A link's far end is drawn too, at the foot, if it is not among them."""
    inside = {branch.id for branch in branches}
    touching = [e for e in case.live_edges() if inside & {e.source, e.target} and not is_structural(case, e)]
    edges = touching[-MOST_LINKS:]
    outside = dict.fromkeys(key for edge in edges for key in (edge.source, edge.target) if key not in inside)
    right = WIDTH - (MARGIN if edges else 1)
    boxes: dict[str, Box] = {}
    ties, y = [], 1
    for branch in (*branches, *map(Branch, outside)):
        parent = boxes.get(branch.parent or "")
        x = parent.x + INDENT if parent else 1
        y += GAP if boxes and not parent else 0
        box = boxes[branch.id] = _box(case, branch.id, x, y, right - x, branch.id in outside)
        if parent:
            ties.append(f"M{parent.x + INDENT // 2} {parent.y + parent.height}V{box.middle - 8}q0 8 8 8H{box.x}")
        y += box.height + GAP
    arcs = []
    for number, edge in enumerate(edges, 1):
        lane = number % LANES
        source, target = boxes[edge.source], boxes[edge.target]
        start, end = (box.middle + 9 * (lane - 1) for box in (source, target))
        turn, bend = right + 16 + 13 * lane, 8 if end > start else -8
        path = f"M{source.right} {start}H{turn - 8}q8 0 8 {bend}V{end - bend}q0 {bend} -8 {bend}H{target.right + 2}"
        arcs.append(Arc(number, path, turn, start + 3 * bend, connection(case, edge)))
    return Drawing(WIDTH, y, tuple(boxes.values()), tuple(ties), tuple(arcs), len(touching) - len(edges))


def _box(case: Case, key: str, x: int, y: int, room: int, elsewhere: bool) -> Box:
    whole = " ".join(name_of(case, key).split())
    # There is no font here to measure with, so capitals and full-width characters are allowed extra room.
    spread = sum(2 if unicodedata.east_asian_width(c) in "WF" else 1.4 if c.isupper() else 1 for c in whole)
    letter = LETTER * spread / len(whole)
    columns = int((room - 2 * PADDING) / letter)
    lines = tuple(textwrap.wrap(whole, columns, max_lines=MOST_LINES, placeholder=" …"))
    style, caption = _look(case, key)
    caption = f"{caption} · another topic" if elsewhere else caption
    width = min(room, 2 * PADDING + math.ceil(max(letter * max(map(len, lines)), 0.9 * LETTER * len(caption))))
    return Box(key, x, y, width, 2 * PADDING + LINE * (len(lines) + 1) - 2, style, caption, lines, whole)


def _look(case: Case, key: str) -> tuple[str, str]:
    if question := case.questions.get(key):
        return f"question {question.status}", f"{question.topic} · {STATE_WORDS[question.status].lower()}"
    if finding := case.findings.get(key):
        return f"finding {finding.commitment}", _caption(finding)
    return ("suggestion", "A suggestion") if key in case.interpretations else ("option", "An option")


def _caption(finding: Finding) -> str:
    """A file's name goes here, since a long quotation is cut before its end."""
    if finding.attribution and (name := finding.document):
        return f"From {name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + '…'}, page {finding.page}"
    return PLAIN_WORDS[finding.commitment].capitalize()
