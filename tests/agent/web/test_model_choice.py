import pytest

from agent.errors import BadSetting
from agent.settings import load_settings
from agent.web.model_choice import ModelChoice
from tests.desk import Desk
from tests.mock_server import MockProvider


@pytest.fixture
async def service(tmp_path):
    service = Desk(tmp_path).service
    yield service
    await service.aclose()


@pytest.mark.parametrize(
    ("flags", "destination"),
    [
        ({"model": "none"}, "Your words stay on this computer."),
        ({"model": "embedded"}, "Your words stay on this computer."),
        ({"model": "ollama:m"}, "Your words go to a server on this computer."),
        ({"model": "anthropic:m"}, "Your words leave this computer, for api.anthropic.com."),
        (
            {"model": "openai:m", "model_url": "https://me:secret@models.test/v1"},
            "Your words leave this computer, for models.test.",
        ),
    ],
)
def test_the_page_is_told_where_words_go(service, flags, destination):
    assert ModelChoice(service, load_settings(**flags)).state().destination == destination


async def test_a_switch_changes_the_model_and_its_mode(service):
    choice = ModelChoice(service, load_settings(model="none"))
    with MockProvider() as provider:
        await choice.switch("openai", "m", f"{provider.url}/v1")
        assert (service.model.name, service.mode) == ("openai:m", "full")
        await choice.switch("none", "left over", "left over")
    assert (service.model, service.mode) == (None, "narrow")


async def test_the_old_address_is_not_carried_to_a_new_provider(service, monkeypatch):
    monkeypatch.setenv("CONFIDENCE_MODEL_URL", "https://models.test/v1")
    choice = ModelChoice(service, load_settings(model="openai:m"))
    # At the old address, no key would be needed.
    with pytest.raises(BadSetting, match="ANTHROPIC_API_KEY is not set"):
        await choice.switch("anthropic", "m", "")
    assert choice.state().provider == "openai"
