"""Reads turns from JSON Lines, as `confidence run --json` and the review pages' export write them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from agent.errors import BadInput
from agent.review.replay import RecordedTurn

_SUFFIXES = (".jsonl", ".ndjson")
_REMEDY = "Give the output of `confidence run --json`, or the review pages' JSON Lines export, in UTF-8."
R = TypeVar("R", bound=BaseModel)


def read_lines(shape: type[R], lines: Iterable[bytes], name: str) -> Iterator[R]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield shape.model_validate(json.loads(line), extra="ignore")
        except ValidationError as error:
            problem = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"].lower()]))
            raise BadInput(f"{name}, line {number}, is not a turn record ({cause}). {_REMEDY}") from None
        except (ValueError, RecursionError, OverflowError):
            raise BadInput(f"{name}, line {number}, is not a whole JSON object. {_REMEDY}") from None


def read_paths(paths: Sequence[Path]) -> list[RecordedTurn]:
    """A turn that is in several files counts once, with its label if any copy has one."""
    found: dict[tuple[str, str, int, str], RecordedTurn] = {}
    for path in paths:
        files = sorted(p for p in path.rglob("*") if p.suffix.lower() in _SUFFIXES) if path.is_dir() else [path]
        if not files:
            raise BadInput(f"{path} holds no .jsonl file. {_REMEDY}")
        for file in files:
            try:
                with file.open("rb") as lines:
                    for turn in read_lines(RecordedTurn, lines, str(file)):
                        key = (turn.script, turn.case_id, turn.turn, turn.updated_at)
                        if turn.label or key not in found:
                            found[key] = turn
            except OSError as error:
                raise BadInput(f"{file} cannot be read: {error.strerror}.") from error
    return list(found.values())
