"""Reads a policy, and turns each fault in one into a message with its file and line."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from agent.document import BadScript, Document, Location, faults, parse_document, suggestion
from agent.errors import BadSetting
from engine.policy import Condition, Policy, Range, Rule

_MOST_FAULTS = 10
# What a key's depth says about the mapping that holds it, as in rules, 0, when, resolved, at_least.
_KEYS = {1: Policy.model_fields, 3: Rule.model_fields, 4: Condition.model_fields, 5: Range.model_fields}
_NO_RULES = "A policy has 'name', 'assessment' and 'rules'. Start from a copy of the default policy."


def parse_policy(content: bytes, path: Path) -> Policy:
    """`path` only names the policy in messages."""
    try:
        document = parse_document(Document(path), content)
    except BadScript as error:
        raise BadSetting(error.message) from None
    if not isinstance(document.value, dict) or not document.value:
        raise BadSetting(document.fault((), _NO_RULES).message)
    try:
        policy = Policy.model_validate(document.value)
        found = [document.fault(*trap) for trap in _traps(policy)]
    except ValidationError as error:
        found = list(_faults(document, error.errors()))
    if found:
        raise BadSetting("\n".join(fault.message for fault in found[:_MOST_FAULTS]))
    return policy


def _faults(document: Document, errors: list[ErrorDetails]) -> Iterator[BadScript]:
    # A misspelt key also leaves the right one missing, and one message will do.
    misspelt = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
    for error in errors:
        location, kind = error["loc"], error["type"]
        if kind == "extra_forbidden":
            yield document.fault(location, f"{location[-1]!r:.80} is not a key here. {_hint(location)}")
        elif kind == "missing" and location[:-1] in misspelt:
            continue
        elif not location:
            yield _of_the_whole(document, error["msg"].removeprefix("Value error, "))
        elif kind in ("tuple_type", "model_type"):
            yield document.fault(location, _shape(location))
        else:
            yield from faults(document, [error])


def _hint(location: Location) -> str:
    key = str(location[-1])
    if len(location) == 3 and key in Condition.model_fields:
        return "Put it inside 'when' or 'unless'."
    return suggestion(key, _KEYS[len(location)])


def _shape(location: Location) -> str:
    key = location[-1]
    if len(location) <= 2:
        return "'rules' is a list, and each rule starts with '- name: ' and has a 'behaviour'."
    if len(location) == 3:
        return f"'{key}' holds tests, as in '{key}: {{phase: [exploring]}}'."
    if Condition.model_fields[str(key)].annotation == Range | None:
        return f"'{key}' takes bounds, as in '{key}: {{at_least: 1, at_most: 3}}'."
    return f"'{key}' takes a list. Put its values in square brackets."


def _of_the_whole(document: Document, problem: str) -> BadScript:
    """The engine's two checks: a name used twice is shown where it is repeated, and a missing fallback at the end."""
    assert isinstance(document.value, dict)
    rules = document.value["rules"]
    assert isinstance(rules, list)
    names = [rule["name"] for rule in rules if isinstance(rule, dict)]
    again = next((index for index, name in enumerate(names) if name in names[:index]), len(names) - 1)
    return document.fault(("rules", again), f"{problem[0].upper()}{problem[1:]}.")


def _traps(policy: Policy) -> Iterator[tuple[Location, str]]:
    """What is valid, but cannot be what its writer meant."""
    if not _is_a_name(policy.name):
        yield ("name",), "A name is one line of at most 80 characters."
    for index, rule in enumerate(policy.rules):
        at: Location = ("rules", index)
        if not _is_a_name(rule.name) or rule.name.startswith("request:"):
            yield (*at, "name"), "A name is one line of at most 80 characters, and does not start with 'request:'."
        if rule is not policy.rules[-1] and not (rule.when.model_fields_set or rule.unless.model_fields_set):
            yield at, f"'{rule.name}' has no 'when' or 'unless', so no later rule could fire. Give it one."
        for part, condition in (("when", rule.when), ("unless", rule.unless)):
            for name, test in condition:
                if name in condition.model_fields_set and test in (None, (), Range()):
                    yield (*at, part, name), f"'{name}' tests nothing. Give it a value, or remove it."
                elif isinstance(test, Range) and test.at_most is not None and test.at_most < max(test.at_least, 0):
                    yield (*at, part, name), f"No count can pass '{name}', since at_most is below at_least."


def _is_a_name(name: str) -> bool:
    return 0 < len(name.strip()) <= 80 and not any(unicodedata.category(c) in ("Cc", "Cs") for c in name)
