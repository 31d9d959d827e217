"""One signed-in request: whose turns it may see, its filter, and how it renders a page."""

from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import ValidationError

from agent.errors import BadInput
from agent.review.feedback import LONGEST_NOTE
from agent.review.policies import Offered
from agent.review.replay import BEHAVIOURS
from agent.review.turns import Filter, Turns
from agent.store import Store

TURNS_IN_A_CONVERSATION_PAGE = 50

_templates = Environment(
    loader=PackageLoader("agent.review"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(BEHAVIOURS=BEHAVIOURS, LONGEST_NOTE=LONGEST_NOTE)
_templates.filters.update(
    number="{:,}".format,
    percent="{:.0%}".format,
    points=lambda share: f"{round(share * 100):+d}".replace("-", "−"),
    words=lambda name: name.replace("_", " "),
    counted=lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
    time=lambda iso: iso[:16].replace("T", " "),
)


@dataclass(frozen=True)
class Links:
    root: str
    """Where the pages are mounted."""
    filter: Filter

    def to(self, path: str, **changes: str | int | None) -> str:
        """A page, under the same filter but for `changes`."""
        query = urlencode({k: v for k, v in (self.filter.model_dump(mode="json") | changes).items() if v is not None})
        return f"{self.root}/{path}" + (f"?{query}" if query else "")

    def case(self, case_id: str) -> str:
        return f"{self.root}/cases/{quote(case_id, safe='')}"

    def turn(self, case_id: str, turn: int) -> str:
        first = turn - turn % TURNS_IN_A_CONVERSATION_PAGE
        return self.case(case_id) + (f"?first={first}" if first else "") + f"#turn-{turn}"


def render(request: Request, template: str, status: int = 200, **context: object) -> HTMLResponse:
    context.setdefault("links", Links(request.scope.get("root_path", ""), Filter()))
    return HTMLResponse(_templates.get_template(template).render(context), status)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.owner: str = request.state.owner
        self.store: Store = request.app.state.service.store
        self.policies: list[Offered] = request.app.state.policies
        try:
            # A form sends its empty fields too.
            wanted = Filter.model_validate({name: value for name, value in request.query_params.items() if value})
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadInput(f"The filter '{problem['loc'][0]}' is not valid: {problem['msg'].lower()}.") from None
        self.turns = Turns(self.store, self.owner, wanted, request.state.is_reviewer)
        self.links = Links(request.scope.get("root_path", ""), wanted)

    def page(self, template: str, status: int = 200, **context: object) -> HTMLResponse:
        everything = replace(self.turns, filter=Filter())
        shared = {"links": self.links, "values": everything.values, "shows_owners": self.turns.is_reviewer}
        return render(self.request, template, status, **shared, **context)


Visiting = Annotated[Visit, Depends()]
