"""Loopback stand-ins for the model providers and the model hub, written from their API references.

with MockProvider() as server:
    settings = load_settings(model="openai:m", model_url=f"{server.url}/v1")
    server.reply = '{"ready": "yes"}'
    server.fault = "slow"
"""

import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: dict | None


class MockServer:
    """A threaded server on a free port that keeps every request in `requests`. Subclasses write `answer`."""

    def __init__(self):
        self.requests = []
        self.closing = threading.Event()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                content = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                request = Received(self.command, self.path, headers, json.loads(content) if content else None)
                mock.requests.append(request)
                with suppress(ConnectionError):
                    mock.answer(request, self)

            do_GET = do_HEAD = do_POST = serve

            def send(self, status, content=b"", headers=None, *, length=None):
                content = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"content-length": length or len(content), **(headers or {})}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class MockProvider(MockServer):
    """Speaks OpenAI at /v1/chat/completions, Anthropic at /v1/messages and Ollama at /api/chat.

    `reply` is the model's text, or a function from the request's body to it. `fault` is None, an HTTP status, or one
    of: slow (waits `delay` seconds), trickle, dropped, cut_off, refuse, too_long, rubbish (the model's text is not
    JSON) and html (the server is not an API at all).
    """

    def __init__(self, reply="Hello.", fault=None, delay=3600):
        super().__init__()
        self.reply, self.fault, self.delay = reply, fault, delay

    def answer(self, request, out):
        api = {"/v1/chat/completions": _openai, "/v1/messages": _anthropic, "/api/chat": _ollama}.get(request.path)
        fault = self.fault
        if api is None:
            out.send(404, {"error": "not found"})
        elif isinstance(fault, int):
            # Real servers echo parts of the key and the prompt in their errors.
            out.send(fault, {"error": {"message": f"Failed for {request.headers} and {request.body}"}})
        elif fault == "html":
            out.send(200, b"<html>Sign in to the guest network</html>")
        elif fault == "dropped":
            out.send(200, b'{"id": ', length=500)
        elif fault == "trickle":
            out.send(200, length=1_000_000)
            while not self.closing.wait(0.02):
                out.wfile.write(b" ")
        elif fault != "slow" or not self.closing.wait(self.delay):
            text = self.reply(request.body) if callable(self.reply) else self.reply
            out.send(*api(request, "Sure! {here: you go" if fault == "rubbish" else text, fault))


def _openai(request, text, fault):
    described = request.body.get("response_format", {}).get("json_schema", {})
    if described.get("strict") and (problem := schema_problem(described["schema"])):
        return 400, {"error": {"message": problem, "type": "invalid_request_error", "param": "response_format"}}
    if fault == "too_long":
        return 400, {"error": {"message": "Too long.", "code": "context_length_exceeded", "param": "messages"}}
    refused = fault == "refuse"
    message = {"role": "assistant", "content": None if refused else text, "refusal": "I can't." if refused else None}
    return 200, {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if fault == "cut_off" else "stop"}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18},
    }


def _anthropic(request, text, fault):
    body, roles = request.body, [message["role"] for message in request.body["messages"]]
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    problems = {
        "anthropic-version: header is required": "anthropic-version" not in request.headers,
        "max_tokens: Field required": "max_tokens" not in body,
        "`temperature` is deprecated for this model.": "temperature" in body,
        'Unexpected role "system".': "system" in roles,
        "The conversation must end with a user message.": roles[-1:] != ["user"],
        "Invalid schema.": schema and schema_problem(schema),
        "prompt is too long: 250000 tokens > 200000 maximum": fault == "too_long",
    }
    if problem := next((message for message, found in problems.items() if found), None):
        return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": problem}}
    return 200, {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hmm.", "signature": "s"}, {"type": "text", "text": text}],
        "stop_reason": {"cut_off": "max_tokens", "refuse": "refusal"}.get(fault, "end_turn"),
        "usage": {"input_tokens": 3, "cache_read_input_tokens": 8, "output_tokens": 7},
    }


def _ollama(request, text, fault):
    if fault == "too_long":
        return 400, {"error": "the input length exceeds the context length"}
    return 200, {
        "message": {"role": "assistant", "content": text},
        "done": True,
        "done_reason": "length" if fault == "cut_off" else "stop",
        "prompt_eval_count": 11,
        "eval_count": 7,
    }


def schema_problem(node):
    """Why OpenAI's strict mode or Anthropic would refuse this schema, or None."""
    if unsupported := set(node) & {
        "oneOf",
        "allOf",
        "default",
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "maxItems",
    }:
        return f"{sorted(unsupported)} is not permitted."
    properties = node.get("properties", {})
    if node.get("type") == "object" and node.get("additionalProperties") is not False:
        return "'additionalProperties' must be false."
    if set(node.get("required", [])) != set(properties):
        return "'required' must list every property."
    inner = [*properties.values(), *node.get("anyOf", []), *([node["items"]] if "items" in node else [])]
    return next(filter(None, map(schema_problem, inner)), None)


class MockHub(MockServer):
    """Serves `files` for any repository. Weights are redirected to storage, as the real hub's are.

    `fault` applies to the weights: dropped or stalled (after half), corrupt, or no_ranges.
    """

    def __init__(self, files, fault=None):
        super().__init__()
        self.files, self.fault = files, fault

    def answer(self, request, out):
        place, _, name = unquote(request.path).partition("/resolve/main/")
        content = self.files.get(name)
        large = name.endswith((".safetensors", ".gguf"))
        if content is None:
            out.send(404)
        elif place not in ("/storage", "/cache"):
            linked = {"x-linked-etag": f'"{hashlib.sha256(content).hexdigest()}"', "x-linked-size": len(content)}
            location = f"/{'storage' if large else 'cache'}/resolve/main/{name}"
            out.send(302 if large else 307, headers={"location": location, **(linked if large else {})})
        else:
            self._send_file(request, out, content, self.fault if large else None)

    def _send_file(self, request, out, content, fault):
        etag = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        start = 0 if fault == "no_ranges" else int(request.headers.get("range", "bytes=0-")[6:-1])
        rest = content[start:]
        sent = {"corrupt": rest[:-1] + bytes([rest[-1] ^ 1])}.get(fault, rest)
        if fault in ("dropped", "stalled"):
            sent = rest[: len(rest) // 2]
        out.send(206 if start else 200, sent, {"etag": f'"{etag}"'}, length=len(rest))
        if fault == "stalled":
            self.closing.wait()
