"""Ollama and llama.cpp's server, for real, on loopback."""

import hashlib
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Literal

import httpx
import pytest
from pydantic import BaseModel

from agent.errors import ModelError
from agent.models import Message, Request, open_model, parse_reply, strict_schema
from agent.models.check import check_model
from agent.settings import load_settings

SYSTEM = Message("system", "You are a helpful AI assistant named SmolLM, trained by Hugging Face")
CAPITAL = Request("ask", (SYSTEM, Message("user", "What is the capital of France?")), None, 60, 0)


class Capital(BaseModel):
    city: Literal["Paris", "Rome"]
    certain: bool | None


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, ready_url, **variables):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | variables, **quiet) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, f"{command[0]} exited"
                with suppress(httpx.TransportError):
                    if httpx.get(ready_url, trust_env=False).is_success:
                        break
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def llama_server(request):
    command, port = program("llama-server"), free_port()
    model, url = request.getfixturevalue("small_gguf"), f"http://127.0.0.1:{port}"
    with running([command, "-m", model, "--port", str(port), "-c", "512", "-np", "1", "-t", "1"], f"{url}/health"):
        yield load_settings(model="openai:small", model_url=f"{url}/v1")


@pytest.fixture(scope="module")
def ollama(request, tmp_path_factory):
    command, url = program("ollama"), f"http://127.0.0.1:{free_port()}"
    content = request.getfixturevalue("small_gguf").read_bytes()
    digest, home = f"sha256:{hashlib.sha256(content).hexdigest()}", tmp_path_factory.mktemp("ollama")
    variables = {"OLLAMA_HOST": url, "HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    with running([command, "serve"], url, **variables):
        with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
            client.post(f"/api/blobs/{digest}", content=content).raise_for_status()
            model = {"model": "small", "files": {"small.gguf": digest}, "parameters": {"num_thread": 1}}
            client.post("/api/create", json=model | {"stream": False}).raise_for_status()
        yield load_settings(model="ollama:small", model_url=url, model_context=512)


@pytest.fixture(params=["ollama", "llama_server"])
def settings(request):
    return request.getfixturevalue(request.param)


async def test_it_answers_in_words_and_counts_tokens(settings):
    completion = await open_model(settings).complete(replace(CAPITAL, stop=(".",)))
    assert "Paris" in completion.text and completion.prompt_tokens > 7 and completion.output_tokens > 0


async def test_it_keeps_to_a_schema(settings):
    completion = await open_model(settings).complete(replace(CAPITAL, schema=strict_schema(Capital)))
    assert parse_reply(Capital, completion.text).city == "Paris"
    assert (await check_model(settings)).ok


@pytest.mark.parametrize(
    ("change", "code"),
    [({"max_tokens": 2}, "cut_off"), ({"messages": (Message("user", "word " * 3000),)}, "prompt_too_long")],
)
async def test_nothing_is_cut_in_silence(settings, change, code):
    with pytest.raises(ModelError) as caught:
        await open_model(settings).complete(replace(CAPITAL, **change))
    assert caught.value.code == code


async def test_ollama_without_the_model_says_how_to_get_it(ollama):
    result = await check_model(load_settings(model="ollama:absent", model_url=ollama.model_url))
    assert "ollama pull absent" in result.remedy
