import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.errors import BadSetting
from agent.settings import load_settings


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CONFIDENCE_", "OLLAMA_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CONFIDENCE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_a_stray_key_or_env_file_changes_nothing(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("CONFIDENCE_MODEL=openai:m")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-key")
    monkeypatch.setenv("OLLAMA_MODEL", "m")
    settings = load_settings()
    assert (settings.model, settings.resolved_mode, settings.policy) == ("embedded", "narrow", "default")


def test_a_flag_beats_a_variable_and_none_or_empty_is_unset(monkeypatch):
    monkeypatch.setenv("CONFIDENCE_MODEL", "ollama:qwen3:8b")
    monkeypatch.setenv("CONFIDENCE_MODE", "")
    assert load_settings(model=None).model_name == "qwen3:8b"
    assert load_settings(model="none").provider == "none"


@pytest.mark.parametrize(
    ("model", "mode", "resolved"),
    [
        ("none", None, "narrow"),
        ("gguf:m", None, "full"),
        ("openai:m", "narrow", "narrow"),
        ("embedded", "full", "full"),
    ],
)
def test_the_mode_follows_the_model_unless_set(model, mode, resolved):
    assert load_settings(model=model, mode=mode).resolved_mode == resolved


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("model", "private"),
        ("model", "ollama:"),
        ("model", "embedded:private"),
        ("mode", "private"),
        ("model_url", "localhost:11434"),
        ("model_url", "http://me:private@host:port"),
        ("model_url", "http://host/v1?key=private"),
        ("model_url", "http://999.1.1.1"),
        ("model_timeout", "0"),
        ("model_timeout", "nan"),
        ("model_context", "1"),
        ("token", "private words"),
    ],
)
def test_a_bad_value_names_its_variable_and_is_not_repeated(name, value):
    with pytest.raises(BadSetting, match=f"CONFIDENCE_{name.upper()} ") as caught:
        load_settings(**{name: value})
    assert "private" not in caught.value.message


def test_full_mode_needs_a_model():
    with pytest.raises(BadSetting, match="needs a model"):
        load_settings(model="none", mode="full")


def test_the_home_is_made_on_first_use_for_its_owner_alone(home):
    settings = load_settings()
    assert not home.exists()
    assert settings.resolved_database_url == f"sqlite:///{home}/confidence.db"
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert home not in settings.model_cache.parents


def test_a_home_that_is_a_file_is_a_bad_setting(home):
    home.touch()
    with pytest.raises(BadSetting, match="CONFIDENCE_HOME"):
        load_settings().local_token()


def test_everyone_who_starts_at_once_gets_one_private_token(home):
    with ThreadPoolExecutor(8) as pool:
        tokens = set(pool.map(lambda _: load_settings().local_token(), range(16)))
    assert tokens == {(home / "token").read_text()}
    assert [stat.S_IMODE(file.stat().st_mode) for file in home.iterdir()] == [0o600]


def test_an_emptied_token_file_never_becomes_an_empty_token(home):
    load_settings().local_token()
    (home / "token").write_text("")
    with pytest.raises(BadSetting, match="Delete it"):
        load_settings().local_token()


def test_given_secrets_are_used_but_neither_stored_nor_shown(home):
    settings = load_settings(token="private", database_url="postgresql://me:private@db/x")
    assert (settings.local_token(), settings.resolved_database_url) == ("private", "postgresql://me:private@db/x")
    assert "private" not in repr(settings) and not home.exists()
