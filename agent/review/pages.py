"""The routes. Each blocks, so the server runs it in a thread."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import RedirectResponse, StreamingResponse

from agent.errors import BadSetting, Conflict
from agent.policy_file import parse_policy
from agent.review import export, feedback
from agent.review.feedback import LAST_TURN, Label
from agent.review.replay import RecordedTurn, compare
from agent.review.report import report
from agent.review.runs import LARGEST_UPLOAD, open_run
from agent.review.turns import Filter, ReviewedTurn
from agent.review.visit import TURNS_IN_A_CONVERSATION_PAGE, Visiting

CONVERSATIONS_IN_A_PAGE = 20
TURNS_IN_A_PAGE = 25
Position = Annotated[int, Query(ge=0, le=LAST_TURN - TURNS_IN_A_CONVERSATION_PAGE)]
router = APIRouter()


@router.get("/")
def overview(visit: Visiting, start: Position = 0) -> Response:
    return visit.page(
        "overview.html",
        # Reversed, so that the server's policy stands for a name that a shipped one shares.
        report=report(visit.turns.tallies(), [each.policy for each in reversed(visit.policies)]),
        conversations=visit.turns.conversations(start, CONVERSATIONS_IN_A_PAGE),
        total=visit.turns.conversation_count(),
        start=start,
        size=CONVERSATIONS_IN_A_PAGE,
        largest=LARGEST_UPLOAD,
    )


@router.get("/turns")
def turns(visit: Visiting, start: Position = 0, after_case: str = "", after_turn: Position = 0) -> Response:
    if after_case:
        start = visit.turns.count_up_to(after_case, after_turn)
    found = list(visit.turns.read(ReviewedTurn, start, TURNS_IN_A_PAGE))
    return visit.page("turns.html", turns=found, total=visit.turns.count(), start=start, size=TURNS_IN_A_PAGE)


@router.get("/cases/{case_id}")
def conversation(visit: Visiting, case_id: str, first: Position = 0) -> Response:
    case = visit.turns.conversation(case_id)
    return visit.page(
        "conversation.html",
        case=case,
        exchanges=visit.store.exchanges(case.owner, case.id, first, TURNS_IN_A_CONVERSATION_PAGE),
        labels=feedback.labels(visit.store, case.owner, case.id),
        thumbs=feedback.thumbs(visit.store, case.owner, case.id),
        first=first,
        size=TURNS_IN_A_CONVERSATION_PAGE,
    )


@router.put("/cases/{case_id}/turns/{turn}/label", status_code=204)
def label(visit: Visiting, case_id: str, turn: int, label: Label) -> None:
    feedback.set_label(visit.store, visit.turns.conversation(case_id).owner, case_id, turn, label)


@router.get("/compare")
def choose_policies(visit: Visiting) -> Response:
    texts = [each.text for each in visit.policies[:2]]
    return visit.page("compare.html", policies=visit.policies, texts=texts, comparison=None, error=None)


@router.post("/compare")
def compare_policies(
    visit: Visiting, first: Annotated[str, Form()] = "", second: Annotated[str, Form()] = ""
) -> Response:
    # A browser sends a text area's line ends as CRLF.
    texts = [text.replace("\r\n", "\n") for text in (first, second)]
    try:
        policies = (
            parse_policy(first.encode(), Path("First policy")),
            parse_policy(second.encode(), Path("Second policy")),
        )
    except BadSetting as error:
        return visit.page(
            "compare.html", 400, policies=visit.policies, texts=texts, comparison=None, error=error.message
        )
    comparison = compare(visit.turns.read(RecordedTurn), *policies)
    return visit.page("compare.html", policies=visit.policies, texts=texts, comparison=comparison, error=None)


@router.post("/runs")
def open_file(visit: Visiting, file: UploadFile) -> Response:
    first, *rest = open_run(visit.store, visit.owner, file.file, file.filename or "The file")
    return RedirectResponse(visit.links.to("") if rest else visit.links.case(first), 303)


@router.post("/cases/{case_id}/remove")
def remove_run(visit: Visiting, case_id: str) -> Response:
    case = visit.turns.conversation(case_id)
    if not case.is_run:
        raise Conflict("Only an opened run can be removed here. Delete a conversation from the chat.")
    visit.store.delete(case.owner, case.id)
    return RedirectResponse(visit.links.to(""), 303)


@router.get("/turns.jsonl")
def export_lines(visit: Visiting) -> Response:
    lines = export.as_lines(visit.turns.read(ReviewedTurn))
    return StreamingResponse(lines, media_type="application/jsonl", headers=_saved_as("turns.jsonl"))


@router.get("/turns.csv")
def export_csv(visit: Visiting) -> Response:
    rows = export.as_csv(visit.turns.read(ReviewedTurn))
    return StreamingResponse(rows, media_type="text/csv", headers=_saved_as("turns.csv"))


@router.get("/cases/{case_id}/script.yaml")
def export_script(visit: Visiting, case_id: str) -> Response:
    whole = replace(visit.turns, filter=Filter(case=visit.turns.conversation(case_id).id))
    script = export.as_script(list(whole.read(ReviewedTurn)))
    return Response(script, media_type="application/yaml", headers=_saved_as("conversation.yaml"))


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
