"""Ollama's own chat API. Its OpenAI-compatible route ignores the context size and cuts long prompts in silence."""

from pydantic import BaseModel

from agent.models.http import Body, Reply, wire_messages
from agent.models.seam import Completion, Request

OLLAMA_URL = "http://127.0.0.1:11434"


class _Message(BaseModel):
    content: str


class _Response(BaseModel):
    message: _Message
    done: bool
    done_reason: str | None = None
    prompt_eval_count: int = 0
    eval_count: int = 0


class Ollama:
    path = "/api/chat"

    def __init__(self, model: str, context: int) -> None:
        self._model = model
        self._context = context

    def body(self, request: Request) -> Body:
        options: Body = {
            "num_ctx": self._context,
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
            # Ollama penalises repeats by default, but a good reply repeats JSON keys and the words it was given.
            "repeat_penalty": 1,
        }
        body: Body = {
            "model": self._model,
            "messages": wire_messages(request.without_prefill),
            "options": options | {"stop": list(request.stop)} if request.stop else options,
            "stream": False,
            "think": False,
            "truncate": False,
            "shift": False,
        }
        return body if request.schema is None else body | {"format": request.schema}

    def read(self, content: bytes) -> Reply:
        response = _Response.model_validate_json(content)
        completion = Completion(response.message.content, response.prompt_eval_count, response.eval_count)
        return Reply(completion, "finished" if response.done and response.done_reason != "length" else "cut_off")
