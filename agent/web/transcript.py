"""A case's exchanges as chat messages. Whatever a person or a model wrote stays plain text."""

import re
import string

from engine.commitment import PLAIN_WORDS
from engine.library import quoted
from engine.records import Finding
from engine.steps import Action, Ask, Attach, Say, Step
from engine.turn_record import TurnRecord

STOPPED = "Stopped before a reply. Your words are saved."
MOST_NOTED = 4

_PRESSED: dict[Action, str] = {
    "next": "Go on",
    "done": "Done for now",
    "reopen": "Re-open",
    "agree": "Agree",
    "not_relevant": "Not relevant",
    "restore": "Restore",
    "correct": "Not quite",
    "undo": "Undo",
    "focus": "Go to a question",
    "merge": "Merge the two questions",
    "confirm": "Record my decision",
    "summarise": "Sum up",
    "advise": "What do my statements favour?",
    "guide": "Change the questions",
    "add_option": "Add an option",
    "drop_option": "Remove an option",
    "add_criterion": "Add something that matters",
    "mark": "Change how this counts",
    "place": "Change the table",
    "fill": "Fill a blank",
    "plan": "Plan how to find out",
    "set_review": "Change the review date",
    "review": "Look back at the decision",
}
# Chainlit draws a zero-width space as a blinking cursor, so a word joiner stands in for it.
_ESCAPES = {ord(mark): f"\\{mark}" for mark in string.punctuation} | {0x200B: "\u2060"}


def escape(text: str) -> str:
    """One line of Markdown that reads as `text`."""
    return " ".join(text.split()).translate(_ESCAPES)


def said(step: Step) -> str:
    """The person's side of an exchange, as plain text."""
    if isinstance(step, Say):
        return step.say
    if isinstance(step, Ask):
        return step.ask
    if isinstance(step, Attach):
        return f"Attached {step.attach}"
    return f"{_PRESSED[step.do]}: {step.text}" if step.text else _PRESSED[step.do]


def reply(record: TurnRecord) -> str:
    """The stylesheet knows the parts by their form: what was noted is a quote block, and the question a heading."""
    body, asked = record.reply, []
    if (question := record.question) and body.endswith(question.text):
        body = body.removesuffix(question.text)
        asked = [f"### {escape(question.text)}", f"**Why it matters** {escape(question.why)}"]
    blocks = [_noted(record.findings), *map(_paragraph, re.split(r"\n\s*\n", body)), *asked]
    return "\n\n".join(block for block in blocks if block)


def _paragraph(text: str) -> str:
    markdown, in_list = "", False
    for line in filter(str.strip, text.splitlines()):
        is_item = line.startswith("• ")
        gap = "\n" if is_item == in_list else "\n\n"
        markdown += gap + (f"- {escape(line[2:])}" if is_item else escape(line))
        in_list = is_item
    return markdown.strip()


def _noted(findings: tuple[Finding, ...]) -> str:
    lines = [f"> - {escape(quoted(finding.quote))} {_firmness(finding)}" for finding in findings[:MOST_NOTED]]
    if len(findings) > MOST_NOTED:
        lines.append(f"> - and {len(findings) - MOST_NOTED} more, in the workspace")
    return "\n".join(["> **What I noted**", ">", *lines]) if lines else ""


def _firmness(finding: Finding) -> str:
    label = f"`{PLAIN_WORDS[finding.commitment]}`"
    if finding.attribution:
        return f"{label} {escape(finding.attribution)}"
    return f"**{label}**" if finding.commitment == "firm" else label
