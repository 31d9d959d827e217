"""Every failure leaves the API in one shape. No message repeats anything that the caller sent."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from agent.api.bodies import STEP_KINDS
from agent.errors import BadInput, ConfidenceError, Conflict, NotFound, StoreError
from agent.files.limits import LARGEST_FILE, megabytes
from engine.vocabulary import Frozen

LARGEST_BODY = 1024 * 1024


class Unauthorised(ConfidenceError):
    code = "unauthorised"


class NotReady(ConfidenceError):
    code = "not_ready"


class ProblemDetail(Frozen):
    code: str
    message: str
    field: str | None = None
    """The path of the value that failed validation."""


class Problem(Frozen):
    error: ProblemDetail


_STATUS = {Unauthorised: 401, NotFound: 404, Conflict: 409, BadInput: 422, StoreError: 503, NotReady: 503}
_NOT_JSON = "The body is not valid JSON in UTF-8."
_FROM_THE_FRAMEWORK = {
    400: ("bad_json", _NOT_JSON),
    404: ("no_such_route", "There is no such route. They are listed in /api/openapi.json."),
    405: ("method_not_allowed", "That route does not take this method."),
}
_MEANING = {
    400: "The body is not valid JSON in UTF-8, or not a whole form.",
    401: "No valid token or session.",
    404: "No such case, or it is someone else's.",
    409: "The case is in the wrong state, or the idempotency key was used for another request.",
    413: "The body is over the route's limit.",
    422: "A value is missing, empty, too long or of the wrong kind.",
    429: "Too many requests. Wait for the seconds in Retry-After.",
    503: "The database or the model is not available.",
}


def too_large(largest: int) -> str:
    if largest < LARGEST_FILE:
        return f"The body is over the limit of {largest:,} bytes."
    return f"That file is over the limit of {megabytes(largest)}."


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANING[status]} for status in statuses}


def report_problems(app: FastAPI) -> None:
    app.exception_handler(ConfidenceError)(_ours)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_refused)


async def _ours(_: Request, error: ConfidenceError) -> JSONResponse:
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return error_response(status, error.code, error.message, headers=headers)


async def _refused(request: Request, error: HTTPException) -> JSONResponse:
    code, message = _FROM_THE_FRAMEWORK.get(error.status_code, ("refused", "The request was refused."))
    if error.status_code == 413:
        code, message = "too_large", error.detail
    elif error.status_code == 400 and request.headers.get("content-type", "").startswith("multipart/"):
        code, message = "bad_form", "The body is not a whole multipart form."
    headers = _allowed(request) if error.status_code == 405 else None
    return error_response(error.status_code, code, message, headers=headers)


def _allowed(request: Request) -> dict[str, str]:
    """Starlette names the methods of only the first route with this path."""
    route = request.scope.get("route")  # The OpenAPI document's own route leaves none.
    methods = set(request.app.openapi()["paths"].get(route and route.path, ["get"]))
    return {"Allow": ", ".join(sorted(map(str.upper, methods | {"head"} if "get" in methods else methods)))}


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return error_response(400, *_FROM_THE_FRAMEWORK[400])
    if isinstance(error.body, bytes):
        return error_response(422, "invalid_request", "Send the body with 'Content-Type: application/json'.", "body")
    if first["type"] in ("extra_forbidden", "invalid_key"):
        message = "The body has a field that this route does not take. See /api/openapi.json."
        return error_response(422, "invalid_request", message, "body")
    place, *path = first["loc"]
    # Pydantic puts a step's kind in front of the path of its field.
    field = ".".join([place, *map(str, path[1:] if len(path) > 1 and path[0] in STEP_KINDS else path)])
    return error_response(422, "invalid_request", f"{field}: {first['msg']}.", field)


def error_response(
    status: int, code: str, message: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    problem = Problem(error=ProblemDetail(code=code, message=message, field=field))
    return JSONResponse(problem.model_dump(), status, headers)
