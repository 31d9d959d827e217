"""Parses the reader's example files. data/README.md describes the format."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"
TAGS = {
    "firmness": "firm conditional hedged reported relative unsure",
    "kind": "fact figure change cause want option choice doubt",
    "polarity": "yes no",
    "off": "off",
    "foreign": "foreign",
    "intent": "answer ask_why ask_plain ask_help ask_advice ask_summary done overloaded go_on chitchat crisis "
    "undo reopen agree not_relevant restore correct decide lean",
}
FIELD_OF = {tag: field for field, tags in TAGS.items() for tag in tags.split()}
PAIR_LABELS = (
    *("same", "related"),
    *("contradicts", "corrects", "unlike", "supports", "weakens", "repeats", "neutral"),
    *("faithful", "distorts"),
    *("favours", "counts_against", "describes", "apart"),
    *("limit", "wish", "tipping", "plain"),
    *("measures", "beside"),
    *("fair", "compound", "leading"),
    *("decision", "diagnosis", "scattered"),
    *("meets", "fails", "silent"),
)
HEADER = re.compile(r"Q (evidence|user|unrouted|none):(.*)|OPENING (decision|diagnosis|scattered|empty)")


@dataclass(frozen=True)
class TaggedSpan:
    start: int
    end: int
    intent: str = "answer"
    firmness: str | None = None
    kind: str | None = None
    polarity: str | None = None
    off: str | None = None
    foreign: str | None = None


@dataclass(frozen=True)
class Message:
    question: str
    route: str | None
    opening: str | None
    text: str
    spans: tuple[TaggedSpan, ...]
    options: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Pair:
    label: str
    first: str
    second: str


def parse_message(line: str, header: re.Match[str]) -> Message:
    text, spans, options = "", [], []
    *parts, rest = re.split(r"\{([^{}]*)\}", line)
    if rest.strip() or not parts:
        raise ValueError("a message must end with its tags")
    for words, tags in zip(parts[::2], parts[1::2], strict=True):
        if unknown := set(tags.split()) - set(FIELD_OF):
            raise ValueError(f"unknown tags {sorted(unknown)}")
        fields = {FIELD_OF[tag]: tag for tag in tags.split()}
        if not words.strip() or not {"intent", "foreign", "firmness"} & set(fields):
            raise ValueError("a span needs words, and a move or a firmness")
        text += " " if text else ""
        start = len(text)
        for index, piece in enumerate(re.split(r"\[([^\]]*)\]", words.strip())):
            if index % 2:
                options.append((len(text), len(text) + len(piece)))
            text += piece
        spans.append(TaggedSpan(start, len(text), **fields))
    question = "" if header[1] in (None, "none") else header[2].strip()
    route = header[1] if header[1] in ("evidence", "user") else None
    return Message(question, route, header[3], text, tuple(spans), tuple(options))


def read_examples(path: Path) -> Iterator[Message | Pair]:
    header = None
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        cells = [cell.strip() for cell in line.split(" | ")]
        try:
            if line.startswith("- ") and header:
                yield parse_message(line[2:], header)
            elif len(cells) == 3 and cells[0] in PAIR_LABELS:
                yield Pair(*cells)
            elif line.strip() and not (header := HEADER.fullmatch(line.strip())):
                raise ValueError("not a question, an opening, a message or a pair")
        except ValueError as error:
            raise ValueError(f"{path}:{number}: {error}") from error


def read_folder(folder: Path) -> list[Message | Pair]:
    return [example for path in sorted(folder.glob("*.txt")) for example in read_examples(path)]


def read_split(name: str) -> list[Message | Pair]:
    return read_folder(DATA / name)


if __name__ == "__main__":
    counts: Counter[str] = Counter()
    for example in (example for name in sys.argv[1:] for example in read_examples(Path(name))):
        if isinstance(example, Pair):
            counts.update(["PAIRS", example.label])
        else:
            counts.update(["MESSAGES", *(v for s in example.spans for v in vars(s).values() if isinstance(v, str))])
    print(", ".join(f"{label} {count}" for label, count in counts.most_common()))
