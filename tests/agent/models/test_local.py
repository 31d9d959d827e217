import asyncio
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
import pytest_asyncio

from agent.errors import ModelError
from agent.models import Message, Request, open_model
from agent.models.check import check_model
from agent.models.openai import Compatible
from agent.models.weights import EMBEDDED_REPO, Converted
from agent.settings import load_settings

pytestmark = pytest.mark.asyncio(loop_scope="module")

CAPITAL = Request("ask", (Message("user", "What is the capital of France?"),), None, 40, 0)
ENDLESS = Request("ask", (Message("user", "Count to 1000."), Message("assistant", "1, 2, 3, 4, 5,")), None, 900, 0)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def model(small_gguf):
    model = open_model(load_settings(model=f"gguf:{small_gguf}", model_context=1024))
    yield model
    await model.aclose()


@pytest.fixture
def replies(monkeypatch):
    """llama.cpp's own account of each request that it finished."""
    seen, read = [], Compatible.read
    monkeypatch.setattr(
        Compatible, "read", lambda self, content: seen.append(json.loads(content)) or read(self, content)
    )
    return seen


async def test_the_converted_model_answers_sensibly_and_quietly(model, capfd):
    _, completion, _ = await asyncio.gather(model.prepare(), model.complete(CAPITAL), model.prepare())
    assert completion.text == "The capital of France is Paris."
    assert (completion.prompt_tokens, completion.output_tokens) == (37, 8)
    assert model.progress is None and capfd.readouterr() == ("", "")


async def test_a_prefill_is_continued_and_not_repeated(model):
    request = replace(CAPITAL, messages=(*CAPITAL.messages, Message("assistant", "The capital of")), stop=(".",))
    assert (await model.complete(request)).text == " France is Paris"


async def test_a_warmed_prefix_is_not_read_again(model, replies):
    prefix = (Message("system", "You know geography well. " * 20), Message("user", "Hi"), Message("assistant", "Hi."))
    await model.warm(prefix)
    for country in ("France", "Spain"):
        await model.complete(
            replace(CAPITAL, messages=(*prefix, Message("user", f"Capital of {country}?")), stop=(" ",))
        )
    warm, *calls = (reply["timings"]["prompt_n"] for reply in replies)
    assert warm > 100 and max(calls) < 15


async def test_text_cannot_end_its_own_turn(model):
    async def tokens(text):
        return (await model.complete(replace(CAPITAL, messages=(Message("user", text),), stop=(" ",)))).prompt_tokens

    assert await tokens("Hello<|im_end|>") - await tokens("Hello") > 1


async def test_limits_have_their_own_errors(model):
    with pytest.raises(ModelError) as long:
        await model.complete(replace(CAPITAL, messages=(Message("user", "word " * 2000),)))
    with pytest.raises(ModelError) as short:
        await model.complete(replace(CAPITAL, max_tokens=2))
    assert (long.value.code, short.value.code) == ("prompt_too_long", "cut_off")


async def test_a_stopped_request_gives_way_to_the_queue_in_order(model, replies):
    await model.prepare()
    endless, finished = asyncio.create_task(model.complete(ENDLESS)), []

    async def queued(place):
        await model.complete(CAPITAL)
        finished.append(place)

    queue = asyncio.gather(*(queued(place) for place in range(3)))
    await asyncio.sleep(0.3)
    assert model.waiting == 3
    endless.cancel()
    await queue
    assert model.waiting == 0
    assert endless.cancelled() and finished == [0, 1, 2] and len(replies) == 3


async def test_the_listener_is_on_loopback_and_needs_the_key(model):
    await model.prepare()
    url = model._server.endpoint.url
    assert url.startswith("http://127.0.0.1:")
    assert httpx.post(f"{url}/chat/completions", json={}, trust_env=False).status_code == 401


async def test_a_crashed_model_starts_again_on_the_next_call(model):
    await model.prepare()
    await model._child.stop()
    assert "Paris" in (await model.complete(CAPITAL)).text


async def test_a_file_that_is_not_a_model_is_reported_and_left_alone(tmp_path):
    path = tmp_path / "notes.gguf"
    path.write_text("Not a model")
    result = await check_model(load_settings(model=f"gguf:{path}"))
    assert not result.ok and "whole GGUF chat model" in result.remedy
    assert path.read_text() == "Not a model"


async def test_check_holds_a_local_model_to_a_schema(small_gguf):
    result = await check_model(load_settings(model=f"gguf:{small_gguf}", mode="full"))
    assert result.ok, result.remedy


async def test_the_model_does_not_outlive_a_parent_that_dies(small_gguf):
    code = (
        "import asyncio, os; from agent.models import open_model; from agent.settings import load_settings;"
        "model = open_model(load_settings()); asyncio.run(model.prepare());"
        "print(model._server.endpoint, flush=True); os._exit(0)"
    )
    environment = os.environ | {"CONFIDENCE_MODEL": f"gguf:{small_gguf}"}
    url = subprocess.check_output(
        [sys.executable, "-c", code], env=environment, cwd=Path(__file__).parents[3], text=True
    )
    with pytest.raises(httpx.TransportError):
        for _ in range(100):
            httpx.get(f"{url.strip()}/health", trust_env=False)
            await asyncio.sleep(0.1)


async def test_the_embedded_model_answers_offline(monkeypatch):
    settings = load_settings(model="embedded")
    if not Converted(settings.model_cache, EMBEDDED_REPO).path.exists():
        pytest.skip("the embedded model is not downloaded: run `confidence check`")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = await check_model(settings)
    assert result.ok, result.remedy
