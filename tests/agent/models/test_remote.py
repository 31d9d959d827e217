import asyncio
import json
import traceback
from dataclasses import replace

import pytest
from pydantic import BaseModel

from agent.errors import BadSetting, ModelError
from agent.models import Completion, Message, Request, open_model, strict_schema
from agent.models.check import check_model
from agent.settings import load_settings
from tests.mock_server import MockProvider

KEY, WORDS = "sk-very-private", "I am leaving my job"
REQUEST = Request("ask", (Message("system", "Be brief."), Message("user", WORDS)), None, 50, 0.3)


class Answer(BaseModel):
    text: str = ""


@pytest.fixture(params=["openai", "anthropic", "ollama"])
def provider(request, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    return request.param


def settings_for(provider, server, **flags):
    url = f"{server.url}/v1" if provider == "openai" else server.url
    return load_settings(model=f"{provider}:m", model_url=url, **flags)


async def failure(settings):
    with pytest.raises(ModelError) as caught:
        await open_model(settings).complete(REQUEST)
    shown = "".join(traceback.format_exception(caught.value))
    assert KEY not in shown and WORDS not in shown
    return caught.value


async def test_one_call_is_one_request(provider, server):
    model = open_model(settings_for(provider, server))
    await model.prepare()
    await model.warm(REQUEST.messages)
    assert await model.complete(REQUEST) == Completion("Hello.", 11, 7)
    assert len(server.requests) == 1


async def test_the_schema_is_sent_and_a_prefill_is_not(provider, server):
    schema = strict_schema(Answer)
    request = replace(REQUEST, schema=schema, messages=(*REQUEST.messages, Message("assistant", "PREFILL")))
    await open_model(settings_for(provider, server)).complete(request)
    sent = json.dumps(server.requests[0].body)
    assert json.dumps(schema) in sent and "Be brief." in sent and "PREFILL" not in sent


async def test_a_key_goes_only_to_its_own_provider(provider, server):
    await open_model(settings_for(provider, server)).complete(REQUEST)
    carriers = [name for name, value in server.requests[0].headers.items() if KEY in value]
    assert carriers == {"openai": ["authorization"], "anthropic": ["x-api-key"], "ollama": []}[provider]


async def test_text_ends_at_the_first_stop_even_if_the_model_ran_on(provider, server):
    server.reply, server.fault = "Why now\nAnd also! More", "cut_off"
    completion = await open_model(settings_for(provider, server)).complete(replace(REQUEST, stop=("!", "\n")))
    assert completion.text == "Why now"


async def test_half_a_surrogate_pair_does_not_break_the_request(provider, server):
    await open_model(settings_for(provider, server)).complete(replace(REQUEST, messages=(Message("user", "é\ud83d"),)))
    assert server.requests[0].body["messages"] == [{"role": "user", "content": "é?"}]


@pytest.mark.parametrize(
    ("fault", "code", "recoverable", "available"),
    [
        (400, "provider_error", False, True),
        (401, "unauthorised", False, True),
        (404, "provider_error", False, True),
        (429, "rate_limited", True, True),
        (500, "provider_error", True, True),
        (529, "provider_error", True, True),
        ("cut_off", "cut_off", True, True),
        ("too_long", "prompt_too_long", False, True),
        ("html", "malformed_reply", True, True),
        ("dropped", "provider_unavailable", True, False),
    ],
)
async def test_each_fault_has_its_code_and_is_not_retried(provider, server, fault, code, recoverable, available):
    server.fault = fault
    error = await failure(settings_for(provider, server))
    assert (error.code, error.recoverable, error.provider_available) == (code, recoverable, available)
    assert len(server.requests) == 1


@pytest.mark.parametrize("hosted", ["openai", "anthropic"])
async def test_a_refusal_is_its_own_error(hosted, server):
    server.fault = "refuse"
    assert (await failure(settings_for(hosted, server))).code == "refused"


@pytest.mark.parametrize("fault", ["slow", "trickle"])
async def test_the_deadline_covers_the_whole_call(server, fault):
    server.fault = fault
    assert (await failure(settings_for("openai", server, model_timeout=0.2))).code == "timeout"


async def test_an_endless_reply_is_refused(server):
    server.reply = "x" * 5_000_000
    assert (await failure(settings_for("openai", server))).code == "malformed_reply"


async def test_a_server_that_is_down_is_named_without_its_password():
    with MockProvider() as gone:
        pass
    error = await failure(load_settings(model="ollama:m", model_url=gone.url.replace("//", f"//me:{KEY}@")))
    assert error.code == "provider_unavailable"
    assert gone.url in error.message and "ollama serve" in error.message


async def test_a_cancelled_call_leaves_the_model_usable(server):
    server.fault = "slow"
    model = open_model(settings_for("openai", server))
    call = asyncio.create_task(model.complete(REQUEST))
    while not server.requests:
        await asyncio.sleep(0.01)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    server.fault = None
    assert (await model.complete(REQUEST)).text == "Hello."


async def test_loopback_requests_ignore_proxy_variables(provider, server, monkeypatch):
    with MockProvider() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        await open_model(settings_for(provider, server)).complete(REQUEST)
    assert (len(server.requests), proxy.requests) == (1, [])


async def test_ollama_is_told_never_to_cut_a_prompt(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"{server.url}/")
    monkeypatch.setenv("OLLAMA_MODEL", "qwen3:8b")
    await open_model(load_settings(model="ollama", model_context=9000)).complete(REQUEST)
    body = server.requests[0].body
    assert (body["model"], body["truncate"], body["shift"]) == ("qwen3:8b", False, False)
    assert body["options"] == {"num_ctx": 9000, "num_predict": 50, "temperature": 0.3, "repeat_penalty": 1}


def test_openai_itself_gets_only_what_its_reasoning_models_accept(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    request = replace(REQUEST, stop=("\n",))
    hosted = open_model(load_settings(model="openai:m")).dialect.body(request)
    compatible = open_model(settings_for("openai", server)).dialect.body(request)
    assert set(hosted) == {"model", "messages", "max_completion_tokens", "store"} and hosted["store"] is False
    assert set(compatible) == {"model", "messages", "max_tokens", "temperature", "stop"}


@pytest.mark.parametrize("hosted", ["openai", "anthropic"])
@pytest.mark.parametrize("key", ["", "sk-two\nlines"])
def test_a_missing_or_mangled_key_is_a_bad_setting(hosted, key, monkeypatch):
    monkeypatch.setenv(f"{hosted.upper()}_API_KEY", key)
    with pytest.raises(BadSetting, match=f"{hosted.upper()}_API_KEY") as caught:
        open_model(load_settings(model=f"{hosted}:m"))
    assert "sk-" not in caught.value.message


async def test_check_passes_a_working_model_and_says_what_it_tried(provider, server):
    server.reply = '{"ready": "yes"}'
    result = await check_model(settings_for(provider, server))
    assert result.ok and server.url in result.tried and result.remedy is None


@pytest.mark.parametrize(("fault", "remedy"), [(404, "ollama pull m"), ("rubbish", "narrow mode")])
async def test_check_says_how_to_mend_a_fault(server, fault, remedy):
    server.fault = fault
    result = await check_model(settings_for("ollama", server))
    assert not result.ok and remedy in result.remedy


async def test_check_covers_no_model_and_a_bad_setting():
    assert (await check_model(load_settings(model="none"))).ok
    assert (await check_model(load_settings(model="anthropic:m"))).code == "bad_setting"
