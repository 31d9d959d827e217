"""Puts the API together, to be mounted at /api."""

from fastapi import FastAPI

from agent.api import cases, files
from agent.api.bodies import Health
from agent.api.gate import NO_TELEMETRY, Authenticate, Service
from agent.api.problems import NotReady, documented, report_problems
from agent.errors import StoreError
from agent.service import Conversations


def create_api(service: Conversations, authenticate: Authenticate) -> FastAPI:
    """`authenticate` gives a request's owner, or None to refuse it."""
    app = FastAPI(
        title="Confidence Engine",
        version="1",
        # The stock pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        telemetry=NO_TELEMETRY,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.authenticate = service, authenticate
    report_problems(app)
    app.include_router(files.router)
    app.include_router(cases.router)
    app.get("/health")(health)
    app.get("/ready", responses=documented(503))(ready)
    return app


async def health() -> Health:
    """The process is up."""
    return Health()


async def ready(service: Service) -> Health:
    """The database answers, and the model is not being fetched or loaded."""
    try:
        await service.cases("", limit=1)
    except StoreError as error:
        # Anyone may ask, and the error's own message can name the database's address.
        raise StoreError("The database is not available. `confidence check` says why.") from error
    if service.model and service.model.progress:
        raise NotReady(f"The model is not ready yet: {service.model.progress.stage}.")
    return Health()
