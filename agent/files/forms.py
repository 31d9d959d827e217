"""The brief as Markdown and as HTML. In both, whatever a person or a file said stays text."""

import re
import unicodedata

from jinja2 import Environment, PackageLoader, StrictUndefined

from agent.files.brief import Brief, Line, Row

# What Markdown and its common dialects act on: marks, bare links and addresses, and the start of a list.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$@^{}]|:(?=\S)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_NUMBERED = re.compile(r"^(\d+)([.)])")
_DIRECTION_OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def _plain(value: object) -> str:
    """One line, without the codes that a terminal would obey or that would turn the words after them round."""
    words = " ".join(str(value).split())
    return "".join(c for c in words if unicodedata.category(c) != "Cc" and c not in _DIRECTION_OVERRIDES)


_TEMPLATES = Environment(
    loader=PackageLoader("agent.files"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["plain"] = _plain


def as_html(brief: Brief) -> str:
    return _TEMPLATES.get_template("brief.html").render(brief=brief)


def as_markdown(brief: Brief) -> str:
    blocks = [f"# {_escaped(brief.title)}", brief.dateline]
    for part in brief.parts:
        lines = [f"- {_line(line)}" for line in part.lines]
        if part.rows:
            headings, *rows = map(_row, part.rows)
            lines += [headings, "|" + " --- |" * len(part.rows[0].cells), *rows]
        blocks += [f"## {part.heading}", "\n".join(lines)]
    return "\n\n".join([*blocks, *([f"*{brief.left_out}*"] if brief.left_out else [])]) + "\n"


def _escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", _plain(text)))


def _line(line: Line) -> str:
    return " ".join(
        filter(None, [_escaped(line.lead), _escaped(line.words), line.note and f"*({_escaped(line.note)})*"])
    )


def _row(row: Row) -> str:
    return "| " + " | ".join(" • ".join(map(_line, cell)) for cell in row.cells) + " |"
