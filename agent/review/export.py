"""Turns and their labels as JSON Lines, as CSV, and as a test script."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from agent.errors import Conflict
from agent.review.turns import ReviewedTurn
from engine.steps import Attach, Do, Say, words_of

Cell = str | int | None
_COLUMNS: dict[str, Callable[[ReviewedTurn], Cell]] = {
    "case_id": lambda t: t.case_id,
    "title": lambda t: t.title,
    "turn": lambda t: t.turn,
    "at": lambda t: t.updated_at,
    "step": lambda t: t.step.do if isinstance(t.step, Do) else next(iter(type(t.step).model_fields)),
    "message": lambda t: t.step.attach if isinstance(t.step, Attach) else words_of(t.step),
    "reply": lambda t: t.reply,
    "behaviour": lambda t: t.behaviour,
    "should_be": lambda t: t.label.behaviour if t.label else None,
    "note": lambda t: t.label.note if t.label else None,
    "thumb": lambda t: t.thumb.value if t.thumb else None,
    "thumb_comment": lambda t: t.thumb.comment if t.thumb else None,
    "rule": lambda t: t.rule,
    "preempted": lambda t: " ".join(t.preempted),
    "policy": lambda t: t.policy,
    "model": lambda t: t.diagnostics.model,
    "phase": lambda t: t.assessment.phase.value,
    "progress": lambda t: t.assessment.progress.value,
    "health": lambda t: t.assessment.health.value,
    "confidence": lambda t: t.assessment.confidence,
    "move": lambda t: t.reading.move if t.reading else None,
    "commitment": lambda t: t.reading.commitment if t.reading else None,
    "changes": lambda t: " ".join(t.assessment.changes),
    "refusals": lambda t: " ".join(refusal.code for refusal in t.refusals),
    "error": lambda t: t.error.code if t.error else None,
    "duration_ms": lambda t: t.duration_ms,
    "model_calls": lambda t: t.calls.model,
    "prompt_tokens": lambda t: t.calls.prompt_tokens,
    "output_tokens": lambda t: t.calls.output_tokens,
}
_WRITTEN_BY_CODE = ("case_id", "at")


def as_lines(turns: Iterable[ReviewedTurn]) -> Iterator[str]:
    return (turn.model_dump_json() + "\n" for turn in turns)


def as_csv(turns: Iterable[ReviewedTurn]) -> Iterator[str]:
    # Without the byte order mark, Excel misreads UTF-8.
    yield "\ufeff" + _row(_COLUMNS)
    for turn in turns:
        yield _row(cell(turn) if name in _WRITTEN_BY_CODE else _inert(cell(turn)) for name, cell in _COLUMNS.items())


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs "=1+1" and rewrites "3/4", but leaves alone whatever follows an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell and not cell[0].isalpha() else cell


def _row(cells: Iterable[Cell]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue()


def as_script(turns: Sequence[ReviewedTurn]) -> str:
    """Each label becomes an expectation, and each note a comment."""
    if not turns or turns[0].turn != 0 or not isinstance(turns[0].step, Say):
        raise Conflict("This conversation has no finished opening, which a script needs.")
    opening, *later = turns
    steps = CommentedSeq(
        _with_label(CommentedMap(t.step.model_dump(exclude={"pages"}, exclude_none=True)), t) for t in later
    )
    script = _with_label(CommentedMap(scenario=turns[0].step.say), opening)
    script["turns"] = steps
    heading = _one_line(f"Recorded with policy {opening.policy} and model {opening.diagnostics.model}.")
    if any(isinstance(turn.step, Attach) for turn in later):
        heading += "\nPut each attached file beside this script."
    script.yaml_set_start_comment(heading)
    yaml, text = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 120
    yaml.dump(script, text)
    return text.getvalue()


def _with_label(step: CommentedMap, turn: ReviewedTurn) -> CommentedMap:
    if turn.label and turn.label.behaviour:
        step["expect"] = CommentedMap(behaviour=turn.label.behaviour)
        step["expect"].fa.set_flow_style()
    if turn.label and turn.label.note:
        step.yaml_add_eol_comment("# " + _one_line(turn.label.note), list(step)[-1])
    return step


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
