"""Sends a script's turns to a live server's HTTP API. Each request is made once, and no redirect is followed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, JsonValue, ValidationError

from agent.api.problems import Problem
from agent.api.views import CaseView
from agent.errors import BadSetting, ConfidenceError
from agent.models.http import client_for, reaches_this_machine
from agent.scripts.format import Turn
from agent.scripts.results import Counts, Played
from agent.scripts.targets import Graph
from agent.settings import Settings, base_url
from engine.turn_record import TurnRecord

Reply = TypeVar("Reply", bound=BaseModel)

# A turn makes up to three model calls, and the server may still be loading its model.
_CALLS_TO_WAIT_FOR = 4


@dataclass
class Remote:
    client: httpx.AsyncClient
    counts: Counts
    keep: bool

    async def send(self, played: Played, turn: Turn) -> TurnRecord:
        body: dict[str, JsonValue] | None
        if played.records:
            self.counts.updates += 1
            case_id = played.records[0].case_id
            if turn.say:
                path, body = "cases/update", {"case_id": case_id, "answer": turn.say}
            elif turn.upload:
                path, body = f"{_case(case_id)}/attachments", None
            else:
                path, body = f"{_case(case_id)}/actions", turn.step.model_dump(mode="json", exclude_none=True)
        else:
            self.counts.starts += 1
            path, body = "cases/start", {"scenario": turn.say}
        record = _read(TurnRecord, await self._request("POST", f"{path}?wait=true", body, turn.upload))
        self.counts.model_calls += record.calls.model
        return record

    async def graph(self, case_id: str) -> Graph:
        graph = _read(CaseView, await self._request("GET", _case(case_id))).graph
        return Graph(graph.nodes, graph.edges)

    async def finish(self, played: Played) -> None:
        if played.records and not self.keep:
            await self._request("DELETE", _case(played.records[0].case_id))

    def cannot_play(self, played: Played) -> str | None:
        return "it has a model_reply, and a server uses its own model" if played.loaded.supplies_replies else None

    async def _request(
        self, method: str, path: str, body: dict[str, JsonValue] | None = None, file: tuple[str, bytes] | None = None
    ) -> httpx.Response:
        try:
            response = await self.client.request(method, path, json=body, files={"file": file} if file else None)
        except httpx.HTTPError as error:
            problem = f"The server did not answer ({type(error).__name__}). Check --url, and that it is running."
            raise ConfidenceError(problem, code="server_unavailable") from None
        if response.status_code == httpx.codes.UNAUTHORIZED:
            raise BadSetting("The server refused the token. Give its token as CONFIDENCE_TOKEN (--token).")
        if not response.is_success:
            refused = _read(Problem, response).error
            raise ConfidenceError(f"HTTP {response.status_code}: {refused.message}", code=refused.code)
        return response


@asynccontextmanager
async def remote(settings: Settings, url: str, *, keep: bool = False) -> AsyncIterator[Remote]:
    try:
        url = base_url(url).removesuffix("/api")
    except ValueError:
        raise BadSetting("--url is not valid: give the server's address, such as http://127.0.0.1:8000.") from None
    if not (settings.token or reaches_this_machine(url)):
        raise BadSetting("Give that server's token as CONFIDENCE_TOKEN (--token). Your own stays on this machine.")
    async with client_for(url, _CALLS_TO_WAIT_FOR * settings.model_timeout) as client:
        client.base_url = httpx.URL(f"{url}/api/")
        client.headers["authorization"] = f"Bearer {settings.local_token()}"
        yield Remote(client, Counts(), keep)


def _case(case_id: str) -> str:
    return f"cases/{quote(case_id, safe='')}"


def _read(shape: type[Reply], response: httpx.Response) -> Reply:
    try:
        return shape.model_validate_json(response.content)
    except ValidationError:
        problem = f"The server's answer (HTTP {response.status_code}) is not this version's API. Check --url."
        raise ConfidenceError(problem, code="bad_response") from None
