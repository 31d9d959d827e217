"""Reads YAML, and JSON as YAML, keeping each value's line. Every scalar stays text until the format asks for more."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from pydantic import JsonValue
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from agent.errors import BadInput

Location = tuple[str | int, ...]

LARGEST_FILE = 1_000_000
_DEEPEST = 20
# What aliases may repeat, in characters, with a charge for each value so that a bomb of empty lists counts too.
_MOST_REPEATED, _A_VALUE = 1_000_000, 20
_WORDS = ("scenario", "say", "ask", "text", "opening", "reply")
_YAML_TAG = "tag:yaml.org,2002:"
_QUOTE_IT = (
    "Check the indentation, use plain spaces rather than tabs or no-break spaces, "
    'and put quotes round text that holds ": " or starts with a symbol.'
)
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


class BadScript(BadInput):
    code = "bad_script"

    def __init__(self, path: Path, line: int | None, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}" if line else f"{path}: {problem}")


@dataclass
class Document:
    path: Path
    first_line: int = 1
    value: JsonValue = None
    _lines: dict[Location, int] = field(default_factory=dict)
    _seen: set[int] = field(default_factory=set)
    _repeated: int = 0

    def line(self, location: Location) -> int:
        """The line of a value, or of the nearest thing that holds it."""
        found: Location = ()
        for part in location:
            # A lone value that the format took as a list of one has no index in the file.
            found = (*found, part) if (*found, part) in self._lines else found
        return self._lines.get(found, self.first_line)

    def fault(self, location: Location, problem: str) -> BadScript:
        return BadScript(self.path, self.line(location), problem)

    def _walk(self, node: Node, location: Location) -> JsonValue:
        self._lines.setdefault(location, self.first_line + node.start_mark.line)
        if id(node) in self._seen:
            self._repeated += _A_VALUE + len(node.value)
        self._seen.add(id(node))
        if self._repeated > _MOST_REPEATED or len(location) > _DEEPEST:
            raise self.fault(location[:1], "Its aliases or nesting make it too large to read. Write it out plainly.")
        if not str(node.tag).startswith(_YAML_TAG):
            raise self.fault(location, f"{node.tag} reads as a YAML tag. Put quotes round text that starts with '!'.")
        if isinstance(node, ScalarNode):
            return self._scalar(node, location)
        if not isinstance(node, MappingNode):
            return [self._walk(item, (*location, index)) for index, item in enumerate(node.value)]
        mapping: dict[str, JsonValue] = {}
        for key, item in node.value:
            line = self.first_line + key.start_mark.line
            if not isinstance(key, ScalarNode):
                raise BadScript(self.path, line, f"A key must be a plain word. {_QUOTE_IT}")
            if key.value in mapping:
                raise BadScript(self.path, line, f"'{key.value}' is given twice. A new turn or rule starts with '- '.")
            self._lines[(*location, key.value)] = line
            mapping[key.value] = self._walk(item, (*location, key.value))
        return mapping

    def _scalar(self, node: ScalarNode, location: Location) -> str | None:
        typed_by_hand = bool(location) and location[-1] in _WORDS and self.path.suffix.lower() in (".yaml", ".yml")
        if node.tag == f"{_YAML_TAG}null" and not (typed_by_hand and node.value):
            return None
        # JSON writes an emoji as two escapes, which a YAML parser leaves apart.
        return str(node.value).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def read_documents(path: Path) -> list[Document]:
    """The file's one document, or one for each line of a .jsonl file."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadScript(path, None, f"{error.strerror}.") from None
    if len(content) > LARGEST_FILE:
        raise BadScript(path, None, "The file is over the limit of 1 MB. Split it into several scripts.")
    parts = content.splitlines() if path.suffix.lower() == ".jsonl" else [content]
    documents = [parse_document(Document(path, line), part) for line, part in enumerate(parts, 1) if part.strip()]
    return documents or [Document(path)]


def parse_document(document: Document, content: bytes) -> Document:
    try:
        root = YAML(typ="safe", pure=True).compose(content)
    except ReaderError as error:
        if error.encoding == "unicode":
            problem = f"Character {error.position + 1} is the control code U+{error.character:04X}. Remove it"
            raise BadScript(document.path, None, f"{problem}, or save the file as UTF-8.") from None
        line = document.first_line + content.count(b"\n", 0, error.position)
        raise BadScript(document.path, line, "This is not UTF-8 text. Save the file as UTF-8.") from None
    except MarkedYAMLError as error:
        line = document.first_line + error.problem_mark.line
        raise BadScript(document.path, line, f"Cannot be read: {error.problem}. {_QUOTE_IT}") from None
    except RecursionError:
        raise BadScript(document.path, None, "It is nested too deeply to read.") from None
    except (ValueError, OverflowError, AssertionError):
        # The parser lets these out for an escape past the end of Unicode, and for an unknown %YAML version.
        raise BadScript(document.path, None, "It has an escape or a directive that cannot be read.") from None
    document.value = document._walk(root, ()) if root else None
    return document


def suggestion(word: str, known: Iterable[str]) -> str:
    known = list(known)
    close = get_close_matches(word.strip().lower(), known, 1)
    return f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."


def faults(document: Document, errors: list[ErrorDetails]) -> Iterator[BadScript]:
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
