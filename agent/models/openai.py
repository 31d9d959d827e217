"""The Chat Completions API, as OpenAI serves it and as compatible servers do."""

from pydantic import BaseModel, Field

from agent.models.http import REASONING_ALLOWANCE, Body, Reply, wire_messages
from agent.models.seam import Completion, Request

OPENAI_URL = "https://api.openai.com/v1"


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Compatible:
    """What llama.cpp, vLLM, LM Studio and the like accept."""

    path = "/chat/completions"

    def __init__(self, model: str) -> None:
        self._model = model

    def body(self, request: Request) -> Body:
        body: Body = {"model": self._model, "messages": wire_messages(request.without_prefill)}
        if request.schema is not None:
            described: Body = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        return body | self._options(request)

    def _options(self, request: Request) -> Body:
        options: Body = {"max_tokens": request.max_tokens, "temperature": request.temperature}
        return options | {"stop": list(request.stop)} if request.stop else options

    def read(self, content: bytes) -> Reply:
        response = _Response.model_validate_json(content)
        choice, usage = response.choices[0], response.usage or _Usage()
        completion = Completion(choice.message.content or "", usage.prompt_tokens, usage.completion_tokens)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return Reply(completion, "refused")
        return Reply(completion, "cut_off" if choice.finish_reason == "length" else "finished")


class OpenAI(Compatible):
    """OpenAI's own service, whose reasoning models reject `max_tokens`, `temperature` and `stop`."""

    def _options(self, request: Request) -> Body:
        # Unless `store` is false, a project's logging default decides whether OpenAI keeps the conversation.
        return {"max_completion_tokens": request.max_tokens + REASONING_ALLOWANCE, "store": False}
