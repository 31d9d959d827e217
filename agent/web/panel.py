"""The routes behind the workspace: what to draw, and its buttons."""

import asyncio
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import Response

from agent.api.gate import NO_TELEMETRY
from agent.api.problems import error_response
from agent.errors import BadInput, BadSetting, ConfidenceError, Conflict, NotFound, SignedOut, StoreError
from agent.limits import check_step
from agent.settings import Provider
from agent.web.access import Access
from agent.web.door import visitor
from agent.web.model_choice import ModelChoice
from agent.web.turns import Turns
from agent.workspace.render import Drawn, draw, template
from agent.workspace.returning import MOST_DUE, Reminders, reminders
from agent.workspace.scene import Scene, View
from engine.steps import Do, Say, Step
from engine.table import table
from engine.vocabulary import Frozen, Side

_STATUSES = {BadInput: 400, BadSetting: 400, SignedOut: 401, NotFound: 404, Conflict: 409, StoreError: 503}


class Answer(Frozen):
    question: str
    say: str


class Placing(Frozen):
    target: str
    option: str
    side: Side
    criterion: str | None = None
    leaving: str | None = None
    """The column that it is in now, if it is being moved."""


class Blank(Frozen):
    option: str
    criterion: str | None = None


class Asked(Frozen):
    """The page goes on to show this question."""

    question: str


class Retry(Frozen):
    use_model: bool


class Switch(Frozen):
    provider: Provider
    name: str = ""
    address: str = ""


def create_panel(turns: Turns, models: ModelChoice, access: Access) -> FastAPI:
    """A button's request returns once its reply is in the chat."""
    app, service = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY), turns.service
    locks = service.store.database.locks
    app.add_exception_handler(ConfidenceError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)

    async def signed_in() -> str:
        return visitor().name

    async def drawn(scene: Scene | None, due: Reminders | None = None) -> Drawn:
        regions = draw(scene, scene.model if scene else models.state(), due)
        if reviewers := await access.reviewers():
            notice = template("reviewers.html").render(reviewers=reviewers)
            return regions.model_copy(update={"dock": regions.dock + notice})
        return regions

    Owner = Annotated[str, Depends(signed_in)]

    @app.get("/")
    async def before_a_case(owner: Owner) -> Drawn:
        return await drawn(None, reminders(*await service.due(owner, MOST_DUE), service.today()))

    @app.get("/cases/{case_id}")
    async def workspace(owner: Owner, case_id: str, view: Annotated[View, Query()]) -> Drawn:
        activity, case = turns.activity(owner, case_id), await service.case(owner, case_id)
        (latest,) = await service.exchanges(owner, case_id, case.turn, 1)
        if latest.record is None and not activity.working and await locks.held_anywhere(case_id):
            # The API or another process is taking this turn, so it was not stopped.
            activity = replace(activity, working=True)
        return await drawn(Scene(case, latest.record, view, activity, models.state(), service.library, service.today()))

    @app.post("/cases/{case_id}/steps", status_code=204)
    async def take(owner: Owner, case_id: str, step: Step) -> None:
        await turns.take(owner, case_id, step)

    @app.post("/cases/{case_id}/answers", status_code=204)
    async def answer(owner: Owner, case_id: str, body: Answer) -> None:
        steps: list[Step] = [Do(do="focus", target=body.question), Say(say=body.say)]
        check_step(steps[1])
        case = await service.case(owner, case_id)
        if body.question not in (question.id for question in case.live_questions()):
            raise NotFound("That question is no longer in the case.")
        pending = case.frame.pending
        in_hand = pending.question_id == body.question and pending.kind in ("question", "offer")
        if in_hand and not turns.activity(owner, case_id).working:
            del steps[0]
        await asyncio.gather(*[turns.take(owner, case_id, step) for step in steps])

    @app.post("/cases/{case_id}/placings", status_code=204)
    async def place(owner: Owner, case_id: str, body: Placing) -> None:
        await turns.take(owner, case_id, Do(do="place", **body.model_dump(exclude={"leaving"})))
        placed = table(await service.case(owner, case_id)).rows
        cells = (cell for row in placed for cell in row.cells if cell.column_id == body.option)
        if not any(entry.finding.id == body.target and entry.theirs for cell in cells for entry in cell.entries):
            raise Conflict("That cannot go there. The table may have changed, so look again.")
        if body.leaving not in (None, body.option):
            await turns.take(owner, case_id, Do(do="place", target=body.target, option=body.leaving))

    @app.post("/cases/{case_id}/blanks")
    async def fill(owner: Owner, case_id: str, body: Blank) -> Asked:
        await turns.take(owner, case_id, Do(do="fill", **body.model_dump()))
        question = (await service.case(owner, case_id)).in_hand
        if question is None or body.option not in (question.cell or question.rests_on):
            raise NotFound("That blank is no longer in the table.")
        return Asked(question=question.id)

    @app.post("/cases/{case_id}/retry", status_code=204)
    async def retry(owner: Owner, case_id: str, body: Retry) -> None:
        await turns.retry(owner, case_id, use_model=body.use_model)

    @app.post("/model", status_code=204)
    async def switch(owner: Owner, body: Switch) -> None:
        await models.switch(body.provider, body.name, body.address)

    @app.post("/model/prepare", status_code=204)
    async def prepare(owner: Owner) -> None:
        models.prepare()

    return app


async def _refused(_: Request, error: Exception) -> Response:
    if not isinstance(error, ConfidenceError):
        return error_response(400, "bad_input", "The page sent something that is not understood. Reload it.")
    status = 403 if error.code == "operator_only" else _STATUSES.get(type(error), 500)
    return error_response(status, error.code, error.message)
