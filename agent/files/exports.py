"""A case in each of the forms in which it can leave."""

from datetime import date
from typing import Literal

from agent.errors import BadInput
from agent.files.archive import export_case
from agent.files.brief import brief
from agent.files.forms import as_html, as_markdown
from agent.store import Store
from engine.library import Library

Format = Literal["md", "html", "json"]
MEDIA_TYPES: dict[Format, str] = {"md": "text/markdown", "html": "text/html", "json": "application/json"}


def export(store: Store, library: Library, owner: str, case_id: str, format: Format, today: date) -> str:
    if format not in MEDIA_TYPES:
        raise BadInput(f"The format must be one of: {', '.join(MEDIA_TYPES)}.")
    if format == "json":
        return export_case(store, owner, case_id)
    content = brief(store.load(owner, case_id), library, today)
    return as_html(content) if format == "html" else as_markdown(content)
