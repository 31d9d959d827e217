"""Finds scripts, and turns each fault in one into a message with its file and line."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from agent.document import BadScript, Document, Location, faults, read_documents, suggestion
from agent.errors import BadInput
from agent.library import load_policy, shipped_policies
from agent.scripts.format import Dossier, Script
from engine.policy import Policy
from engine.steps import Action
from engine.vocabulary import Move

SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")
_MOST_FAULTS = 10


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
    loaded, problems = [], []
    for file in files.values():
        try:
            loaded += load(file)
        except BadInput as error:
            problems.append(error.message)
    if problems:
        raise BadInput("\n".join(problems), code=BadScript.code)
    return loaded


def load(path: Path) -> list[Loaded]:
    found: dict[str, Loaded] = {}
    for document in read_documents(path):
        loaded = Loaded(_validated(document), document)
        if found.setdefault(loaded.name, loaded) is not loaded:
            raise document.fault((), f"An earlier line has the id {loaded.entry!r}. Give each its own.")
    return list(found.values())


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
    requests = (*get_args(Action), *get_args(Move), "ask_plain", "own_question", "decline", "attach", "decision_record")
    rules = [rule.name for name in shipped_policies() for rule in load_policy(name).rules]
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
        return (Dossier if is_dossier else Script).model_validate(given, context=document.path.parent)
    except ValidationError as error:
        found = faults(document, error.errors()[:_MOST_FAULTS])
        raise BadInput("\n".join(fault.message for fault in found), code=BadScript.code) from None
