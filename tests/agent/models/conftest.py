import asyncio
import os

import pytest

from agent.errors import ModelError
from agent.models.weights import Converted
from agent.settings import load_settings
from tests.mock_server import MockProvider


@pytest.fixture(autouse=True)
def _no_provider_variables(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "OLLAMA_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with MockProvider() as mock:
        yield mock


@pytest.fixture(scope="session")
def small_gguf():
    """SmolLM2-135M, fetched and converted once by the code that does so for the embedded model."""
    weights = Converted(load_settings().model_cache, "HuggingFaceTB/SmolLM2-135M-Instruct")
    try:
        return asyncio.run(weights.obtain(lambda progress: None))
    except ModelError as error:
        if "could not be downloaded" not in error.message:
            raise
        pytest.skip(error.message)
