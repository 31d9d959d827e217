"""Anthropic's Messages API."""

from pydantic import BaseModel

from agent.models.http import REASONING_ALLOWANCE, Body, Reply, wire_messages
from agent.models.seam import Completion, Request

ANTHROPIC_URL = "https://api.anthropic.com"
API_VERSION = "2023-06-01"


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Response(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage = _Usage()


class Anthropic:
    path = "/v1/messages"

    def __init__(self, model: str) -> None:
        self._model = model

    def body(self, request: Request) -> Body:
        """No temperature is sent: current models answer 400 to one."""
        messages = request.without_prefill
        body: Body = {
            "model": self._model,
            "max_tokens": request.max_tokens + REASONING_ALLOWANCE,
            "messages": wire_messages([message for message in messages if message.role != "system"]),
        }
        if system := "\n\n".join(message.content for message in messages if message.role == "system"):
            body["system"] = system
        if request.schema is not None:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    def read(self, content: bytes) -> Reply:
        response = _Response.model_validate_json(content)
        usage = response.usage
        completion = Completion(
            "".join(block.text for block in response.content if block.type == "text"),
            usage.input_tokens + (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0),
            usage.output_tokens,
        )
        if response.stop_reason == "refusal":
            return Reply(completion, "refused")
        return Reply(completion, "finished" if response.stop_reason in ("end_turn", "stop_sequence") else "cut_off")
