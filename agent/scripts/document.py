"""Reads YAML, and JSON as YAML, keeping each value's line. Every scalar stays text until the format asks for more."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue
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
_QUOTE_IT = 'Check the indentation, and put quotes round text that holds ": " or starts with a symbol.'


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
                raise BadScript(self.path, line, f"'{key.value}' is given twice. A new turn starts with '- '.")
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
    documents = [_parse(Document(path, line), part) for line, part in enumerate(parts, 1) if part.strip()]
    return documents or [Document(path)]


def _parse(document: Document, content: bytes) -> Document:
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
