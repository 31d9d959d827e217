"""The review pages as an application to mount, with its sign-in check and its error pages."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from agent.api.gate import NO_TELEMETRY
from agent.errors import ConfidenceError, Conflict, NotFound, StoreError
from agent.review.pages import router
from agent.review.policies import offered_policies
from agent.review.runs import LARGEST_UPLOAD
from agent.review.visit import render
from agent.service import Conversations

_STATUSES: dict[type[Exception], int] = {NotFound: 404, Conflict: 409, StoreError: 503}


def create_review(
    service: Conversations,
    authenticate: Callable[[Request], str | None],
    is_reviewer: Callable[[Request], bool] = lambda _: False,
) -> FastAPI:
    """`authenticate` names the request's owner, who sees only their own cases unless they are a reviewer."""
    app = FastAPI(openapi_url=None, max_body_size=LARGEST_UPLOAD, telemetry=NO_TELEMETRY)
    app.state.service, app.state.policies = service, offered_policies(service.policy)
    app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("agent.review", "static")]))
    for kind in (ConfidenceError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)

    # Middleware, because a dependency runs only once an upload has been read.
    @app.middleware("http")
    async def signed_in(request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        if request.url.path.startswith(f"{request.scope.get('root_path', '')}/static/"):
            return await serve(request)
        request.state.owner = authenticate(request)
        if request.state.owner is None:
            return _problem(request, 401, "You are not signed in. Open the chat and sign in, then come back here.")
        request.state.is_reviewer = is_reviewer(request)
        return await serve(request)

    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        return _problem(request, 400, f"The request's '{problem['loc'][-1]}' is not valid: {problem['msg'].lower()}.")
    if isinstance(error, HTTPException):
        message = "There is no such page." if error.status_code == 404 else error.detail
        return _problem(request, error.status_code, message)
    return _problem(request, _STATUSES.get(type(error), 400), str(error))


def _problem(request: Request, status: int, message: str) -> Response:
    if request.method == "PUT":
        return JSONResponse({"message": message}, status)
    return render(request, "problem.html", status, message=message)
