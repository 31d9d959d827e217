"""Finds scripts, and turns each fault in one into a message with its file and line."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from agent.errors import BadInput
from agent.library import POLICIES, load_policy
from agent.scripts.document import BadScript, Document, Location, read_documents
from agent.scripts.fields import suggestion
from agent.scripts.format import Dossier, Script
from engine.policy import Policy
from engine.steps import Action
from engine.vocabulary import Move

SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")
_MOST_FAULTS = 10
_NEEDS = {
    "string_type": "it must be text. Put quotes round it",
    "model_type": "it must be keys with values, as in 'say: Hello'",
    "list_type": "it must be a list, with '- ' before each item",
    "tuple_type": "it must be a list, with '- ' before each item",
    "int_parsing": "it must be a whole number",
    "int_type": "it must be a whole number",
    "bool_parsing": "it must be true or false",
    "string_too_short": "it is empty",
    "too_short": "it is empty",
}


@dataclass(frozen=True)
class Loaded:
    """A script or dossier, and where it came from."""

    content: Script | Dossier
    document: Document

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def entry(self) -> str | None:
        """Which line of a .jsonl file this is."""
        if self.path.suffix.lower() != ".jsonl":
            return None
        return (self.content.id if isinstance(self.content, Dossier) else None) or str(self.document.first_line)

    @property
    def name(self) -> str:
        return f"{self.path}#{self.entry}" if self.entry else str(self.path)

    @property
    def supplies_replies(self) -> bool:
        return isinstance(self.content, Script) and any(turn.model_reply for turn in self.content.all_turns)

    def line(self, turn: int, inside: Location = ()) -> int:
        if isinstance(self.content, Dossier):
            return self.document.first_line
        return self.document.line(("turns", turn - 1, *inside) if turn else inside or ("scenario",))


def load_all(paths: Iterable[Path], ignore: Collection[Path] = ()) -> list[Loaded]:
    """Everything is read before anything is sent, so a bad script costs no call. A file named twice runs once."""
    files = {file.resolve(): file for path in paths for file in _files(path, {p.resolve() for p in ignore})}
    loaded, faults = [], []
    for file in files.values():
        try:
            loaded += load(file)
        except BadInput as error:
            faults.append(error.message)
    if faults:
        raise BadInput("\n".join(faults), code=BadScript.code)
    return loaded


def load(path: Path) -> list[Loaded]:
    return [Loaded(_validated(document), document) for document in read_documents(path)]


def check_rule_names(loaded: Loaded, policy: Policy) -> None:
    """A misspelt rule under `not` would pass for ever."""
    rules = list(dict.fromkeys([*(rule.name for rule in policy.rules), *_shipped_rules()]))
    for number, turn in enumerate(loaded.content.all_turns if isinstance(loaded.content, Script) else ()):
        for rule in (turn.expect and turn.expect.not_ and turn.expect.not_.rule) or ():
            if rule not in rules:
                line = loaded.line(number, ("expect", "not", "rule"))
                raise BadScript(loaded.path, line, f"There is no rule '{rule}'. {suggestion(rule, rules)}")


@cache
def _shipped_rules() -> list[str]:
    """A script written for one shipped policy can be run under the other."""
    requests = (*get_args(Action), *get_args(Move), "ask_plain", "own_question", "decline")
    rules = [rule.name for path in sorted(POLICIES.glob("*.yaml")) for rule in load_policy(path.stem).rules]
    return [*rules, *(f"request:{name}" for name in requests)]


def _files(path: Path, ignore: set[Path]) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES and file.is_file() and file.resolve() not in ignore
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise BadScript(path, None, f"The folder has no script. A script's name ends in {', '.join(SUFFIXES)}.")
    return found


def _validated(document: Document) -> Script | Dossier:
    given = document.value
    if not isinstance(given, dict) or not given:
        raise document.fault((), "A script starts with 'scenario:' and the opening message, then 'turns:'.")
    is_dossier = "scenario" not in given and "turns" not in given and ("cruxes" in given or "opening" in given)
    try:
        return (Dossier if is_dossier else Script).model_validate(given)
    except ValidationError as error:
        faults = list(_faults(document, error.errors()[:_MOST_FAULTS]))
        raise BadInput("\n".join(fault.message for fault in faults), code=BadScript.code) from None


def _faults(document: Document, errors: list[ErrorDetails]) -> Iterator[BadScript]:
    for error in errors:
        location, kind, context = error["loc"], error["type"], error.get("ctx", {})
        key = next((part for part in reversed(location) if isinstance(part, str)), "")
        if kind == "at_key":
            yield document.fault((*location, context["key"]), context["problem"])
        elif kind == "missing":
            yield document.fault(location, f"'{key}' is missing.")
        elif kind == "literal_error":
            hint = suggestion(str(error["input"]), re.findall(r"'(\w+)'", context["expected"]))
            yield document.fault(location, f"{error['input']!r:.80} is not a value of '{key}'. {hint}")
        else:
            problem = _NEEDS.get(kind) or error["msg"].removeprefix("Value error, ").rstrip(".")
            yield document.fault(location, f"In '{key}', {problem[0].lower()}{problem[1:]}.")
